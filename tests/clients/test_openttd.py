"""examples/openttd, with the real game."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.clients.drivers import ENVIRONMENT, ROOT

pytestmark = pytest.mark.toolchains

EXAMPLE = ROOT / "examples" / "openttd"


@pytest.fixture
def run(tmp_path):
    def run_example(*arguments):
        home = {"XDG_DATA_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
        command = [sys.executable, EXAMPLE / "run.py", *arguments]
        return subprocess.run(command, env=os.environ | ENVIRONMENT | home, capture_output=True, text=True)

    return run_example


def test_one_command_catches_the_glitch(run):
    done = run()
    assert done.returncode == 0, done.stdout + done.stderr
    tick, company = re.search(r"glitch +tick (\d+): (\S+)", done.stdout).groups()
    assert re.search(rf"anomaly +event \d+, tick {tick}, entity {company}: ", done.stdout)
    assert "[script]" not in done.stderr
    assert "post_events" not in done.stderr, "the service's log would bury the anomalies"


def test_the_users_own_ai_builds_and_earns_in_an_honest_game(run, server, tmp_path):
    installed = shutil.copytree(EXAMPLE / "ai" / "buses", tmp_path / "openttd" / "ai" / "mine")
    info = installed / "info.nut"
    info.write_text(info.read_text().replace('"TownBuses"', '"My Own"', 1).replace("GWTB", "MINE"))
    done = run("--url", server.url, "--ai", "My Own", "--glitch", "0", "--years", "0.3", "--companies", "2")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "glitch " not in done.stdout
    session = re.search(r"session (live-\w+)", done.stdout)[1]
    events = server.game("openttd").get(f"/sessions/{session}/events", limit=10_000)["items"]
    assert {event["entity"] for event in events} == {"company-1", "company-2"}
    assert all(any(event["values"][name] > 0 for event in events) for name in ("stations", "vehicles", "income"))


def test_an_unknown_ai_is_named_with_those_there_are(run):
    done = run("--ai", "Nobody")
    assert done.returncode == 1
    assert re.search("no AI named 'Nobody'; it has .*TownBuses", done.stderr)
