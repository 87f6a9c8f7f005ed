"""What every client does when the service, the network or an event is at fault. Each test runs on all three."""

import random

import pytest

from tests.clients.plays import NOT_A_NUMBER, earning
from tests.clients.relay import LOSE_ANSWER
from tests.servers import free_port, wait_until

TOO_LONG = "x" * 129


def resyncs(relay):
    return [(event["entity"], event["tick"]) for event in relay.delivered() if event.get("resync")]


def test_a_lost_answer_is_asked_for_again_and_scored_once(start, relay, game):
    relay.faults += [LOSE_ANSWER, (502, {}), (500, {})]
    driver = start()
    driver.track([*earning(5), NOT_A_NUMBER])
    assert driver.flush()
    assert len(relay.seen) == 4
    assert len({seen.headers["Idempotency-Key"] for seen in relay.seen}) == 1
    assert game.get("/sessions/s")["events"] == 6
    assert ([anomaly["seq"] for anomaly in driver.anomalies], driver.stats["retries"]) == ([5], 3)


def test_retry_after_is_obeyed(start, relay):
    relay.faults.append((429, {"Retry-After": 1}))
    driver = start()
    driver.track(earning(1))
    assert driver.flush()
    refused, taken = relay.seen
    assert taken.at - refused.at >= 1


def test_a_request_that_hangs_is_given_up_and_retried(start, relay, game):
    relay.flowing.clear()
    driver = start(request_timeout=0.3)
    driver.track(earning(5))
    assert not driver.flush(0.01)
    wait_until(lambda: len(relay.seen) > 1)
    relay.flowing.set()
    assert driver.flush()
    assert game.get("/sessions/s")["events"] == driver.stats["sent"] == 5


def test_a_full_queue_drops_and_the_gap_is_no_teleport(start, relay):
    driver = start(queue_size=400, batch_size=100)
    driver.track(earning(400))
    assert driver.flush()
    relay.flowing.clear()
    assert driver.track(earning(1000, first=400)) == 400
    assert driver.counts == {"sent": 400, "dropped": 600, "queued": 400}
    wait_until(lambda: len(relay.seen) == 5)
    assert not driver.flush(0.1)
    assert len(relay.seen) == 5, "one batch in flight"
    relay.flowing.set()
    assert driver.flush()
    driver.track(earning(50, first=1400) + earning(2, first=1450, entity="p2"))
    assert driver.close()
    assert resyncs(relay) == [("p1", 1400), ("p2", 1450)]
    assert driver.anomalies == []
    assert "the queue is full" in driver.errors[0]


@pytest.mark.parametrize(
    "fault",
    [{"cause": TOO_LONG}, {"changes": {"gold": 1}}, {"context": {"log": "x" * 3000}}, {"tick": "NaN"}],
    ids=["long name", "values and changes", "large context", "tick not finite"],
)
def test_a_bad_event_costs_only_itself(start, relay, fault):
    events = earning(20) + earning(2, first=20, entity="p2")
    events[7] |= fault
    driver = start()
    driver.track([*events, {**NOT_A_NUMBER, "tick": 22}])
    assert driver.close()
    assert driver.counts == {"sent": 22, "dropped": 1, "queued": 0}
    assert resyncs(relay) == [("p1", 8)]
    assert [(anomaly["seq"], anomaly["tick"]) for anomaly in driver.anomalies] == [(21, 22)]
    assert "HTTP 422" in driver.errors[0]


def test_the_reading_after_each_of_many_bad_events_resyncs(start, relay):
    dice = random.Random(6)
    events, good, stale, due = [], [], set(), []
    for tick in range(400):
        entity, variables = dice.choice("abc"), dice.sample("xyz", dice.randint(1, 2))
        field = dice.choice(["values", "values", "changes"])
        events.append({"tick": tick, "entity": entity, field: dict.fromkeys(variables, tick)})
        touched = {(entity, variable) for variable in variables}
        if dice.random() < 0.1:
            events[-1]["cause"] = TOO_LONG
            stale |= touched
            continue
        good.append(tick)
        if field == "values" and stale & touched:
            due.append((entity, tick))
            stale -= touched
    driver = start()
    driver.track(events)
    assert driver.flush()
    assert [event["tick"] for event in relay.delivered()] == good
    assert resyncs(relay) == due
    assert sum(len(seen.body["events"]) for seen in relay.seen) < 5 * len(events), "not the whole batch for each"


def test_a_lost_despawn_resyncs_the_entity_that_reuses_the_name(start, relay):
    driver = start()
    driver.track([*earning(2), {"entity": "p1", "despawn": True, "cause": TOO_LONG}, *earning(2, first=70)])
    assert driver.flush()
    assert resyncs(relay) == [("p1", 70)]


@pytest.mark.parametrize("status", [400, 413])
def test_a_batch_refused_as_a_whole_is_halved(start, relay, status):
    relay.faults += [(status, {})] * 2
    driver = start()
    driver.track(earning(40))
    assert driver.flush()
    assert [len(seen.body["events"]) for seen in relay.seen[:3]] == [40, 20, 10]
    assert relay.delivered() == earning(40)


def test_a_batch_that_breaks_the_service_does_not_hold_up_the_next(start, relay):
    relay.faults += [None, *[(500, {})] * 3]
    driver = start(batch_size=10)
    driver.track(earning(30))
    assert driver.flush()
    assert driver.counts == {"sent": 20, "dropped": 10, "queued": 0}
    assert resyncs(relay) == [("p1", 20)]


def test_an_answer_from_another_server_is_not_a_delivery(start, relay):
    relay.faults.append((200, {}))
    driver = start()
    driver.track(earning(3))
    assert driver.flush()
    assert driver.counts == {"sent": 0, "dropped": 3, "queued": 0}
    assert "not from Glitchwatch" in driver.errors[0]


def test_a_wrong_setting_is_named_and_not_retried(start, relay):
    driver = start(profile="no-such-profile")
    driver.track(earning(50))
    assert driver.flush()
    assert (driver.stats["dropped"], len(relay.seen)) == (50, 1)
    assert "no-such-profile" in driver.errors[0]


def test_a_closed_session_drops_and_says_so(start, game):
    game.send("s", earning(2))
    game.ok("POST", "/sessions/s/close", {})
    driver = start()
    driver.track(earning(5))
    assert driver.flush()
    assert driver.counts == {"sent": 0, "dropped": 5, "queued": 0}
    assert "closed" in driver.errors[0]


def test_events_that_the_store_lost_make_a_gap_too(start, relay, game):
    driver = start()
    driver.track(earning(5))
    assert driver.flush()
    game.ok("DELETE", "/sessions/s")
    driver.track([*earning(2, first=5), {**NOT_A_NUMBER, "tick": 7}])
    assert driver.flush()
    assert resyncs(relay) == [("p1", 5)]
    assert [(anomaly["seq"], anomaly["tick"]) for anomaly in driver.anomalies] == [(2, 7)]


@pytest.mark.parametrize("service", ["down", "hanging"])
def test_close_gives_up_in_time(start, relay, service):
    relay.flowing.clear()
    url = relay.url if service == "hanging" else f"http://127.0.0.1:{free_port()}"
    driver = start(url=url, close_timeout=0.3, request_timeout=3600)
    driver.track(earning(5))
    assert not driver.close()
    assert driver.counts == {"sent": 0, "dropped": 5, "queued": 0}
    assert "dropped 5 event(s) on closing" in driver.errors[-1]
