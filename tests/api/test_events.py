import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.plays import NAN, shop

ONE = {"changes": {"gold": 1}}
EVENTS = "/sessions/s/events"


def test_a_fault_is_answered_with_its_reason(game):
    verdicts = game.send("s", [*shop(), {"cause": "shop.buy", "changes": {"gold": 60_000}}])
    assert [verdict["seq"] for verdict in verdicts] == list(range(601))
    assert verdicts[0] == {"seq": 0, "score": 0.0, "anomalous": False, "learning": True}
    finding = verdicts[-1]["findings"][0]
    assert (finding["variable"], finding["detector"], finding["observed"]) == ("gold", "surprise", 60_000)
    assert "gold" in finding["message"]


@pytest.mark.parametrize("word", ["NaN", "Infinity", "-Infinity"])
def test_what_is_not_finite_is_a_finding_even_while_learning(game, word):
    answer = game.ok("POST", EVENTS + "?verdicts=anomalous", {"events": [ONE, {"values": {"hp": word}}, ONE]})
    (verdict,) = answer["verdicts"]
    assert (verdict["seq"], verdict["score"], verdict["findings"][0]["observed"]) == (1, 1.0, word)
    assert game.get("/sessions/s")["verdict"] == "fail"


@pytest.mark.parametrize(
    ("event", "field", "words"),
    [
        ({}, "values", "either values or changes"),
        ({"values": {"a": 1}, "changes": {"a": 1}}, "values", "not both"),
        ({"valeus": {"a": 1}}, "valeus", "unknown field"),
        ({"changes": {"a": 1, "gold": "lots"}}, "changes", "'gold' must be a number"),
        ({"values": {"gold": None}}, "values", "'gold' must be a number"),
        ({"values": {"gold": 2**64}}, "values", "2^64"),
        ({"changes": {"gold": -(10**400)}}, "changes", "2^64"),
        ({"changes": {"x" * 129: 1}}, "changes", "max-name-length"),
        ({"changes": {f"v{n}": 1 for n in range(256)}}, "changes", "max-variables"),
        (ONE | {"entity": 7}, "entity", "send an id as a string"),
        (ONE | {"entity": "x" * 129}, "entity", "max-name-length"),
        (ONE | {"cause": "x" * 129}, "cause", "max-name-length"),
        (ONE | {"tick": "noon"}, "tick", "Expected `int"),
        (ONE | {"context": "x" * 3000}, "context", "limit of 2048"),
        (ONE | {"context": json.loads("[" * 40 + "]" * 40)}, "context", "nested"),
    ],
)
def test_a_bad_event_is_named_and_leaves_nothing_behind(server, event, field, words):
    game = server.game()
    response = game.call("POST", EVENTS, {"events": [ONE, event]})
    problem = response.json()
    assert (response.status_code, response.headers["Content-Type"]) == (422, "application/problem+json")
    assert (problem["event"], problem["field"]) == (1, field)
    assert words in problem["detail"]
    assert game.call("GET", "/sessions/s").status_code == 404
    assert {"game": game.name} not in requests.get(f"{server.url}/v1/games?limit=1000").json()["items"]


@pytest.mark.parametrize(
    ("body", "encoding", "status", "words"),
    [
        pytest.param(b"", "identity", 400, "JSON", id="empty"),
        pytest.param(b'{"events": [{"values": {"a": NaN}}]}', "identity", 400, '"NaN"', id="bare NaN"),
        pytest.param(b'{"events": [{"entity": "\xff"}]}', "identity", 400, "UTF-8", id="not UTF-8"),
        pytest.param(b'{"events": [{"context":' + b"[" * 10**5, "identity", 400, "nested", id="deep"),
        pytest.param(b'{"event": []}', "identity", 422, "unknown field `event`", id="misspelt"),
        pytest.param(b'{"values": {"hp": 1}}', "identity", 422, 'as in {"events": [', id="bare event"),
        pytest.param(b'{"events": []}\n{"events": []}', "identity", 400, "not JSON Lines", id="lines"),
        pytest.param(b'{"events": [' + b"{}," * 10**6 + b"{}]}", "identity", 413, "max-events", id="many"),
        pytest.param(b" " * (2**23 + 1), "identity", 413, "max-body-bytes", id="large"),
        pytest.param(gzip.compress(b" " * 10**8, 1), "gzip", 413, "max-body-bytes", id="large unpacked"),
        pytest.param(b'{"events": []}', "gzip", 400, "gzip", id="not gzip"),
        pytest.param(gzip.compress(b'{"events": []}')[:-4], "gzip", 400, "whole gzip", id="cut gzip"),
        pytest.param(b'{"events": []}', "br", 415, "gzip", id="brotli"),
    ],
)
def test_a_bad_body_is_refused_with_the_cause(server, body, encoding, status, words):
    response = server.game().call("POST", EVENTS, data=body, headers={"Content-Encoding": encoding})
    assert response.status_code == status
    assert words in response.json()["detail"]


