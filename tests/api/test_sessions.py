import csv
import io
import json
from urllib.parse import quote

import pytest

from tests.plays import NAN, shop


def walk(game, path, **query):
    page = game.get(path, **query)
    yield from page["items"]
    if page["next_cursor"]:
        yield from walk(game, path, **query | {"cursor": page["next_cursor"]})


def test_a_session_is_learning_then_passes_and_can_be_closed(game):
    game.send("s", shop(20), build="1.4", meta={"seed": 7})
    assert game.get("/sessions/s")["verdict"] == "learning"
    game.send("s", shop(600))
    session = game.ok("POST", "/sessions/s/close", {"outcome": "completed"})
    assert session == game.get("/sessions/s") == game.ok("POST", "/sessions/s/close", {"outcome": "completed"})
    assert (session["verdict"], session["state"], session["events"]) == ("pass", "closed", 620)
    assert (session["build"], session["meta"], session["variables"]) == ("1.4", {"seed": 7}, {"": ["gold", "potions"]})
    assert game.call("POST", "/sessions/s/close", {"outcome": "crashed"}).status_code == 409


def test_a_crash_needs_review(game):
    game.send("s", shop(), build="b")
    assert game.ok("POST", "/sessions/s/close", {"outcome": "crashed"})["verdict"] == "review"
    assert game.get("/builds/b")["verdict"] == "review"


def test_a_strong_fault_needs_review_and_fails_when_it_recurs(game):
    spike = {"changes": {"gold": 50_000}}
    game.send("s", [*shop(), spike])
    assert game.get("/sessions/s")["verdict"] == "review"
    game.send("s", [*shop(40), spike] * 3)
    assert game.get("/sessions/s")["verdict"] == "fail"


def test_sessions_are_listed_newest_first_with_filters(game):
    for number in range(7):
        game.send(f"s{number}", [NAN] if number % 2 else shop(1), build=f"b{number % 3}")
    game.ok("POST", "/sessions/s3/close")

    def names(**query):
        return " ".join(session["session"] for session in walk(game, "/sessions", limit=2, **query))

    assert names() == "s6 s5 s4 s3 s2 s1 s0"
    assert names(build="b0") == "s6 s3 s0"
    assert names(verdict="fail") == "s5 s3 s1"
    assert names(verdict="fail", state="open") == "s5 s1"
    assert names(state="closed", build="b0") == "s3"


def test_a_deleted_session_is_gone_and_its_name_starts_afresh(game):
    game.send("s", [NAN], build="b")
    game.ok("DELETE", "/sessions/s")
    assert [game.call("GET", path).status_code for path in ("/sessions/s", "/builds/b")] == [404, 404]
    assert game.get("/sessions")["items"] == []
    assert game.send("s", shop(1))[0]["seq"] == 0
    assert game.get("/sessions/s/anomalies")["items"] == []


def test_history_comes_back_as_it_was_sent(game):
    events = [{"tick": n, "entity": f"p{n % 2}", "values": {"gold": 2**63 + n, "alive": True}} for n in range(9)]
    events[4] = {"cause": "loot", "changes": {"gold": "NaN"}, "resync": ["x"], "despawn": True, "context": {"a": [1]}}
    game.send("s", events, batch=2)
    assert list(walk(game, "/sessions/s/events", limit=4)) == [event | {"seq": n} for n, event in enumerate(events)]
    assert [event["seq"] for event in walk(game, "/sessions/s/events", limit=1, entity="p1", from_seq=2)] == [3, 5, 7]
    trace = game.call("GET", "/sessions/s/events?format=jsonl").text
    assert list(map(json.loads, trace.splitlines())) == events


def test_anomalies_are_paged_filtered_and_exported_as_text(game):
    hostile = '=HYPERLINK("x"),\n'
    game.send(
        "s", [*shop(3), NAN | {"entity": hostile, "context": {"room": 4}}, {"values": {"hp": "NaN"}}, NAN], batch=1
    )
    assert [anomaly["seq"] for anomaly in walk(game, "/sessions/s/anomalies", limit=1, variable="gold")] == [3, 5]
    lines = game.call("GET", "/sessions/s/anomalies?format=jsonl").text.splitlines()
    assert list(map(json.loads, lines)) == game.get("/sessions/s/anomalies")["items"]
    table = game.call("GET", "/sessions/s/anomalies?format=csv").content.decode("utf-8-sig")
    first, *_ = rows = list(csv.DictReader(io.StringIO(table, newline="")))
    assert (len(rows), first["entity"], first["kind"], first["context"]) == (
        3,
        f"'{hostile}",
        "not_finite",
        '{"room":4}',
    )


@pytest.mark.parametrize("name", ["{a}b}", "a b?c#d%2F", 'Zoë "体力"\r\nX: 1', "*"])
def test_names_stay_text(game, name):
    session = quote(name, safe="")
    game.send(session, [NAN], build=f"feature/{name}")
    assert [listed["session"] for listed in game.get("/sessions")["items"]] == [name]
    assert game.get(f"/builds/feature%2F{session}")["build"] == f"feature/{name}"
    assert game.call("GET", f"/sessions/{session}/anomalies?format=csv").ok


@pytest.mark.parametrize("query", ["limit=0", "verdict=green", "cursor=x", "bild=1"])
def test_a_wrong_query_is_named(server, query):
    response = server.game().call("GET", f"/sessions?{query}")
    assert (response.status_code, response.json()["field"]) == (422, query.partition("=")[0])
