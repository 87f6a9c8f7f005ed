"""What only the Python client has to deal with, and its watcher and queries."""

import enum
import os
import random
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glitchwatch_client import Game, ServiceError, Session, gaps
from glitchwatch_client.connection import Answer
from tests.clients.drivers import ENVIRONMENT
from tests.clients.plays import NOT_A_NUMBER, earning
from tests.servers import free_port


@pytest.fixture
def session(relay, game):
    with Session(relay.url, game.name, "s") as opened:
        yield opened


def delivered(session, relay):
    assert session.flush(60)
    return relay.delivered()


class Unprintable:
    def __str__(self):
        raise RuntimeError("no name")


@pytest.mark.parametrize(
    "bad",
    [
        {"values": {"gold": "5"}},
        {"values": {"gold": None}},
        {"values": {"gold": [1, 2]}},
        {"values": {"gold": np.zeros(3)}},
        {"values": {"gold": 10**5000}},
        {"values": {"gold": 1, "\ud800": 1}},
        {"values": {"gold": 1, Unprintable(): 1}},
        {"values": {"gold": 1}, "entity": Unprintable()},
        {"values": {"gold": 1}, "tick": "soon"},
        {"values": {"gold": 1}, "context": {(1, 2): 3}},
    ],
    ids=lambda _: "",
)
def test_what_json_cannot_hold_costs_one_event(session, relay, bad):
    for event in ({"values": {"gold": 1}}, bad, {"values": {"gold": 2}}, {"values": {"gold": 3}}):
        session.track(**event)
    assert delivered(session, relay) == [
        {"values": {"gold": 1}},
        {"values": {"gold": 2}, "resync": True},
        {"values": {"gold": 3}},
    ]
    assert (session.stats.dropped, session.stats.queued) == (1, 0)


def test_track_does_not_raise_for_what_is_no_mapping(session):
    session.track(5)
    assert session.flush(60)
    assert "not a mapping" in session.stats.last_error


def test_numbers_and_names_of_other_types_are_converted(session, relay):
    kind = enum.StrEnum("Kind", ["monster"]).monster
    values = {"a": np.uint64(2**64 - 1), "b": np.float32("inf"), "c": Decimal("1.5"), "d": np.True_, 7: 10**30}
    session.track(
        values, entity=17, type=kind, tick=np.int32(3), resync="a", context={"at": [float("nan"), Decimal(2)]}
    )
    assert delivered(session, relay) == [
        {
            "values": {"a": 2**64 - 1, "b": "Infinity", "c": 1.5, "d": 1, "7": 1e30},
            **{"entity": "17", "type": "monster", "tick": 3, "resync": ["a"], "context": {"at": ["NaN", "2"]}},
        }
    ]


def test_the_game_may_reuse_its_dictionaries(session, relay):
    state, context = {"gold": 1}, {"path": [1]}
    session.track(state, context=context)
    state["gold"] = 2
    context["path"].append(2)
    assert delivered(session, relay) == [{"values": {"gold": 1}, "context": {"path": [1]}}]


def test_threads_lose_nothing_and_keep_their_order(session, relay):
    players = {name: earning(300, entity=name) for name in "abcd"}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda events: [session.track(**event) for event in events], players.values()))
    arrived = delivered(session, relay)
    assert {name: [event for event in arrived if event["entity"] == name] for name in players} == players


def test_a_callback_that_raises_does_not_stop_delivery(server, game, caplog):
    with Session(server.url, game.name, "s", batch_size=1, on_anomaly=sys.exit) as session:
        session.track(**NOT_A_NUMBER)
        session.track({"gold": 1})
    assert session.stats.sent == 2
    assert "on_anomaly raised SystemExit" in caplog.text


def test_retries_leave_the_games_random_numbers_alone(session, relay):
    relay.faults.append((503, {}))
    before = random.getstate()
    session.track({"gold": 1})
    assert session.flush(60)
    assert (session.stats.retries, random.getstate()) == (1, before)


def test_an_exception_closes_the_session_as_crashed(server, game):
    with pytest.raises(KeyError), Session(server.url, game.name, "s") as session:
        session.track({"gold": 1})
        raise KeyError
    assert game.get("/sessions/s")["outcome"] == "crashed"


