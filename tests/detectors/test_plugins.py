"""Separately installed packages add detectors to a real server."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests.servers import Server

EXAMPLE = Path(__file__).parents[2] / "examples" / "plugin"
FRAGILE = """
class Fragile(Median):
    name = "fragile"

    def score(self, window, model, points):
        if (points == 13).any():
            raise ArithmeticError("unlucky number")
        return super().score(window, model, points)
"""


def changes(*amounts):
    return [{"changes": {"gold": amount}} for amount in amounts]


HONEST = changes(*[1, 2, 3, 4] * 15)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """The example, and a package made from it whose detector can raise, installed into a folder of their own."""
    site, fragile = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("fragile")
    (fragile / "glitchwatch_fragile.py").write_text("from glitchwatch_median import Median\n" + FRAGILE)
    project = (EXAMPLE / "pyproject.toml").read_text()
    (fragile / "pyproject.toml").write_text(project.replace("median", "fragile").replace("Median", "Fragile"))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "-t", site, EXAMPLE, fragile], check=True)
    return {"PYTHONPATH": str(site)}


@pytest.fixture(scope="module")
def server(environment, tmp_path_factory):
    with Server(f"sqlite:///{tmp_path_factory.mktemp('store')}/store.db", environment=environment) as running:
        yield running


def test_the_example_passes_the_conformance_suite(environment):
    script = (
        "from glitchwatch_detectors.conformance import check_detector; from glitchwatch_median import Median;"
        "check_detector(Median(window=32)); assert Median().score_table([[0], [1], [9]]).tolist() == [1, 0, 8]"
    )
    subprocess.run([sys.executable, "-c", script], env=os.environ | environment, check=True)


def test_a_plugin_is_listed_with_its_parameters(server):
    listed = requests.get(f"{server.url}/v1/detectors", timeout=60).json()
    median = next(detector for detector in listed["items"] if detector["name"] == "median")
    assert {"name": "norm", "default": 1, "minimum": 1, "maximum": 2}.items() <= median["parameters"][0].items()


def test_a_plugin_judges_events_over_http(server):
    game = server.game()
    wrong = game.call("PUT", "/profiles/mine", {"detectors": [{"name": "median", "parameters": {"norm": 3}}]})
    assert wrong.status_code == 422 and "norm must be from 1 to 2" in wrong.text

    game.ok("PUT", "/profiles/mine", {"detectors": [{"name": "median", "parameters": {"norm": 2}}]})
    verdicts = game.send("s", HONEST + changes(500), batch=7, profile="mine")
    assert [verdict["seq"] for verdict in verdicts if verdict["anomalous"]] == [60]
    assert {"variable": "gold", "detector": "median", "observed": 500}.items() <= verdicts[60]["findings"][0].items()


def test_a_plugin_that_raises_fails_only_its_batch(server):
    game = server.game()
    game.ok("PUT", "/profiles/mine", {"detectors": ["knn", "fragile"]})
    for session in ("hit", "spared"):
        game.send(session, HONEST, profile="mine")

    failed = game.call("POST", "/sessions/hit/events", {"events": changes(*[700] * 30, 13)})
    assert failed.status_code == 500
    assert "fragile" in failed.json()["detail"] and "unlucky number" in failed.json()["detail"]

    assert game.get("/sessions/hit")["events"] == len(HONEST)
    hit, spared = (game.send(session, changes(2, 700)) for session in ("hit", "spared"))
    assert hit == spared
    assert [verdict["anomalous"] for verdict in hit] == [False, True]
