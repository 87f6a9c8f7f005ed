"""Baselines: the kept events of good sessions, and the models that each profile learns from them.

The events are the baseline. Models are derived when first needed, so one baseline serves every profile and
release, and an imported file never reaches compiled code as anything but checked events.
"""

import threading
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby, islice

import msgspec
from msgspec import Struct

from glitchwatch.scoring import codec
from glitchwatch.scoring.catalog import GAMES
from glitchwatch.scoring.clock import SECOND, moment, now
from glitchwatch.scoring.errors import Conflict, NotFound, TooLarge
from glitchwatch.scoring.events import Event
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.panel import Panel, panel_for
from glitchwatch.scoring.profiles import BUILT_IN
from glitchwatch.scoring.saved_profiles import DELETED, TYPICAL_WIDTH
from glitchwatch.scoring.scorer import Scorer
from glitchwatch.scoring.summary import path
from glitchwatch.scoring.tracks import MODEL_PREFIX, pack_model, unpack_model
from glitchwatch.store.interface import Store, Write

RETIRED = "retired-baselines"
RUN_EVENTS = 1000
TRAINING_MICROSECONDS = 60e6  # a costly profile learns from as many of the last events as fit into this


class Run(Struct, forbid_unknown_fields=True):
    """Consecutive events of one of a baseline's sessions."""

    session: str
    events: list[Event]


class Baseline(Struct):
    """What was learned from chosen good sessions."""

    name: str
    version: int
    created_at: datetime
    sessions: list[str]
    events: int
    variables: dict[str, list[str]]


class Learned(Struct):
    """By type."""

    variables: dict[str, list[str]]
    models: dict[str, bytes]


class Retired(Struct):
    """A version that was replaced or deleted, and that sessions may still have pinned."""

    game: str
    name: str
    version: int
    check_after: int


def runs_of(session: str, events: Iterable[Event]) -> Iterator[Run]:
    remaining = iter(events)
    while some := list(islice(remaining, RUN_EVENTS)):
        yield Run(session, some)


def _names_table(game: str) -> str:
    return path("baselines", game)


def _version_tables(game: str, name: str, version: int) -> tuple[str, str]:
    """Where a version's runs, and the models learned from them, are kept."""
    return path("baseline-runs", game, name, str(version)), path("baseline-models", game, name, str(version))


def _learn(runs: Iterable[Run], panel: Panel, limits: Limits) -> Learned:
    # New sessions have new entities, so even the scope `entity` starts each from what all of them taught.
    pooled = msgspec.structs.replace(panel.profile, scope="population")
    scorer = Scorer.in_memory(pooled if panel.profile.scope == "entity" else panel.profile, limits)
    for _, session in groupby(runs, key=lambda run: run.session):
        scorer.forget_entities()
        seq = 0
        for run in session:
            scorer.learn(run.events, seq, trusted=True)
            seq += len(run.events)
    models = {}
    for part, model in scorer.parts.starting_with(MODEL_PREFIX).items():
        states, width = unpack_model(model)
        models[part.removeprefix(MODEL_PREFIX)] = pack_model(panel.freeze(states), width)
    return Learned(scorer.totals.variables, models)


class Baselines:
    def __init__(self, store: Store, limits: Limits) -> None:
        self._store, self._limits = store, limits
        self._training = threading.Lock()  # a build's sessions start together, and one training serves them all

    def get(self, game: str, name: str) -> Baseline:
        row = self._store.get(_names_table(game), name)
        if row is None or row.value == DELETED:
            raise NotFound(f"game {game!r} has no baseline {name!r}; PUT it first")
        return codec.unpack(row.value, Baseline)

    def all(self, game: str) -> list[Baseline]:
        rows = self._store.rows(_names_table(game))
        return [codec.unpack(row.value, Baseline) for row in rows if row.value != DELETED]

    def runs(self, game: str, name: str, version: int) -> Iterator[Run]:
        for row in self._store.rows(_version_tables(game, name, version)[0]):
            yield codec.decompress(row.value, Run)

    def put(self, game: str, name: str, runs: Iterable[Run]) -> Baseline:
        """Save a new version. Learning it for the default profile also checks its events."""
        panel = panel_for(msgspec.json.encode(BUILT_IN["default"]))
        packed: list[bytes] = []
        sizes: dict[str, int] = {}

        def keeping() -> Iterator[Run]:
            total = 0
            for run in runs:
                total += len(run.events)
                if total > self._limits.max_baseline_events:
                    limit = f"the limit of {self._limits.max_baseline_events} events (max-baseline-events)"
                    raise TooLarge(f"sessions: these are over {limit}; choose fewer", field="sessions")
                yield run
                sizes[run.session] = sizes.get(run.session, 0) + len(run.events)
                packed.append(codec.compress(run))

        learned = _learn(keeping(), panel, self._limits)
        if not learned.models:
            raise Conflict("sessions: these hold no events to learn from; choose others", field="sessions")
        version, retirement = self._next_version(game, name)
        baseline = Baseline(name, version, moment(now()), list(sizes), sum(sizes.values()), learned.variables)
        runs_table, models_table = _version_tables(game, name, version)
        writes = [Write(runs_table, f"{number:08}", run) for number, run in enumerate(packed)]
        writes += [Write(models_table, panel.fingerprint, codec.compress(learned)), Write(GAMES, game, b"")]
        self._save(game, name, codec.pack(baseline), version, [*writes, *retirement])
        return baseline

    def delete(self, game: str, name: str) -> None:
        self.get(game, name)
        self._save(game, name, DELETED, *self._next_version(game, name))

    def learned(self, game: str, name: str, version: int, panel: Panel) -> Learned:
        table = _version_tables(game, name, version)[1]
        if (row := self._store.get(table, panel.fingerprint)) is None:
            with self._training:
                if (row := self._store.get(table, panel.fingerprint)) is None:
                    learned = _learn(self._affordable_runs(game, name, version, panel), panel, self._limits)
                    self._store.write([Write(table, panel.fingerprint, codec.compress(learned))])
                    return learned
        return codec.decompress(row.value, Learned)

    def discard(self, retired: Retired) -> None:
        tables = _version_tables(retired.game, retired.name, retired.version)
        self._store.write([Write(table, row.key, None) for table in tables for row in self._store.rows(table)])

    def _affordable_runs(self, game: str, name: str, version: int, panel: Panel) -> Iterator[Run]:
        affordable = int(TRAINING_MICROSECONDS / max(panel.cost(TYPICAL_WIDTH), 1) / RUN_EVENTS) + 1
        stored = self._store.count(_version_tables(game, name, version)[0])
        return islice(self.runs(game, name, version), max(0, stored - affordable), None)

    def _next_version(self, game: str, name: str) -> tuple[int, list[Write]]:
        """The version to write, and what retires the present one."""
        if (row := self._store.get(_names_table(game), name)) is None:
            return 1, []
        retired = Retired(game, name, row.version, now() + self._limits.session_lifetime * SECOND)
        return row.version + 1, [Write(RETIRED, path(game, name, str(row.version)), codec.pack(retired))]

    def _save(self, game: str, name: str, value: bytes, version: int, others: Sequence[Write]) -> None:
        if not self._store.write([Write(_names_table(game), name, value, version, required=True), *others]):
            raise Conflict(f"another request changed the baseline {name!r} at the same time; send this one again")
