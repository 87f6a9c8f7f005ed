"""Incidents, triage and build verdicts."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glitchwatch.scoring.builds import chance_of_at_least
from tests.plays import NAN, shop


def looting(*amounts):
    """Honest play, then each of these amounts of gold, well apart."""
    return [*shop(), *(event for gold in amounts for event in (*shop(40, seed=gold), {"changes": {"gold": gold}}))]


def patch(game, incident, **change):
    return game.ok("PATCH", f"/incidents/{incident['id']}", change)


def test_an_incident_spans_sessions_and_builds_and_its_examples_outlive_them(game):
    fault = NAN | {"entity": "p1", "cause": "shop.buy", "context": {"shelf": 2}}
    game.send("a", [*shop(30), fault, *shop(10)], batch=1, build="1", meta={"seed": 7})
    game.send("b", [fault, fault], build="2")
    (incident,) = game.get("/incidents")["items"]
    assert (incident["cause"], incident["variable"], incident["kind"]) == ("shop.buy", "gold", "not_finite")
    assert [incident[key] for key in ("count", "sessions", "first_build", "last_build")] == [3, 2, "1", "2"]
    assert game.get("/incidents", build="2")["items"][0]["count"] == 2

    for session in "ab":
        game.ok("DELETE", f"/sessions/{session}")
    assert game.get(f"/incidents/{incident['id']}")["message"] == "gold became NaN"
    example = next(
        item for item in game.get(f"/incidents/{incident['id']}/examples")["items"] if item["session"] == "a"
    )
    assert (example["meta"], example["anomaly"]["context"]) == ({"seed": 7}, {"shelf": 2})
    assert [event["seq"] for event in example["events"]] == list(range(25, 36))


def test_incidents_are_ranked_by_severity(game):
    game.send("s", [*looting(50_000), {"changes": {"hp": "NaN"}}])
    assert [incident["severity"] for incident in game.get("/incidents")["items"]][:2] == ["critical", "medium"]
    assert game.get("/incidents", severity="medium")["items"][0]["variable"] == "gold"


def test_expected_changes_verdicts_but_a_much_larger_fault_still_counts(game):
    game.send("jackpots", looting(5001, 5002, 5003, 5004), build="1")
    assert game.get("/builds/1")["verdict"] == "fail"
    incident = game.get("/incidents")["items"][0]
    triaged = patch(game, incident, status="expected", note="jackpot")
    assert (triaged["severity"], triaged["note"], triaged["range"]) == ("none", "jackpot", [0, 10_008])
    assert [game.get(path)["verdict"] for path in ("/sessions/jackpots", "/builds/1")] == ["pass", "pass"]
    assert game.get("/sessions", verdict="fail")["items"] == []

    game.send("larger", looting(5001, 900_001, 900_002, 900_003), build="2")
    patch(game, incident, status="expected", note="still a jackpot")
    assert game.get("/builds/2")["verdict"] == "fail"
    assert game.get(f"/incidents/{incident['id']}")["counted"] == 3
    patch(game, incident, range=[0, 900_002])
    assert game.get("/sessions/larger")["verdict"] == "review"
    assert patch(game, incident, status="open")["range"] is None
    assert game.get("/builds/1")["verdict"] == "fail"


def test_one_of_a_confirmed_incident_fails(game):
    game.send("s", looting(50_000), build="1")
    patch(game, game.get("/incidents")["items"][0], status="confirmed")
    assert [game.get(path)["verdict"] for path in ("/sessions/s", "/builds/1")] == ["fail", "fail"]


def test_a_resolved_incident_reopens_in_a_later_build_only(game):
    game.send("a", [NAN], build="1")
    incident = patch(game, game.get("/incidents")["items"][0], status="resolved")
    game.send("b", [NAN], build="1")
    assert game.get(f"/incidents/{incident['id']}")["status"] == "resolved"
    game.send("c", [NAN], build="2")
    (again,) = game.get("/builds/2")["incidents"]["regressed"]
    assert (again["id"], again["status"], again["reopened"]) == (incident["id"], "open", True)


@pytest.mark.parametrize("change", [{"status": "fixed"}, {"range": [0, 1]}, {"status": "expected", "range": [2, 1]}])
def test_a_wrong_triage_is_refused(server, change):
    game = server.game()
    game.send("s", [NAN])
    assert game.call("PATCH", f"/incidents/{game.get('/incidents')['items'][0]['id']}", change).status_code == 422


def test_too_little_data_is_never_green(game):
    for number in range(20):
        game.send(f"s{number}", shop(10), build="1")
    assert game.get("/builds/1")["verdict"] == "learning"


def test_one_odd_session_among_many_is_not_red_but_one_nan_is(game):
    for number in range(30):
        game.send(f"s{number}", shop(seed=number), build="1")
    assert game.get("/builds/1")["verdict"] == "pass"
    game.send("odd", looting(5001, 5002, 5003), build="1")
    assert [game.get(path)["verdict"] for path in ("/sessions/odd", "/builds/1")] == ["fail", "review"]
    game.send("s7", [NAN])
    build = game.get("/builds/1")
    assert (build["verdict"], build["sessions"], build["incidents"]["new"][0]["kind"]) == ("fail", 31, "not_finite")
    assert [listed["build"] for listed in game.get("/builds", verdict="fail")["items"]] == ["1"]


def test_a_fault_that_comes_once_in_every_session_fails_against_a_build_without_it(game):
    for number in range(20):
        game.send(f"old{number}", shop(), build="old")
        game.send(f"new{number}", looting(50_000), build="new")
    assert [game.get("/builds/new", **query)["verdict"] for query in ({}, {"against": "old"})] == ["review", "fail"]


def test_builds_are_compared_by_rate(game):
    def nans(**counts):
        return [{"changes": {name: "NaN"}} for name, count in counts.items() for _ in range(count)]

    game.send("a", [*shop(), *nans(steady=3, worse=1, fixed=1)], build="old")
    game.send("b", [*shop(), *nans(steady=4, worse=40, fresh=1)], build="new")
    build = game.get("/builds/new", against="old")
    changes = {group: [incident["variable"] for incident in found] for group, found in build["incidents"].items()}
    assert changes == {"new": ["fresh"], "regressed": ["worse"], "known": ["steady"], "gone": ["fixed"]}
    assert game.call("GET", "/builds/new?against=none").status_code == 404


def test_a_variable_that_stopped_arriving_needs_review_even_under_a_baseline(game):
    game.send("a", [*shop(), {"values": {"mana": 5}}], build="old")
    game.ok("PUT", "/baselines/old", {"build": "old"})
    game.send("b", shop(), build="new", baseline="old")
    build = game.get("/builds/new", against="old")
    assert (build["verdict"], build["missing_variables"]) == ("review", [{"type": None, "variable": "mana"}])


@given(st.integers(1, 60), st.integers(0, 60), st.floats(0.01, 0.99))
def test_the_chance_is_never_understated(trials, hits, rate):
    hits = min(hits, trials)
    exact = sum(math.comb(trials, k) * rate**k * (1 - rate) ** (trials - k) for k in range(hits, trials + 1))
    assert exact <= chance_of_at_least(hits, trials, rate) * (1 + 1e-9)
