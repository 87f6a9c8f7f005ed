"""Sessions as users see them, with the verdict that today's triage gives."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec import Struct

from glitchwatch.scoring import codec
from glitchwatch.scoring.catalog import Catalog, sessions_table
from glitchwatch.scoring.clock import moment, now
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.rollups import Rollups
from glitchwatch.scoring.summary import Ending, SessionState, Summary, state_of
from glitchwatch.scoring.triage import UNTRIAGED, Status, Triages, read_triages
from glitchwatch.scoring.verdicts import Grade, gravity, rule_on, weigh_all
from glitchwatch.store.interface import Store

PAGE = 100


class SessionIncident(Struct):
    """An incident within one session. `counted` leaves out what triage excuses; `seq` is its worst anomaly."""

    id: str
    type: str | None
    cause: str | None
    variable: str
    kind: str
    message: str
    status: Status
    count: int
    counted: int
    fails: bool
    score: float
    seq: int


class Session(Struct):
    """`events` and `anomalies` are exact, however many are kept. `variables` are by type, "" being the default."""

    game: str
    session: str
    verdict: Grade
    reason: str
    state: SessionState
    outcome: Ending | None
    build: str | None
    profile: str
    profile_version: int
    baseline: str | None
    baseline_version: int | None
    meta: dict[str, Any]
    events: int
    judged: int
    anomalies: int
    incidents: list[SessionIncident]
    variables: dict[str, list[str]]
    started_at: datetime
    updated_at: datetime
    expires_at: datetime


class SessionViews:
    def __init__(self, store: Store, limits: Limits, catalog: Catalog, rollups: Rollups) -> None:
        self._store, self._limits, self._catalog, self._rollups = store, limits, catalog, rollups

    def of(self, summary: Summary, triages: Triages | None = None) -> Session:
        totals, tallies = summary.totals, summary.totals.tallies()
        if triages is None:
            triages = read_triages(self._store, summary.game, tallies)
        weights = weigh_all(tallies, triages, totals.judged)
        incidents = []
        for key in sorted(tallies, key=lambda key: (gravity(weights[key]), tallies[key].score), reverse=True):
            tally, identity = tallies[key], tallies[key].identity
            incidents.append(
                SessionIncident(
                    id=key,
                    type=identity.type,
                    cause=identity.cause,
                    variable=identity.variable,
                    kind=identity.kind,
                    message=tally.message,
                    status=triages.get(key, UNTRIAGED).status,
                    count=sum(band.count for band in tally.bands),
                    counted=weights[key].count,
                    fails=weights[key].fails,
                    score=tally.score,
                    seq=tally.seq,
                )
            )
        verdict, reason = rule_on(totals, summary.outcome, tallies, weights)
        return Session(
            game=summary.game,
            session=summary.session,
            verdict=verdict,
            reason=reason,
            state=summary.state(self._limits),
            outcome=summary.outcome,
            build=summary.build,
            profile=summary.profile,
            profile_version=summary.profile_version,
            baseline=summary.baseline,
            baseline_version=summary.baseline_version,
            meta=summary.meta,
            events=totals.events,
            judged=totals.judged,
            anomalies=totals.anomalies,
            incidents=incidents,
            variables=totals.sent_variables(),
            started_at=moment(summary.started),
            updated_at=moment(summary.updated),
            expires_at=moment(summary.expires),
        )

    def newest_first(
        self, game: str, after: str | None, build: str | None, verdict: Grade | None, state: SessionState | None
    ) -> Iterator[tuple[str, Session]]:
        """The kept sessions that match, each with the key from which to go on."""
        triages = read_triages(self._store, game)
        if verdict or state:
            summaries = self._shortlisted(game, triages, after, build, verdict, state)
        else:
            summaries = self._catalog.newest_first(game, build, after, PAGE)
        for summary in summaries:
            session = self.of(summary, triages)
            if summary.expires > now() and verdict in (None, session.verdict) and state in (None, session.state):
                yield summary.key, session

    def _shortlisted(
        self,
        game: str,
        triages: Triages,
        after: str | None,
        build: str | None,
        verdict: Grade | None,
        state: SessionState | None,
    ) -> Iterator[Summary]:
        keys = []
        for rollup in self._rollups.of(game, triages, None if build is None else [build]):
            for grade, graded in rollup.keys.items():
                if verdict in (None, grade):
                    keys += [
                        key for key in graded if not state or state == state_of(rollup.unclosed.get(key), self._limits)
                    ]
        keys = sorted((key for key in keys if after is None or key < after), reverse=True)
        for start in range(0, len(keys), PAGE):
            for row in self._store.get_many(sessions_table(game), keys[start : start + PAGE]):
                yield codec.unpack(row.value, Summary)
