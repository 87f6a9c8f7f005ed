"""The bounded queue between the game's threads and the sender, and the count of what became of each event."""

import logging
import threading
import time
from collections import deque
from dataclasses import dataclass, replace

from .connection import Json

log = logging.getLogger("glitchwatch_client")

REPORT_INTERVAL = 5.0  # seconds; a fault that comes with every event must not flood the game's log


@dataclass
class Stats:
    """Every tracked event is in one of `sent`, `dropped` and `queued`."""

    sent: int = 0
    dropped: int = 0
    queued: int = 0
    anomalies: int = 0
    retries: int = 0
    last_error: str | None = None


class Outbox:
    def __init__(self, capacity: int, batch_size: int, interval: float) -> None:
        if capacity < 1 or batch_size < 1 or interval <= 0:
            raise ValueError("queue_size, batch_size and flush_interval must be positive")
        self.batch_size = min(batch_size, capacity)
        self.closed = False
        self.abandoned = threading.Event()
        self._capacity = capacity
        self._interval = interval
        self._lock = threading.RLock()  # reentrant, as a finalizer or a signal handler may track
        self._changed = threading.Condition(self._lock)
        self._items: deque[Json | None] = deque()  # None stands for a gap
        self._stats = Stats()
        self._settled = 0
        self._flush_until = 0
        self._unlogged: str | None = None
        self._next_report = 0.0

    def put(self, event: Json) -> bool:
        with self._lock:
            if self.closed or self._stats.queued >= self._capacity:
                self.put_gap()
                self.refuse("the session is closed" if self.closed else "the queue is full")
                return False
            self._items.append(event)
            self._stats.queued += 1
            if len(self._items) == self.batch_size:
                self._changed.notify_all()
            return True

    def put_gap(self) -> None:
        with self._lock:
            if not self._items or self._items[-1] is not None:
                self._items.append(None)

    def refuse(self, reason: str) -> None:
        """Count an event that never entered the queue. The sender logs it, since logging may block."""
        with self._lock:
            self._stats.dropped += 1
            self._stats.last_error = self._unlogged = f"dropped an event: {reason}"

    def take(self) -> list[Json | None] | None:
        """Wait for a full batch, a flush or the interval. None once the outbox is closed and empty."""
        with self._lock:
            self._changed.wait_for(self._is_due, self._interval)
            if self.closed and not self._stats.queued:
                return None
            return [self._items.popleft() for _ in range(min(self.batch_size, len(self._items)))]

    def _is_due(self) -> bool:
        return self.closed or len(self._items) >= self.batch_size or self._settled < self._flush_until

    def settle(self, *, sent: int = 0, dropped: int = 0, anomalies: int = 0) -> None:
        with self._lock:
            if self.abandoned.is_set():
                return
            self._stats.sent += sent
            self._stats.dropped += dropped
            self._stats.anomalies += anomalies
            self._stats.queued -= sent + dropped
            self._settled += sent + dropped
            self._changed.notify_all()

    def count_retry(self) -> None:
        with self._lock:
            self._stats.retries += 1

    def report(self, error: str) -> None:
        with self._lock:
            if not self.abandoned.is_set():
                self._stats.last_error = self._unlogged = error
        self.log_last_error()

    def log_last_error(self) -> None:
        with self._lock:
            if self._unlogged is None or (time.monotonic() < self._next_report and not self.abandoned.is_set()):
                return
            error, self._unlogged = self._unlogged, None
            self._next_report = time.monotonic() + REPORT_INTERVAL
        log.warning("Glitchwatch: %s", error)

    def flush(self, timeout: float) -> bool:
        with self._lock:
            target = self._flush_until = self._settled + self._stats.queued
            self._changed.notify_all()
            return self._changed.wait_for(lambda: self._settled >= target, timeout)

    def close(self) -> None:
        with self._lock:
            self.closed = True
            self._changed.notify_all()

    def abandon(self) -> None:
        """Give up on what is still queued, and stop counting."""
        with self._lock:
            if left := self._stats.queued:
                cause = self._stats.last_error or "the service is slow"
                self._stats.last_error = self._unlogged = f"dropped {left} event(s) on closing: {cause}"
            self.settle(dropped=left)
            self._items.clear()
            self.abandoned.set()
        self.log_last_error()

    def stats(self) -> Stats:
        with self._lock:
            return replace(self._stats)
