"""Spares a worker reading back the models that it wrote itself."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from cachetools import LRUCache

from glitchwatch.scoring.parts import StoredParts
from glitchwatch.store.interface import Store

ENTRY_BYTES = 1024  # what Python spends on an entry besides its models


class _Entry(NamedTuple):
    token: bytes | None
    models: dict[str, bytes | None]


class Reading(NamedTuple):
    parts: StoredParts
    stayed: bool
    """No other worker has written since this one. Only then is caching worth it: a wrong guess costs a second read."""
    hit: bool


def _size(entry: _Entry) -> int:
    return ENTRY_BYTES + sum(len(model or b"") for model in entry.models.values())


class ModelCache:
    def __init__(self, store: Store, max_bytes: int) -> None:
        self._store = store
        self._entries: LRUCache[str, _Entry] = LRUCache(max_bytes, getsizeof=_size)
        self._lock = threading.Lock()

    def read(self, session: str, others: list[str], models: list[str]) -> Reading:
        with self._lock:
            token, cached = self._entries.pop(session, _Entry(None, {}))
        parts = StoredParts(self._store, session, [*others, *(name for name in models if name not in cached)])
        if parts.token != token:
            parts.fetch(models)
            return Reading(parts, stayed=not parts.token, hit=False)
        parts.held = cached | parts.held
        return Reading(parts, stayed=True, hit=bool(cached))

    def keep(self, session: str, committed: StoredParts, models: Iterable[str]) -> None:
        with self._lock, suppress(ValueError):  # too large for the cache
            self._entries[session] = _Entry(committed.token, {name: committed.held.get(name) for name in models})
