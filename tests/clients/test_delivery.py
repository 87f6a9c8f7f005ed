"""What every client does while the service is well. Each test runs on all three."""

import json
from urllib.parse import quote

from tests.clients.plays import NOT_A_NUMBER, earning
from tests.servers import wait_until


def test_every_field_arrives(start, relay, game):
    events = [
        {"tick": 1, "entity": "p1", "type": "player", "values": {"gold": 5, "alive": True, "x": -0.1}},
        {"tick": 1.5, "entity": "p1", "type": "player", "cause": "shop.buy", "changes": {"gold": -2}},
        {"values": {"hp": 1, "x": 2}, "resync": ["x"], "context": {"room": "docks"}},
        {"values": {"hp": 9}, "resync": True},
        {"entity": "p1", "despawn": True},
    ]
    driver = start(build="1.4", profile="sensitive", meta={"map": "docks"})
    assert driver.track(events) == 5
    assert driver.close()
    assert relay.delivered() == events
    assert driver.counts == {"sent": 5, "dropped": 0, "queued": 0}
    session = game.get("/sessions/s")
    assert (session["build"], session["profile"], session["meta"]) == ("1.4", "sensitive", {"map": "docks"})
    assert (session["state"], session["outcome"], session["events"]) == ("closed", "completed", 5)


def test_numbers_arrive_intact(start, relay):
    """The C# and C++ drivers run under a locale with a decimal comma."""
    numbers = [2**64 - 1, 2**63, -(2**63), 2**53 + 1, 1234567.875, 0.1 + 0.2, -1e-300, 1.2345678901234568e20, 3.0]
    numbers += ["NaN", "Infinity", "-Infinity", True, False]
    events = [{"tick": 2**62 + 1, "values": {f"v{index}": number for index, number in enumerate(numbers)}}]
    driver = start()
    driver.track(events)
    assert driver.flush()
    assert json.dumps(relay.delivered()) == json.dumps(events)  # unlike ==, this tells 3 from 3.0 and 1 from true


def test_names_stay_text(start, relay, game):
    name = 'Zoë "龍" \\ 🐉 100% ?#&+'
    driver = start(session=name)
    events = [{"entity": f"{name}\n\x01", "cause": name, "values": {name: value}} for value in (1, "NaN")]
    driver.track(events)
    assert driver.close()
    assert relay.delivered() == events
    assert game.get(f"/sessions/{quote(name)}")["session"] == name
    assert driver.anomalies[0]["findings"][0]["variable"] == name


def test_a_full_batch_leaves_unasked_and_all_share_a_connection(start, relay):
    driver = start(batch_size=10)
    driver.track(earning(35))
    wait_until(lambda: len(relay.delivered()) == 30)
    assert driver.flush()
    assert [len(seen.body["events"]) for seen in relay.seen] == [10, 10, 10, 5]
    assert len({seen.port for seen in relay.seen}) == 1
    assert len({seen.headers["Idempotency-Key"] for seen in relay.seen}) == 4


def test_a_lone_event_leaves_after_the_interval(start, relay):
    start(flush_interval=0.05).track(earning(1))
    wait_until(relay.delivered)
    assert relay.delivered() == earning(1)


def test_the_callback_gets_the_event_at_fault(start):
    driver = start(batch_size=7)
    driver.track([*earning(30), {**NOT_A_NUMBER, "tick": 30}, *earning(3, first=30)])
    assert driver.flush()
    [anomaly] = driver.anomalies
    assert (anomaly["seq"], anomaly["tick"], driver.stats["anomalies"]) == (30, 30, 1)
    assert (anomaly["findings"][0]["kind"], anomaly["findings"][0]["observed"]) == ("not_finite", "NaN")


def test_a_crash_is_reported(start, game):
    driver = start()
    driver.track(earning(3))
    assert driver.close("crashed")
    assert game.get("/sessions/s")["outcome"] == "crashed"


def test_tracking_after_close_is_counted_as_dropped(start):
    driver = start()
    assert driver.close()
    assert driver.track(earning(3)) == 0
    assert driver.close()
    assert driver.counts == {"sent": 0, "dropped": 3, "queued": 0}


def test_a_session_left_open_is_taken_up_with_a_resync(start, relay, game):
    driver = start()
    driver.track(earning(3))
    assert driver.close(None)
    start().track(earning(2, first=900))
    assert driver.flush()
    assert [event.get("resync") for event in relay.delivered()] == [None, None, None, True, None]
    assert game.get("/sessions/s")["events"] == 5


def test_resync_all_marks_each_next_reading_once(start, relay):
    driver = start()
    driver.track(earning(1) + earning(1, entity="p2"))
    driver.do("resync_all")
    driver.track(earning(2, first=50) + earning(2, first=50, entity="p2"))
    assert driver.flush()
    assert [event.get("resync") for event in relay.delivered()] == [None, None, True, None, True, None]


def test_the_api_key_is_sent_without_the_newline_of_a_secret_file(start, relay):
    driver = start(api_key="secret\n")
    driver.track(earning(1))
    assert driver.flush()
    assert relay.seen[0].headers["Authorization"] == "Bearer secret"