def test_the_types_of_a_session_are_limited(server):
    response = server.game().call("POST", EVENTS, {"events": [ONE | {"type": f"t{n}"} for n in range(65)]})
    assert (response.status_code, response.json()["event"]) == (422, 64)


def test_a_body_may_begin_with_a_byte_order_mark(server):
    assert (
        len(server.game().ok("POST", EVENTS, data=json.dumps({"events": [ONE]}).encode("utf-8-sig"))["verdicts"]) == 1
    )


@pytest.mark.parametrize("path", ["/sessions/s/events/", "/sessions//events", "/sessions/a/b/events"])
def test_a_wrong_path_is_told_the_right_one(server, path):
    response = server.game().call("POST", path, {"events": [ONE]})
    assert response.status_code == 404
    assert path in response.json()["detail"] and "/sessions/SESSION/events" in response.json()["detail"]


def test_a_wrong_choice_is_told_the_right_ones(game):
    response = game.call("POST", "/sessions/s/close", {"outcome": "won"})
    assert response.json()["detail"].endswith("choose from completed, crashed")


def test_a_body_may_be_gzipped_and_chunked(server):
    packed = gzip.compress(json.dumps({"events": [ONE] * 3}).encode())
    answer = server.game().ok("POST", EVENTS, data=iter([packed[:9], packed[9:]]), headers={"Content-Encoding": "gzip"})
    assert len(answer["verdicts"]) == 3


@pytest.mark.parametrize("other", [{"build": "2"}, {"profile": "thesis"}, {"baseline": "x"}, {"meta": {"seed": 8}}])
def test_the_first_batch_fixes_the_settings(server, other):
    game, settings = server.game(), {"build": "1", "profile": "default", "meta": {"seed": 7}}
    game.send("s", [ONE, ONE], batch=1, **settings)
    response = game.call("POST", EVENTS, {"events": [ONE], **other})
    assert (response.status_code, [response.json()["field"]]) == (409, list(other))


@pytest.mark.parametrize("field", ["profile", "baseline"])
def test_an_unknown_setting_is_named(server, field):
    response = server.game().call("POST", EVENTS, {"events": [ONE], field: "nameless"})
    assert (response.status_code, response.json()["field"]) == (404, field)


def test_a_gap_is_reported_to_a_sole_writer(game):
    game.send("s", [ONE] * 3, first_seq=0.0)
    response = game.call("POST", EVENTS, {"events": [ONE], "first_seq": 5})
    assert (response.status_code, response.json()["next_seq"]) == (409, 3)


def test_the_last_sixteen_keys_keep_their_answers(game):
    def post(key, events):
        return game.call("POST", EVENTS, {"events": events}, headers={"Idempotency-Key": str(key)})

    events = [*shop(300), NAN | {"context": {"room": 4}}]
    first = post(0, events)
    for key in range(1, 16):
        post(key, [ONE])
    game.ok("POST", "/sessions/s/close")
    assert post(0, events).content == first.content
    assert post(0, [ONE]).status_code == 422
    assert post(16, [ONE]).json()["state"] == "closed"
    assert game.get("/sessions/s")["events"] == 316


def test_concurrent_writers_are_served_in_turn(game):
    with ThreadPoolExecutor(12) as pool:
        answers = pool.map(lambda n: game.send("s", [ONE | {"entity": f"p{n}"}] * 60, batch=5), range(12))
    assert sorted(verdict["seq"] for verdicts in answers for verdict in verdicts) == list(range(720))
    assert game.get("/sessions")["items"][0]["events"] == 720


def test_concurrent_retries_are_learned_once(game):
    def post(_):
        return game.ok("POST", EVENTS, {"events": shop(200)}, headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor(6) as pool:
        first, *others = pool.map(post, range(6))
    assert others == [first] * 5
    assert game.get("/sessions/s")["events"] == 200


def test_the_idlest_entities_are_forgotten_and_the_busy_one_is_not(game):
    game.ok("PUT", "/profiles/steps", {"detectors": [], "rules": [{"variable": "x", "max_step": 1}]})

    def at(entity, x):
        return {"entity": entity, "values": {"x": x}}

    play = [at("idle", 0), *(at(f"bullet{n}" if n % 1000 else "busy", 0) for n in range(21_000))]
    verdicts = game.send("s", [*play, at("idle", 99), at("busy", 99)], batch=10_000, profile="steps")
    assert [verdict["anomalous"] for verdict in verdicts[-2:]] == [False, True]
