"""Prometheus metrics. `serve` points PROMETHEUS_MULTIPROC_DIR at a folder before this module is imported."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, generate_latest, multiprocess

from glitchwatch.scoring.sessions import Receipt

EVENTS = Counter("glitchwatch_events", "Events stored.")
STORE_ERRORS = Counter("glitchwatch_store_errors", "Requests that the store failed.")


def record_batch(game: str, receipt: Receipt) -> None:
    if not receipt.repeated:
        EVENTS.inc(len(receipt.outcome.scores))


def exposition() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)
    return generate_latest(registry)