def test_a_program_that_forgets_to_close_loses_nothing(server, game):
    program = f"import glitchwatch_client as c; c.Session({server.url!r}, {game.name!r}, 's').track(dict(gold=1))"
    subprocess.run([sys.executable, "-S", "-c", program], env=os.environ | ENVIRONMENT, check=True)
    assert game.get("/sessions/s")["events"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"url": "localhost:8080"}, "must look like http://"),
        ({"api_key": "two\nlines"}, "API key"),
        ({"queue_size": 0}, "positive"),
        ({"session": "maps/docks"}, "'maps/docks' cannot name one of the sessions: it holds a /"),
        ({"game": ""}, "games: it is empty"),
    ],
)
def test_a_wrong_argument_is_refused_at_the_start(relay, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Session(**{"url": relay.url, "game": "g", "session": "s", **arguments})


def test_ids_and_numbers_can_name_a_session_and_its_build(server, game):
    match = uuid.UUID(int=17)
    with Session(server.url, game.name, match, build=142) as session:
        session.track({"gold": 1})
    queries = Game(server.url, game.name)
    assert queries.session(match)["build"] == "142"
    assert queries.build(142)["events"] == 1


def test_a_vector_is_refused_by_its_name(session):
    session.track({"position": np.zeros(3)})
    assert session.flush(60)
    assert "position must be a number" in session.stats.last_error


def test_a_missing_key_is_answered_with_where_to_put_it():
    assert "GLITCHWATCH_API_KEY" in Answer(401, {"detail": "send a valid API key"}).describe()


def test_a_watcher_of_nothing_is_refused(session):
    with pytest.raises(ValueError, match="name what to watch"):
        session.watch({"gold": 5})


def test_a_watcher_sends_only_what_changed(session, relay):
    player = SimpleNamespace(gold=5, position=SimpleNamespace(x=0.0))
    watcher = session.watch(player, "gold", "position.x", entity="p1")
    watcher.sample(0)
    watcher.sample(1)
    player.position.x = float("nan")
    watcher.sample(2, cause="fall")
    player.position.x = float("nan")
    watcher.sample(3)
    player.position.x = 0.0
    watcher.sample(4, resync=True)
    watcher.despawn(5)
    assert delivered(session, relay) == [
        {"tick": 0, "entity": "p1", "values": {"gold": 5, "position.x": 0}},
        {"tick": 2, "entity": "p1", "values": {"position.x": "NaN"}, "cause": "fall"},
        {"tick": 4, "entity": "p1", "values": {"gold": 5, "position.x": 0}, "resync": True},
        {"tick": 5, "entity": "p1", "despawn": True},
    ]


@pytest.mark.parametrize("state", [{}, {"gold": None}], ids=["missing", "None"])
def test_a_watcher_reports_what_it_cannot_read(session, state):
    session.watch(state, "gold").sample()
    assert session.flush(60)
    assert (session.stats.dropped, "gold" in session.stats.last_error) == (1, True)


@given(
    st.lists(st.tuples(st.sampled_from(["read", "read", "lose", "gap"]), st.sets(st.sampled_from("wxyz"), min_size=1)))
)
def test_no_reading_crosses_a_gap_however_little_is_remembered(steps):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gaps, "MAX_EXCEPTIONS", 2)
        tracker, stale = gaps.Gaps(), set()
        for step, names in steps:
            event = {"values": dict.fromkeys(names, 1)}
            if step == "read":
                tracker.bridge(event)
                assert event.get("resync") or not stale & names
                stale -= names
            elif step == "lose":
                tracker.lose(event)
                stale |= names
            else:
                tracker.lose_everything()
                stale = set("wxyz")


def test_queries_follow_pages_and_change_settings(server, game):
    game.send("good", earning(300), build="release/1")
    game.send("bad", [*earning(3), NOT_A_NUMBER], build="release/2")
    queries = Game(server.url, game.name)
    assert [event["seq"] for event in queries.events("good", limit=70)] == list(range(300))
    assert [session["session"] for session in queries.sessions(verdict="fail")] == ["bad"]
    assert [anomaly["seq"] for anomaly in queries.anomalies("bad")] == [3]
    assert {build["build"] for build in queries.builds()} == {"release/1", "release/2"}
    [incident] = queries.incidents(build="release/2")
    assert queries.build("release/2", against="release/1")["incidents"]["new"][0]["id"] == incident["id"]
    assert len(list(queries.examples(incident["id"]))) == 1
    queries.triage(incident["id"], "confirmed", note="divides by zero")
    assert queries.incident(incident["id"])["note"] == "divides by zero"
    queries.save_profile("quiet", {"detectors": ["zscore"]})
    queries.save_baseline("known-good", sessions=["good"])
    assert game.call("GET", "/profiles/quiet").ok and game.call("GET", "/baselines/known-good").ok
    queries.delete_session("bad")
    with pytest.raises(ServiceError, match="bad") as refusal:
        queries.session("bad")
    assert refusal.value.status == 404


def test_a_query_names_the_service_that_is_down():
    port = free_port()
    with pytest.raises(ServiceError, match=f"no answer from 127.0.0.1:{port}"):
        Game(f"http://127.0.0.1:{port}", "g").session("s")
