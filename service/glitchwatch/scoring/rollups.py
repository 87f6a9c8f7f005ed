"""Sums over the sessions of a build. They are cached in the store, and made anew when a session or triage changes."""

import math
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from glitchwatch.scoring import codec
from glitchwatch.scoring.catalog import Catalog, builds_table, sessions_table, touch_build, unlisting
from glitchwatch.scoring.summary import Summary, path
from glitchwatch.scoring.totals import Identity, Tally
from glitchwatch.scoring.triage import Triage, Triages
from glitchwatch.scoring.verdicts import Grade, Weight, rule_on, weigh_all
from glitchwatch.store.interface import Row, Store, StoreError, Write

RULES_VERSION = 1  # raise it when verdicts are reached differently, so that cached sums are made anew


class Spread(Struct, array_like=True, gc=False):
    """One incident over many sessions."""

    identity: Identity
    count: int = 0
    sessions: int = 0
    # What still counts after triage:
    counted: int = 0
    strong: int = 0
    strong_sessions: int = 0
    failed_sessions: int = 0
    certain: bool = False
    recurrences: float = 0.0
    """The most in one session."""
    low: float = math.inf
    high: float = -math.inf
    first_seen: int = 2**62
    last_seen: int = 0
    # The anomaly that scored highest:
    score: float = 0.0
    message: str = ""
    session: str = ""
    seq: int = 0

    def add(self, other: "Spread") -> None:
        self.count += other.count
        self.sessions += other.sessions
        self.counted += other.counted
        self.strong += other.strong
        self.strong_sessions += other.strong_sessions
        self.failed_sessions += other.failed_sessions
        self.certain |= other.certain
        self.recurrences = max(self.recurrences, other.recurrences)
        self.low, self.high = min(self.low, other.low), max(self.high, other.high)
        self.first_seen, self.last_seen = min(self.first_seen, other.first_seen), max(self.last_seen, other.last_seen)
        if other.score > self.score:
            self.score, self.message, self.session, self.seq = other.score, other.message, other.session, other.seq


def _spread_in(summary: Summary, tally: Tally, weight: Weight) -> Spread:
    bands = tally.bands
    return Spread(
        tally.identity,
        count=sum(band.count for band in bands),
        sessions=1,
        counted=weight.count,
        strong=weight.strong,
        strong_sessions=int(weight.strong > 0),
        failed_sessions=int(weight.fails),
        certain=weight.certain,
        recurrences=weight.recurrences,
        low=min(band.low for band in bands),
        high=max(band.high for band in bands),
        first_seen=summary.started,
        last_seen=tally.last_at,
        score=tally.score,
        message=tally.message,
        session=summary.session,
        seq=tally.seq,
    )


class Rollup(Struct):
    build: str
    """Empty for the sessions that name none."""
    started: int = 2**62
    updated: int = 0
    sessions: int = 0
    crashed: int = 0
    events: int = 0
    judged: int = 0
    anomalies: int = 0
    verdicts: dict[Grade, int] = {}
    variables: dict[str, dict[str, int]] = {}
    """By type and name, how many sessions sent it."""
    incidents: dict[str, Spread] = {}
    keys: dict[Grade, list[str]] = {}
    """The kept sessions by verdict, so that lists need not read them all."""
    unclosed: dict[str, int] = {}
    """For each kept session that is not closed, when its last batch came."""
    made_from: tuple[int, bytes, dict[str, Triage]] | None = None

    def add(self, summary: Summary, triages: Triages) -> Grade:
        totals, tallies = summary.totals, summary.totals.tallies()
        weights = weigh_all(tallies, triages, totals.judged)
        verdict = rule_on(totals, summary.outcome, tallies, weights).verdict
        self.started, self.updated = min(self.started, summary.started), max(self.updated, summary.updated)
        self.sessions += 1
        self.crashed += summary.outcome == "crashed"
        self.events += totals.events
        self.judged += totals.judged
        self.anomalies += totals.anomalies
        self.verdicts[verdict] = self.verdicts.get(verdict, 0) + 1
        for entity_type, names in totals.sent_variables().items():
            senders = self.variables.setdefault(entity_type, {})
            for name in names:
                senders[name] = senders.get(name, 0) + 1
        for incident, tally in tallies.items():
            spread = _spread_in(summary, tally, weights[incident])
            if self.incidents.setdefault(incident, spread) is not spread:
                self.incidents[incident].add(spread)
        return verdict

    def basis(self, revision: bytes, triages: Triages) -> tuple[int, bytes, dict[str, Triage]]:
        """All that the sums depend on. Notes and resolutions change no count."""
        weighty = {
            incident: Triage(triage.status, range=triage.range)
            for incident, triage in triages.items()
            if incident in self.incidents and triage.status in ("confirmed", "expected")
        }
        return RULES_VERSION, revision, weighty


def _cache_table(game: str) -> str:
    return path("rollups", game)


def _archive_table(game: str) -> str:
    """The sums over each build's expired sessions, so that no build turns green as it ages."""
    return path("archives", game)


class Rollups:
    def __init__(self, store: Store, catalog: Catalog) -> None:
        self._store, self._catalog = store, catalog

    def of(self, game: str, triages: Triages, builds: Sequence[str] | None = None) -> list[Rollup]:
        """Of those of these builds that have sessions, or of all; the oldest first."""
        table = builds_table(game)
        revisions = list(self._store.rows(table)) if builds is None else self._store.get_many(table, builds)
        rows = self._store.get_many(_cache_table(game), [revision.key for revision in revisions])
        cached = {row.key: codec.unpack(row.value, Rollup) for row in rows}
        rollups = []
        for revision in revisions:
            rollup = cached.get(revision.key)
            if rollup is None or rollup.made_from != rollup.basis(revision.value, triages):
                rollup = self._remake(game, revision, triages)
            rollups.append(rollup)
        return sorted((rollup for rollup in rollups if rollup.sessions), key=lambda rollup: rollup.started)

    def archive(self, summaries: Sequence[Summary], triages: Triages) -> None:
        """Take expired sessions of one build off the lists, and keep their sums."""
        game, build = summaries[0].game, summaries[0].build or ""
        rollup, version = self._archived(game, build)
        # Read after the archive, whose version then guards against counting a session twice.
        listed = {row.key for row in self._store.get_many(sessions_table(game), [s.key for s in summaries])}
        writes = [touch_build(summaries[0])]
        for summary in summaries:
            if summary.key in listed:
                rollup.add(summary, triages)
                writes += unlisting(summary)
        self._store.write([Write(_archive_table(game), build, codec.pack(rollup), version + 1, required=True), *writes])

    def _archived(self, game: str, build: str) -> tuple[Rollup, int]:
        row = self._store.get(_archive_table(game), build)
        return (codec.unpack(row.value, Rollup), row.version) if row else (Rollup(build), 0)

    def _remake(self, game: str, revision: Row, triages: Triages) -> Rollup:
        rollup, version = self._archived(game, revision.key)
        for summary in self._catalog.newest_first(game, revision.key):
            rollup.keys.setdefault(rollup.add(summary, triages), []).append(summary.key)
            if summary.outcome is None:
                rollup.unclosed[summary.key] = summary.updated
        if self._archived(game, revision.key)[1] != version:
            return self._remake(game, revision, triages)  # sessions moved to the archive between the two reads
        rollup.made_from = rollup.basis(revision.value, triages)
        with suppress(StoreError):  # a full store can still be read
            self._store.write([Write(_cache_table(game), revision.key, codec.pack(rollup))])
        return rollup
