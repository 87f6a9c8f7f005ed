"""Serves concurrent writers to one session in turn."""

import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from weakref import WeakValueDictionary

from glitchwatch.scoring.errors import Busy
from glitchwatch.scoring.parts import Overtaken
from glitchwatch.store.interface import TOKEN_BYTES, Store, StoreError

Result = TypeVar("Result")

PATIENCE_SECONDS = 60.0
SHORTEST_CLAIM_SECONDS = 1.0  # also the longest that a killed worker holds up a quick session
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.001, 0.02


class Turns:
    """Threads queue on a lock. Workers race, and one that loses claims the next commit, so it cannot starve."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._registry = threading.Lock()

    def take(self, session: str, attempt: Callable[[bytes], Result]) -> tuple[Result, int]:
        """Call `attempt` with a new token until it is not Overtaken. Also returns how often it was."""
        with self._registry:
            lock = self._locks.setdefault(session, threading.Lock())
        deadline = time.monotonic() + PATIENCE_SECONDS
        if not lock.acquire(timeout=PATIENCE_SECONDS):
            raise _crowded()
        token, conflicts = secrets.token_bytes(TOKEN_BYTES), 0
        try:
            while True:
                began = time.monotonic()
                try:
                    return attempt(token), conflicts
                except Overtaken:
                    conflicts += 1
                    self._claim(session, token, SHORTEST_CLAIM_SECONDS + 3 * (time.monotonic() - began), deadline)
        finally:
            if conflicts:
                with suppress(StoreError):
                    self._store.claim(session, token, 0)
            lock.release()

    def _claim(self, session: str, token: bytes, seconds: float, deadline: float) -> None:
        pause = FIRST_PAUSE_SECONDS
        while time.monotonic() < deadline:
            if self._store.claim(session, token, seconds):
                return
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
        raise _crowded()


def _crowded() -> Busy:
    return Busy(f"other writers kept this session busy for {PATIENCE_SECONDS:.0f} seconds; send the batch again")
