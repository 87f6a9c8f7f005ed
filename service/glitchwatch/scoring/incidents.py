"""Incidents: like anomalies, grouped across sessions and builds, ranked, and triaged."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Annotated, Literal, get_args

from msgspec import UNSET, Meta, Struct, UnsetType

from glitchwatch.scoring import examples
from glitchwatch.scoring.clock import moment, now
from glitchwatch.scoring.errors import Invalid, NotFound
from glitchwatch.scoring.rollups import Rollup, Rollups, Spread
from glitchwatch.scoring.triage import UNTRIAGED, Status, Triage, Triages, read_triages, save_triage
from glitchwatch.store.interface import Store

Severity = Literal["critical", "high", "medium", "low", "none"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

EXPECTED_MARGIN = 2  # by default, sizes up to this many times those seen are expected too


class Incident(Struct):
    """Anomalies of one type, cause, variable and kind. `message`, `session` and `seq` tell of the worst."""

    id: str
    type: str | None
    cause: str | None
    variable: str
    kind: str
    message: str
    severity: Severity
    status: Status
    reopened: bool
    note: str
    range: tuple[float, float] | None
    sizes: tuple[float, float] | None
    count: int
    counted: int
    strong: int
    sessions: int
    failed_sessions: int
    score: float
    session: str
    seq: int
    first_build: str | None
    last_build: str | None
    first_seen: datetime
    last_seen: datetime


class TriageChange(Struct, forbid_unknown_fields=True):
    """What is left out stays as it is. `range` bounds the sizes that `expected` excuses."""

    status: Status | UnsetType = UNSET
    note: Annotated[str, Meta(max_length=4000)] | UnsetType = UNSET
    range: tuple[float, float] | UnsetType = UNSET


def severity(spread: Spread, triage: Triage) -> Severity:
    # The second test covers expired sessions, which were summed before the triage.
    if not spread.counted or triage.excuses(spread.low, spread.high):
        return "none"
    if spread.certain or triage.status == "confirmed":
        return "critical"
    return "high" if spread.failed_sessions else "medium" if spread.strong else "low"


def reopens(rollup: Rollup, incident: str, triage: Triage) -> bool:
    """Whether this build shows an incident that was resolved before it."""
    if triage.status != "resolved":
        return False
    if not rollup.build:
        return rollup.incidents[incident].last_seen > triage.at
    return rollup.started > triage.latest_build_started


def describe(incident: str, spread: Spread, triage: Triage, showing: Sequence[Rollup]) -> Incident:
    """`showing` are the builds that hold the incident, the oldest first."""
    builds = [rollup.build for rollup in showing if rollup.build]
    reopened = any(reopens(rollup, incident, triage) for rollup in showing)
    identity = spread.identity
    return Incident(
        id=incident,
        type=identity.type,
        cause=identity.cause,
        variable=identity.variable,
        kind=identity.kind,
        message=spread.message,
        severity=severity(spread, triage),
        status="open" if reopened else triage.status,
        reopened=reopened,
        note=triage.note,
        range=triage.range,
        sizes=(spread.low, spread.high) if spread.count else None,
        count=spread.count,
        counted=spread.counted,
        strong=spread.strong,
        sessions=spread.sessions,
        failed_sessions=spread.failed_sessions,
        score=spread.score,
        session=spread.session,
        seq=spread.seq,
        first_build=builds[0] if builds else None,
        last_build=builds[-1] if builds else None,
        first_seen=moment(spread.first_seen),
        last_seen=moment(spread.last_seen),
    )


def ranked(incidents: Iterable[Incident]) -> list[Incident]:
    def rank(incident: Incident) -> tuple[bool, int, int, float, str]:
        gravity = SEVERITIES.index(incident.severity)
        return incident.status == "resolved", gravity, -incident.strong, -incident.score, incident.id

    return sorted(incidents, key=rank)


def _across(incident: str, showing: Sequence[Rollup], triages: Triages) -> Incident:
    total = Spread(showing[0].incidents[incident].identity)
    for rollup in showing:
        total.add(rollup.incidents[incident])
    return describe(incident, total, triages.get(incident, UNTRIAGED), showing)


def _without_sessions(incident: str, trace: examples.Trace, triages: Triages) -> Incident:
    """An incident whose sessions were all deleted. Its examples and triage remain."""
    spread = Spread(trace.identity, first_seen=trace.at, last_seen=trace.at, score=trace.score, message=trace.message)
    spread.session, spread.seq = trace.session, trace.seq
    described = describe(incident, spread, triages.get(incident, UNTRIAGED), [])
    described.first_build = described.last_build = trace.build
    return described


class Incidents:
    def __init__(self, store: Store, rollups: Rollups) -> None:
        self._store, self._rollups = store, rollups

    def ranked(self, game: str, build: str | None = None) -> list[Incident]:
        """Of a game, or counted within one build."""
        triages = read_triages(self._store, game)
        showing: dict[str, list[Rollup]] = {}
        for rollup in self._rollups.of(game, triages, None if build is None else [build]):
            for incident in rollup.incidents:
                showing.setdefault(incident, []).append(rollup)
        found = [_across(incident, rollups, triages) for incident, rollups in showing.items()]
        if build is None:
            traces = examples.traces(self._store, game).items()
            found += [_without_sessions(key, trace, triages) for key, trace in traces if key not in showing]
        return ranked(found)

    def get(self, game: str, incident: str) -> Incident:
        return self._find(game, incident)[0]

    def triage(self, game: str, incident: str, change: TriageChange) -> Incident:
        current, showing, before = self._find(game, incident)
        note = before.note if change.note is UNSET else change.note
        if change.status is UNSET and change.range is UNSET:
            after = Triage(before.status, note, before.range, before.at, before.latest_build_started)
        else:
            status = before.status if change.status is UNSET else change.status
            started = max((rollup.started for rollup in showing if rollup.build), default=now())
            after = Triage(status, note, _expected_range(status, change, current), now(), started)
        save_triage(self._store, game, incident, after)
        return self.get(game, incident)

    def _find(self, game: str, incident: str) -> tuple[Incident, list[Rollup], Triage]:
        triages = read_triages(self._store, game)
        triage = triages.get(incident, UNTRIAGED)
        if showing := [rollup for rollup in self._rollups.of(game, triages) if incident in rollup.incidents]:
            return _across(incident, showing, triages), showing, triage
        if trace := examples.traces(self._store, game).get(incident):
            return _without_sessions(incident, trace, triages), [], triage
        raise NotFound(f"game {game!r} has no incident {incident!r}")


def _expected_range(status: Status, change: TriageChange, incident: Incident) -> tuple[float, float] | None:
    if change.range is UNSET:
        if status != "expected":
            return None
        # Marking it again, as when editing the note, must not excuse the larger faults that have come since.
        low, high = incident.sizes or (0.0, 0.0)
        return incident.range or (min(0.0, EXPECTED_MARGIN * low), max(0.0, EXPECTED_MARGIN * high))
    if status != "expected":
        raise Invalid("range: only an expected incident has one; send status expected too", field="range")
    if change.range[0] > change.range[1]:
        raise Invalid("range: give the lower end first", field="range")
    return change.range
