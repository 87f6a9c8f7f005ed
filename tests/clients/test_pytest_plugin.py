import os
import subprocess
import sys
from xml.etree import ElementTree

from tests.clients.drivers import ENVIRONMENT

PLAYTESTS = """
import pytest

def earn(session, ticks):
    for tick in range(ticks):
        session.track({"gold": 5 * tick}, tick=tick)

@pytest.mark.parametrize("level", ["maps/docks"])
def test_honest(glitchwatch, level):
    earn(glitchwatch, 1000)

def test_glitch(glitchwatch):
    glitchwatch.track({"gold": float("nan")})

def test_short(glitchwatch):
    earn(glitchwatch, 3)

def test_silent(glitchwatch):
    pass

@pytest.mark.glitchwatch(profile="no-such-profile")
def test_undelivered(glitchwatch):
    earn(glitchwatch, 3)

def test_crash(glitchwatch):
    earn(glitchwatch, 3)
    raise KeyError("from the game")

@pytest.mark.glitchwatch(fail_on="review")
def test_review(glitchwatch):
    earn(glitchwatch, 1000)
    glitchwatch.close("crashed")

def test_without_the_fixture():
    pass
"""


def test_the_fixture_fails_playtests_by_their_verdict(server, game, tmp_path):
    (tmp_path / "test_play.py").write_text(PLAYTESTS)
    command = [sys.executable, "-m", "pytest", "-p", "glitchwatch_client.pytest_plugin", "--junitxml", "report.xml"]
    settings = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "GLITCHWATCH_URL": server.url, "GLITCHWATCH_BUILD": "7"}
    done = subprocess.run(
        [*command, "--strict-markers", "--glitchwatch-game", game.name],
        cwd=tmp_path,
        env=os.environ | ENVIRONMENT | settings,
        capture_output=True,
        text=True,
    )
    assert "5 failed, 3 passed, 1 warning in" in done.stdout
    assert "NotJudgedWarning: session test_short" in done.stdout
    cases = ElementTree.parse(tmp_path / "report.xml").findall(".//testcase[failure]")
    failures = {case.get("name"): case.find("failure").text for case in cases}
    assert "not_finite in gold" in failures["test_glitch"]
    assert "no events" in failures["test_silent"]
    assert "no-such-profile" in failures["test_undelivered"]
    assert "review: the game crashed" in failures["test_review"]
    outcomes = {session["meta"]["test"]: session["outcome"] for session in game.get("/sessions", build="7")["items"]}
    assert outcomes["test_play.py::test_crash"] == "crashed"
    assert outcomes["test_play.py::test_honest[maps/docks]"] == "completed"
