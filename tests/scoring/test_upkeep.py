"""What time, crashes and new releases do to stored sessions."""

import time

import pytest

from glitchwatch.scoring import clock, examples, sessions
from glitchwatch.scoring.baseline_sources import BaselineSource, runs_from
from glitchwatch.scoring.catalog import OPEN
from glitchwatch.scoring.errors import Busy, NotFound, Unreadable
from glitchwatch.scoring.janitor import Janitor
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.panel import panel_for
from glitchwatch.scoring.service import Service
from glitchwatch.store import open_store
from glitchwatch.store.interface import Commit, StoreError
from glitchwatch_detectors.registry import detector_class
from tests.plays import NAN, batch, shop
from tests.servers import RedisServer


@pytest.fixture(params=["sqlite", "redis"])
def store(request, tmp_path):
    """One of its own, since the janitor works on every game."""
    if request.param == "sqlite":
        yield open_store(f"sqlite:///{tmp_path}/store.db")
    else:
        with RedisServer(tmp_path) as redis:
            yield open_store(redis.url)


@pytest.fixture
def skip_ahead(monkeypatch):
    def skip(seconds):
        earlier = time.time_ns
        monkeypatch.setattr(clock.time, "time_ns", lambda: earlier() + seconds * 10**9)

    return skip


def listed(service):
    return [session for _, session in service.session_views.newest_first("g", None, None, None, None)]


def crash(*_):
    raise StoreError("the worker died here")


def test_a_commit_that_was_never_listed_is_repaired(store, monkeypatch, skip_ahead):
    service = Service(store)
    with monkeypatch.context() as patch:
        patch.setattr(sessions, "publishing", lambda *_: [])  # as on a Cluster, where listing is a second call
        patch.setattr(examples, "capture", crash)
        service.sessions.post("g", "s", batch([*shop(5), NAN], build="b"))
    assert listed(service) == []
    skip_ahead(5)
    Janitor(service).do_round()
    assert [(session.events, session.verdict) for session in listed(service)] == [(6, "fail")]
    (incident,) = service.builds.get("g", "b").incidents.new
    assert service.examples("g", incident.id)[0].anomaly.seq == 5


def test_a_delete_that_was_cut_short_is_finished(store, monkeypatch, skip_ahead):
    service = Service(store)
    service.sessions.post("g", "s", batch([NAN]))
    service.sessions.close("g", "s", "completed")
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(service.catalog, "unlist", crash)
        service.sessions.delete("g", "s")
    skip_ahead(5)
    Janitor(service).do_round()
    assert (listed(service), store.count(OPEN)) == ([], 0)


def test_silence_abandons_a_session_and_frees_its_place(store, skip_ahead):
    service = Service(store, Limits(max_open_sessions=1))
    service.sessions.post("g", "s", batch(shop(5)))
    with pytest.raises(Busy, match="max-open-sessions"):
        service.sessions.post("g", "next", batch(shop(5)))
    skip_ahead(service.limits.abandon_after + 1)
    Janitor(service).do_round()
    assert [session.state for session in listed(service)] == ["abandoned"]
    service.sessions.post("g", "next", batch(shop(5)))
    service.sessions.post("g", "s", batch(shop(5)))
    assert [session.state for session in listed(service)] == ["open", "open"]


def test_expired_sessions_leave_their_build_red_and_their_incidents_whole(store):
    service = Service(store, Limits(session_lifetime=1))
    service.sessions.post("g", "warm", batch(shop(5), build="b"))
    service.sessions.post("g", "s", batch([NAN], build="b"))
    time.sleep(1.05)
    for _ in range(2):
        Janitor(service).do_round()
    with pytest.raises(NotFound):
        service.sessions.summary("g", "s")
    assert list(service.catalog.newest_first("g")) == []
    build, (incident,) = service.builds.get("g", "b"), service.incidents.ranked("g")
    assert (build.verdict, build.sessions, incident.count, store.count(OPEN)) == ("fail", 2, 1, 0)
    assert service.examples("g", incident.id)[0].session == "s"


def test_an_unknown_format_is_refused_and_left_untouched(store):
    service = Service(store)
    service.sessions.post("g", "s", batch(shop(5)))
    store.commit("g/s", Commit(store.read("g/s", []).token, b"later-format", {"summary": b"\x09?"}, [], 60))
    before = store.read("g/s", None)
    with pytest.raises(Unreadable, match="format 9"):
        service.sessions.post("g", "s", batch(shop(5)))
    assert store.read("g/s", None) == before


@pytest.mark.parametrize("baseline", [None, "good"])
def test_a_changed_algorithm_rebuilds_its_model_from_the_kept_events(store, monkeypatch, baseline):
    service, later = Service(store), [*shop(50, seed=2), {"changes": {"gold": 10**6}}]
    service.sessions.post("g", "source", batch(shop(seed=3)))
    service.baselines.put("g", "good", runs_from(service, "g", BaselineSource(["source"])))
    for session in ("calm", "upgraded"):
        service.sessions.post("g", session, batch(shop(), baseline=baseline))
    service.baselines.delete("g", "good")
    expected = service.sessions.post("g", "calm", batch(later)).outcome.verdicts()

    unfit = {"model:": b"a layout that the new algorithm cannot read"}
    store.commit("g/upgraded", Commit(store.read("g/upgraded", []).token, b"old-algorith", unfit, [], 60))
    monkeypatch.setattr(detector_class("surprise"), "version", 10**6)
    panel_for.cache_clear()
    try:
        assert service.sessions.post("g", "upgraded", batch(later)).outcome.verdicts() == expected
    finally:
        panel_for.cache_clear()
    assert expected[-1].anomalous


def test_a_replaced_baseline_is_kept_only_while_a_session_pins_it(store, skip_ahead):
    service, lifetime = Service(store), Limits().session_lifetime
    service.sessions.post("g", "source", batch(shop()))
    service.baselines.put("g", "good", runs_from(service, "g", BaselineSource(["source"])))
    service.sessions.post("g", "pinned", batch([], baseline="good"))
    service.baselines.delete("g", "good")
    skip_ahead(lifetime - 100)
    service.sessions.post("g", "pinned", batch(shop(1)))
    for seconds, kept in [(200, True), (lifetime, False)]:
        skip_ahead(seconds)
        Janitor(service).do_round()
        assert bool(list(service.baselines.runs("g", "good", 1))) == kept


def test_history_is_capped_while_totals_stay_exact(store):
    service = Service(store, Limits(kept_events=10, kept_anomalies=4))
    for size in (3, 25, 1, 6):
        service.sessions.post("g", "s", batch([NAN] * size))
    summary = service.sessions.summary("g", "s")
    assert (summary.totals.events, summary.totals.anomalies) == (35, 35)
    assert [event.seq for event in service.history.events(summary)] == list(range(25, 35))
    assert [anomaly.seq for _, anomaly in service.history.anomalies(summary)] == list(range(31, 35))
    assert len(store.read_log(summary.address, "events", 0, 99)) == 3
