"""The verdict on a build. Among hundreds of honest sessions some look bad by chance, so it tests shares."""

import math
from datetime import datetime

import msgspec
from msgspec import Struct

from glitchwatch.scoring.clock import moment
from glitchwatch.scoring.errors import NotFound
from glitchwatch.scoring.incidents import Incident, describe, ranked, reopens, severity
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.rollups import Rollup, Rollups, Spread
from glitchwatch.scoring.summary import state_of
from glitchwatch.scoring.triage import UNTRIAGED, Triage, Triages, read_triages
from glitchwatch.scoring.verdicts import Grade, Ruling
from glitchwatch.store.interface import Store

HONEST_FAILURES = 0.03  # the share of honest sessions that any one incident may fail
HONEST_REVIEWS = 0.5
BY_CHANCE = 0.05
BY_CHANCE_AMONG_MANY = 1e-4  # for tests that each of a build's hundreds of incidents takes
REGRESSION_FACTOR = 3
OVERWHELMING, OVERWHELMING_SHARE = 10, 0.05  # so many recurrences need no more than this share of sessions to fail
ENOUGH_EVENTS, ENOUGH_SHARE = 200, 0.2


class BuildSummary(Struct):
    """`verdicts` counts its sessions by theirs."""

    build: str
    verdict: Grade
    reason: str
    sessions: int
    open_sessions: int
    crashed_sessions: int
    verdicts: dict[Grade, int]
    events: int
    anomalies: int
    started_at: datetime
    updated_at: datetime


class IncidentChanges(Struct):
    """Each ranked by severity. Without another build to compare with, all but the expected ones are new."""

    new: list[Incident]
    regressed: list[Incident]
    known: list[Incident]
    gone: list[Incident]


class MissingVariable(Struct):
    type: str | None
    variable: str


class Build(BuildSummary):
    against: str | None
    incidents: IncidentChanges
    missing_variables: list[MissingVariable]


def chance_of_at_least(hits: int, trials: int, rate: float) -> float:
    """Chernoff's bound on a binomial tail, which is exact when every trial is a hit."""
    if hits <= trials * rate:
        return 1.0
    misses = trials - hits
    surprise = hits * math.log(hits / (trials * rate))
    return math.exp(-surprise - (misses and misses * math.log(misses / (trials * (1 - rate)))))


def _rose(count: int, exposure: int, count_before: int, exposure_before: int) -> bool:
    """Whether a rate is several times what it was, beyond chance."""
    if not exposure or not exposure_before or count * exposure_before < REGRESSION_FACTOR * count_before * exposure:
        return False
    share = exposure / (exposure + exposure_before)
    return chance_of_at_least(count, count + count_before, share) < BY_CHANCE_AMONG_MANY


def _fails(incident: str, triage: Triage, rollup: Rollup, other: Rollup | None) -> bool:
    spread = rollup.incidents[incident]
    if (gravity := severity(spread, triage)) in ("critical", "none"):
        return gravity == "critical"
    before = other.incidents.get(incident, Spread(spread.identity)) if other else None
    return (
        (spread.recurrences >= OVERWHELMING and spread.failed_sessions >= OVERWHELMING_SHARE * rollup.sessions)
        or chance_of_at_least(spread.failed_sessions, rollup.sessions, HONEST_FAILURES) < BY_CHANCE
        or bool(
            other and before and _rose(spread.strong_sessions, rollup.sessions, before.strong_sessions, other.sessions)
        )
    )


def _regressed(incident: str, triage: Triage, rollup: Rollup, other: Rollup | None) -> bool:
    if reopens(rollup, incident, triage):
        return True
    if other is None or incident not in other.incidents:
        return False
    spread, before = rollup.incidents[incident], other.incidents[incident]
    return _rose(spread.counted, rollup.judged, before.counted, other.judged)


def _missing_variables(rollup: Rollup, other: Rollup) -> list[MissingVariable]:
    """Those that most sessions of the other build sent, and none of this one."""
    return [
        MissingVariable(entity_type or None, name)
        for entity_type, senders in other.variables.items()
        for name, sessions in senders.items()
        if 2 * sessions > other.sessions and name not in rollup.variables.get(entity_type, ())
    ]


def _share(sessions: int, rollup: Rollup) -> str:
    return "its only session" if rollup.sessions == 1 else f"{sessions} of {rollup.sessions} sessions"


