"""Each incident keeps a few anomalies with the events around them, which outlive their sessions."""

import zlib
from collections.abc import Sequence
from datetime import datetime
from itertools import starmap
from typing import Any

import msgspec

from glitchwatch.scoring import codec
from glitchwatch.scoring.clock import moment
from glitchwatch.scoring.events import Anomaly, Event, KeptEvent
from glitchwatch.scoring.history import History
from glitchwatch.scoring.parts import Parts
from glitchwatch.scoring.summary import WORST_PREFIX, Summary, path
from glitchwatch.scoring.totals import Identity, Tally
from glitchwatch.store.interface import Store, Write

NEIGHBOURS = 5  # events on either side, of any entity
OWN_EARLIER = 10  # and as many of the entity's own as lie within
REACH = 100
RECENT_SLOTS = 3
LATEST_MILLISECOND = 2**46


class Example(msgspec.Struct):
    """A session's worst anomaly of an incident, and what is needed to reproduce it."""

    session: str
    build: str | None
    started_at: datetime
    meta: dict[str, Any]
    anomaly: Anomaly
    events: list[KeptEvent]


class Trace(msgspec.Struct):
    """What remains of an incident when its sessions are deleted."""

    identity: Identity
    score: float
    message: str
    build: str | None
    session: str
    seq: int
    at: int


def _traces_table(game: str) -> str:
    return path("incidents", game)


def _table(game: str, incident: str) -> str:
    return path("examples", game, incident)


def _surroundings(anomaly: Anomaly, summary: Summary, history: History, batch: Sequence[Event]) -> list[KeptEvent]:
    def is_own_earlier(seq: int, event: Event) -> bool:
        return event.entity == anomaly.entity and event.type == anomaly.type and seq < anomaly.seq

    batch_start = summary.totals.events - len(batch)
    start, stop = anomaly.seq - REACH, min(anomaly.seq + NEIGHBOURS + 1, summary.totals.events)
    near = {seq: batch[seq - batch_start] for seq in range(max(start, batch_start), stop)}
    # The store is asked only if the batch lacks the neighbours, or the reading that the change is measured from.
    if anomaly.seq - NEIGHBOURS < batch_start or not any(starmap(is_own_earlier, near.items())):
        near = {kept.seq: kept.as_sent() for kept in history.events(summary, start, min(stop, batch_start))} | near
    own = [seq for seq, event in near.items() if is_own_earlier(seq, event)][-OWN_EARLIER:]
    return [KeptEvent.of(near[seq], seq) for seq in near if seq >= anomaly.seq - NEIGHBOURS or seq in own]


def _writes(summary: Summary, tally: Tally, anomaly: Anomaly, events: list[KeptEvent]) -> list[Write]:
    """Offer an example for the incident's first, its worst and one of its recent places."""
    example = Example(summary.session, summary.build, moment(summary.started), summary.meta, anomaly, events)
    table, stored = _table(summary.game, anomaly.incident), codec.compress(example)
    # Versions pick the winner: the oldest session, or the highest score; then the one with more of the aftermath.
    aftermath = sum(event.seq > anomaly.seq for event in events)
    ranks = {"first": LATEST_MILLISECOND - summary.started // 1000, "worst": round(anomaly.score * 1e6)}
    writes = [Write(table, place, stored, rank * (NEIGHBOURS + 1) + aftermath) for place, rank in ranks.items()]
    recent = f"recent-{zlib.crc32(summary.session.encode()) % RECENT_SLOTS}"
    trace = Trace(tally.identity, tally.score, tally.message, summary.build, summary.session, tally.seq, tally.last_at)
    writes.append(Write(_traces_table(summary.game), anomaly.incident, codec.pack(trace), ranks["worst"]))
    return [*writes, Write(table, recent, stored, summary.version)]


def capture(summary: Summary, parts: Parts, history: History, since: int, batch: Sequence[Event] = ()) -> list[Write]:
    """Examples of the worst anomalies that the events from `since` on are, or closely follow.

    `batch` holds the session's last events, where they are at hand.
    """
    totals, earliest = summary.totals, since - NEIGHBOURS
    if totals.latest_worst is None or totals.latest_worst < earliest:
        return []
    tallies = totals.tallies()
    names = [WORST_PREFIX + incident for incident, tally in tallies.items() if tally.seq >= earliest]
    parts.fetch(names)
    anomalies = [codec.unpack(stored, Anomaly) for stored in map(parts.get, names) if stored]
    writes = []
    for anomaly in anomalies:
        events = _surroundings(anomaly, summary, history, batch)
        if any(event.seq == anomaly.seq for event in events):
            writes += _writes(summary, tallies[anomaly.incident], anomaly, events)
    return writes


def traces(store: Store, game: str) -> dict[str, Trace]:
    return {row.key: codec.unpack(row.value, Trace) for row in store.rows(_traces_table(game))}


def examples_of(store: Store, game: str, incident: str) -> list[Example]:
    """The worst first."""
    found = [codec.decompress(row.value, Example) for row in store.rows(_table(game, incident))]
    found.sort(key=lambda example: len(example.events))
    distinct = {(example.session, example.started_at, example.anomaly.seq): example for example in found}
    return sorted(distinct.values(), key=lambda example: -example.anomaly.score)
