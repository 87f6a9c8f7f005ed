"""Prometheus metrics. `serve` points PROMETHEUS_MULTIPROC_DIR at a folder before this module is imported."""

import os
from collections import Counter as Tally
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import quote

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest, multiprocess, values
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from glitchwatch.api.routing import service
from glitchwatch.scoring.catalog import OPEN
from glitchwatch.scoring.sessions import Receipt
from glitchwatch.store.interface import Store, StoreError

MAX_GAME_LABELS = 100
OTHER_GAMES = "/other"  # no game's name holds a slash
SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)
SIZES = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)

_FOLDER = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
_seat = "main"

if _FOLDER:
    # Files go by seat and not by process id. A worker counts on from where the one that it replaces stopped,
    # so no total falls and no files pile up.
    values.ValueClass = values.MultiProcessValue(lambda: _seat)

EVENTS = Counter("glitchwatch_events", "Events stored.", ["game"])
ANOMALIES = Counter("glitchwatch_anomalies", "Anomalous events, by their first finding.", ["game", "kind", "detector"])
REQUESTS = Counter("glitchwatch_requests", "Requests answered.", ["route", "status"])
REQUEST_SECONDS = Histogram("glitchwatch_request_seconds", "From headers to answer.", ["route"], buckets=SECONDS)
SCORING_SECONDS = Histogram("glitchwatch_scoring_seconds", "Time spent scoring a batch.", buckets=SECONDS)
BATCH_EVENTS = Histogram("glitchwatch_batch_events", "Events in a stored batch.", buckets=SIZES)
REPEATED_BATCHES = Counter("glitchwatch_repeated_batches", "Retries of a batch that was already stored.")
CONFLICTS = Counter("glitchwatch_conflicts", "Times that a batch was scored again, since another worker came first.")
CACHE_HITS = Counter("glitchwatch_cache_hits", "Stored batches whose models were in the worker's cache.")
STORE_ERRORS = Counter("glitchwatch_store_errors", "Requests that the store failed.")
WORKER_RESTARTS = Counter("glitchwatch_worker_restarts", "Workers that were started in place of another.")


def take_seat(seat: int) -> None:
    """Called in a new worker, with a number that no other living worker has."""
    global _seat
    _seat = str(seat)


class GameLabels:
    """The first games get labels of their own. Workers agree on which through a file that they only append to."""

    def __init__(self, file: Path | None, limit: int = MAX_GAME_LABELS) -> None:
        self._file, self._limit = file, limit
        self._named: dict[str, None] = {}

    def label(self, game: str) -> str:
        line = quote(game)
        if line not in self._named and len(self._named) < self._limit:
            self._named = dict.fromkeys(list(dict.fromkeys(self._lines_after_adding(line)))[: self._limit])
        return game if line in self._named else OTHER_GAMES

    def _lines_after_adding(self, line: str) -> list[str]:
        if self._file is None:
            return [*self._named, line]
        with self._file.open("a") as shared:
            shared.write(line + "\n")
        return self._file.read_text().splitlines()


_games = GameLabels(Path(_FOLDER, "games") if _FOLDER else None)


@cache
def _series(metric: Counter, *labels: object) -> Counter:
    return metric.labels(*labels)


@cache
def _latency(route: str) -> Histogram:
    return REQUEST_SECONDS.labels(route)


def record_request(route: str, status: int, seconds: float) -> None:
    _series(REQUESTS, route, status).inc()
    _latency(route).observe(seconds)


def record_batch(game: str, receipt: Receipt) -> None:
    if receipt.conflicts:
        CONFLICTS.inc(receipt.conflicts)
    if receipt.repeated:
        REPEATED_BATCHES.inc()
        return
    label, outcome = _games.label(game), receipt.outcome
    _series(EVENTS, label).inc(len(outcome.scores))
    BATCH_EVENTS.observe(len(outcome.scores))
    SCORING_SECONDS.observe(receipt.scoring_seconds)
    if receipt.cache_hit:
        CACHE_HITS.inc()
    if outcome.anomalies:
        for finding, count in Tally((each.kind, each.findings[0].detector) for each in outcome.anomalies).items():
            _series(ANOMALIES, label, *finding).inc(count)


class _StoreGauges(Collector):
    """Read at each scrape, so every replica reports the same values."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[GaugeMetricFamily]:
        up = True
        try:
            self._store.check()
            yield GaugeMetricFamily("glitchwatch_open_sessions", "Open sessions in all games.", self._store.count(OPEN))
            if (fullness := getattr(self._store, "fullness", lambda: None)()) is not None:
                yield GaugeMetricFamily("glitchwatch_store_memory_ratio", "Share of maxmemory in use.", fullness)
        except StoreError:
            up = False
        yield GaugeMetricFamily("glitchwatch_store_up", "Whether the store answers and is fit for use.", up)
        limit = service().limits.max_open_sessions
        yield GaugeMetricFamily("glitchwatch_open_sessions_limit", "The setting max-open-sessions.", limit)


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(multiprocess.MultiProcessCollector(None) if _FOLDER else REGISTRY)
    registry.register(_StoreGauges(service().store))
    return generate_latest(registry)