def _ruling(rollup: Rollup, other: Rollup | None, triages: Triages) -> Ruling:
    def worst(incidents: list[str]) -> str:
        spread = max((rollup.incidents[key] for key in incidents), key=lambda one: (one.certain, one.strong, one.score))
        times = "once" if spread.counted == 1 else f"{spread.counted} times"
        return f"{spread.message} ({times}, in {_share(spread.sessions, rollup)})"

    triaged = {incident: triages.get(incident, UNTRIAGED) for incident in rollup.incidents}
    counting = {key: triage for key, triage in triaged.items() if severity(rollup.incidents[key], triage) != "none"}
    if failing := [key for key, triage in counting.items() if _fails(key, triage, rollup, other)]:
        return Ruling("fail", worst(failing))
    if rollup.judged < max(ENOUGH_EVENTS, ENOUGH_SHARE * min(rollup.events, 10 * ENOUGH_EVENTS * rollup.sessions)):
        advice = "play longer sessions, or start them from a baseline"
        return Ruling("learning", f"only {rollup.judged} of {rollup.events} events could be judged; {advice}")
    if doubtful := [
        key
        for key, triage in counting.items()
        if rollup.incidents[key].failed_sessions or _regressed(key, triage, rollup, other)
    ]:
        return Ruling("review", worst(doubtful))
    if other and (missing := _missing_variables(rollup, other)):
        return Ruling("review", f"{', '.join(gone.variable for gone in missing[:5])} stopped arriving")
    if rollup.crashed:
        return Ruling("review", f"{_share(rollup.crashed, rollup)} crashed")
    if (reviews := rollup.verdicts.get("review", 0)) > HONEST_REVIEWS * rollup.sessions:
        return Ruling("review", f"{_share(reviews, rollup)} should be reviewed")
    return Ruling("pass", "nothing beyond the rare events of honest play")


def _changes(rollup: Rollup, other: Rollup | None, triages: Triages) -> IncidentChanges:
    groups: dict[str, list[Incident]] = {name: [] for name in IncidentChanges.__struct_fields__}
    for key, spread in rollup.incidents.items():
        triage = triages.get(key, UNTRIAGED)
        incident = describe(key, spread, triage, [rollup])
        if incident.severity == "none":
            group = "known"
        elif _regressed(key, triage, rollup, other):
            group = "regressed"
        else:
            group = "known" if other and key in other.incidents else "new"
        groups[group].append(incident)
    for key, spread in other.incidents.items() if other else ():
        if other and key not in rollup.incidents:
            groups["gone"].append(describe(key, spread, triages.get(key, UNTRIAGED), [other]))
    return IncidentChanges(**{name: ranked(incidents) for name, incidents in groups.items()})


class Builds:
    def __init__(self, store: Store, limits: Limits, rollups: Rollups) -> None:
        self._store, self._limits, self._rollups = store, limits, rollups

    def newest_first(self, game: str) -> list[BuildSummary]:
        triages = read_triages(self._store, game)
        rollups = reversed(self._rollups.of(game, triages))
        return [self._summary(rollup, None, triages) for rollup in rollups if rollup.build]

    def get(self, game: str, build: str, against: str | None = None) -> Build:
        triages = read_triages(self._store, game)
        rollup, other = self._rollup(game, build, triages), self._rollup(game, against, triages) if against else None
        summary = msgspec.structs.astuple(self._summary(rollup, other, triages))
        missing = _missing_variables(rollup, other) if other else []
        return Build(*summary, against, _changes(rollup, other, triages), missing)  # type: ignore[call-arg]

    def _rollup(self, game: str, build: str, triages: Triages) -> Rollup:
        if not (found := self._rollups.of(game, triages, [build])):
            raise NotFound(f"game {game!r} has no session of the build {build!r}")
        return found[0]

    def _summary(self, rollup: Rollup, other: Rollup | None, triages: Triages) -> BuildSummary:
        still_open = sum(state_of(updated, self._limits) == "open" for updated in rollup.unclosed.values())
        return BuildSummary(
            *(rollup.build, *_ruling(rollup, other, triages), rollup.sessions, still_open, rollup.crashed),
            *(rollup.verdicts, rollup.events, rollup.anomalies, moment(rollup.started), moment(rollup.updated)),
        )
