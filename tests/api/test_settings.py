import gzip

import pytest
import requests

from tests.plays import shop

CAP = {"detectors": [], "rules": [{"variable": "hp", "max": 100}]}
OVER = [{"values": {"hp": 150}}]


def test_a_session_keeps_the_profile_that_it_began_with(game):
    assert game.ok("PUT", "/profiles/capped", CAP)["version"] == 1
    game.send("old", [{"values": {"hp": 1}}], profile="capped")
    edited = game.get("/profiles/capped") | {"rules": [{"variable": "hp", "max": 200}]}
    assert game.ok("PUT", "/profiles/capped", edited)["version"] == 2
    assert not game.send("new", OVER, profile="capped")[0]["anomalous"]
    game.ok("DELETE", "/profiles/capped")
    assert game.send("old", OVER, profile="capped")[0]["anomalous"]
    assert [profile["name"] for profile in game.get("/profiles")["items"]] == ["default", "sensitive", "thesis"]
    assert game.ok("PUT", "/profiles/capped", CAP)["version"] > 2


@pytest.mark.parametrize(
    ("profile", "words"),
    [
        ({"detectors": ["oracle"]}, "no detector 'oracle'"),
        ({"detectors": [{"name": "knn", "parameters": {"kk": 1}}]}, "no parameter 'kk'"),
        ({"detectors": [{"name": "knn", "parameters": {"k": -1}}]}, "k must be from"),
        ({"detectors": []}, "at least one"),
        ({"detectors": ["lof", "loci"], "window": 16_000}, "max-event-cost"),
        ({"scope": "sum"}, "scopes"),
        ({"ensemble": "quorum"}, "ensemble"),
        ({"rules": [{"variable": "hp"}]}, "at least one of min"),
        ({"rules": [{"variable": "hp", "min": 2, "max": 1}]}, "min is above max"),
        ({"rules": [{"variable": "hp", "min": 0}], "ignore": ["hp"]}, "is ignored"),
    ],
)
def test_a_wrong_profile_is_refused(server, profile, words):
    response = server.game().call("PUT", "/profiles/p", profile)
    assert response.status_code == 422
    assert words in response.json()["detail"]


def test_built_in_profiles_cannot_be_changed(server):
    assert [server.game().call(method, "/profiles/default", {}).status_code for method in ("PUT", "DELETE")] == [
        409
    ] * 2


def test_detectors_are_listed_with_their_parameters(server):
    detectors = {item["name"]: item for item in requests.get(f"{server.url}/v1/detectors").json()["items"]}
    assert {"surprise", "knn", "lof", "loci", "som"} <= set(detectors)
    k = next(parameter for parameter in detectors["knn"]["parameters"] if parameter["name"] == "k")
    assert k["minimum"] <= k["default"]


@pytest.fixture
def with_baseline(game):
    for seed in range(3):
        game.send(f"good{seed}", shop(seed=seed), build="release")
    return game, game.ok("PUT", "/baselines/release", {"build": "release"})


@pytest.mark.parametrize("profile", ["default", "sensitive", "thesis"])
def test_a_baseline_judges_from_the_first_event_under_any_profile(with_baseline, profile):
    game, baseline = with_baseline
    assert (baseline["version"], baseline["events"], len(baseline["sessions"])) == (1, 1800, 3)
    assert game.send("s", [{"changes": {"gold": 9000, "potions": 1}}], baseline="release", profile=profile)[0][
        "anomalous"
    ]


def test_a_bug_from_the_first_event_is_not_absorbed(with_baseline):
    game, _ = with_baseline
    halved = shop(seed=9, price=10)
    verdicts = game.send("pinned", halved, baseline="release", build="next")
    game.send("alone", halved)
    assert sum(verdict["anomalous"] for verdict in verdicts[-100:]) > 20
    assert [game.get(f"/sessions/{name}")["verdict"] for name in ("pinned", "alone")] == ["fail", "pass"]
    assert game.get("/builds/next")["verdict"] == "fail"


def test_an_exported_baseline_gives_the_same_verdicts_elsewhere(with_baseline, server):
    (game, _), elsewhere, play = with_baseline, server.game(), shop(50, seed=9, price=21)
    file = game.call("GET", "/baselines/release/file").content
    assert elsewhere.ok("PUT", "/baselines/copy/file", data=file)["events"] == 1800
    assert elsewhere.send("s", play, baseline="copy") == game.send("s", play, baseline="release")


def test_a_session_keeps_the_baseline_that_it_began_with(with_baseline):
    (game, _), play = with_baseline, shop(50, seed=9, price=21)
    calm, begun = game.send("calm", play, baseline="release"), game.send("s", play[:1], baseline="release")
    assert game.ok("PUT", "/baselines/release", {"sessions": ["calm"]})["version"] == 2
    game.ok("DELETE", "/baselines/release")
    assert begun + game.send("s", play[1:], baseline="release") == calm
    assert (game.get("/sessions/s")["baseline_version"], game.get("/baselines")["items"]) == (1, [])


@pytest.mark.parametrize(("source", "status"), [({}, 422), ({"sessions": ["none"]}, 404), ({"build": "none"}, 404)])
def test_a_baseline_needs_sessions(server, source, status):
    assert server.game().call("PUT", "/baselines/b", source).status_code == status


HEADER = b'{"format": "glitchwatch-baseline", "version": 1}\n'
RUN = b'{"session": "s", "events": [{"changes": {"a": 1}}]}\n'


@pytest.mark.parametrize(
    "file",
    [
        HEADER + RUN,
        gzip.compress(HEADER + RUN)[:-3],
        gzip.compress(HEADER.replace(b"1", b"2") + RUN),
        gzip.compress(RUN),
    ],
    ids=["unpacked", "cut short", "later format", "no header"],
)
def test_a_damaged_file_leaves_no_baseline(server, file):
    game = server.game()
    assert game.call("PUT", "/baselines/b/file", data=file).status_code == 400
    assert game.call("GET", "/baselines/b").status_code == 404
