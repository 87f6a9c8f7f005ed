"""Decides when a request is worked on, and refuses those that a worker has no room for.

A request first receives its body, which occupies only a thread. It then waits behind the others of its session,
and only then for one of a few places at work. So a slow client holds no place, and a busy session at most one.
"""

import io
import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass

from flask import Request

from glitchwatch.api.bodies import discard_body
from glitchwatch.api.capacity import CROWDED_CLIENT_SECONDS, Capacity
from glitchwatch.scoring.errors import Busy, Malformed, Refusal
from glitchwatch.scoring.turns import PATIENCE_SECONDS
from glitchwatch.store.interface import StoreError

# Enough to overlap waits for the store. Apart, so that neither games nor dashboards can crowd out the other.
INGEST_PLACES, QUERY_PLACES = 8, 4
# Large bodies take ten times their size to decode, and gain nothing from running side by side.
LARGE_BYTES, LARGE_PLACES = 2**19, 2
READ_STEP = 2**16
STALL_SECONDS = 2  # a store that takes this long to fail would do so for each request in the line


class TooSlow(Refusal):
    status = 408


class Line:
    """A few places, given out in the order of arrival. Callers hold the lock of `Admission`."""

    __slots__ = ("free", "held_bytes", "requests", "stalled_at", "waiting")

    def __init__(self, places: int) -> None:
        self.free, self.requests, self.held_bytes, self.stalled_at = places, 0, 0, 0.0
        self.waiting: list[threading.Condition] = []

    def take_place(self, lock: threading.Lock) -> None:
        if self.free:
            self.free -= 1
            return
        self.waiting.append(called := threading.Condition(lock))
        called.wait(PATIENCE_SECONDS)
        if called in self.waiting:
            self.waiting.remove(called)
            raise Busy(f"other requests kept this worker busy for {PATIENCE_SECONDS:.0f} seconds; send it again")

    def give_up_place(self) -> None:
        if self.waiting:
            self.waiting.pop(0).notify()
        else:
            self.free += 1


@dataclass(slots=True)
class Ticket:
    """What one request holds."""

    session: Hashable
    """None for a query."""
    requests: int = 0
    held_bytes: int = 0
    places: tuple[Line, ...] = ()
    called_at: float = 0.0


class Admission:
    def __init__(self, capacity: Capacity, largest_body: int) -> None:
        self._most_requests = capacity.max_requests
        self._most_bytes = max(capacity.max_request_bytes, 2 * largest_body + READ_STEP)
        self._lock = threading.Lock()
        self._ingest, self._large, self._queries = Line(INGEST_PLACES), Line(LARGE_PLACES), Line(QUERY_PLACES)
        self._sessions: dict[Hashable, Line] = {}
        self._requests = self._held_bytes = 0

    def enter(self, ticket: Ticket, request: Request, declared: int | None, limit: int) -> None:
        """Return when it is this request's turn, with its body in memory. Call `leave` even if this raises."""
        body = self._receive(ticket, request, declared, limit)
        request.stream, arrived = io.BytesIO(body), time.monotonic()
        shared = (self._large, self._ingest) if _unpacked_size(body) > LARGE_BYTES else (self._ingest,)
        with self._lock:
            own = self._charge(ticket, 1, len(body) - ticket.held_bytes)
            for line in (own, *shared) if ticket.session else (own,):
                line.take_place(self._lock)
                ticket.places += (line,)
        if line.stalled_at > arrived:
            raise StoreError("it did not answer the requests ahead of this one")
        ticket.called_at = time.monotonic()

    def leave(self, ticket: Ticket, store_failed: bool) -> None:
        if store_failed and ticket.called_at and (now := time.monotonic()) - ticket.called_at > STALL_SECONDS:
            ticket.places[-1].stalled_at = now
        if ticket.requests or ticket.held_bytes:
            with self._lock:
                for line in ticket.places:
                    line.give_up_place()
                own = self._sessions[ticket.session] if ticket.session else self._queries
                self._add(own, ticket, -ticket.requests, -ticket.held_bytes)
                if ticket.session and not (own.requests or own.held_bytes):
                    del self._sessions[ticket.session]

    def _charge(self, ticket: Ticket, requests: int, size: int) -> Line:
        """One session, and all queries together, get at most half of the room."""
        own = (self._sessions.get(ticket.session) or Line(1)) if ticket.session else self._queries
        if requests and max(self._requests, 2 * own.requests) >= self._most_requests:
            raise Busy("too many requests are waiting (max-requests); wait for Retry-After and send it again")
        if size and max(self._held_bytes, 2 * own.held_bytes) >= self._most_bytes:
            raise Busy("too many bodies are waiting (max-request-bytes); wait for Retry-After and send it again")
        if ticket.session:
            self._sessions[ticket.session] = own
        self._add(own, ticket, requests, size)
        return own

    def _add(self, own: Line, ticket: Ticket, requests: int, size: int) -> None:
        self._requests += requests
        self._held_bytes += size
        for holder in (own, ticket):
            holder.requests += requests
            holder.held_bytes += size

    def _receive(self, ticket: Ticket, request: Request, declared: int | None, limit: int) -> bytes:
        """Bytes count as they arrive, so a client cannot use up the room with mere promises."""
        missing, began, body = limit + 1 if declared is None else declared, time.monotonic(), io.BytesIO()
        try:
            while missing and (chunk := request.stream.read(min(missing, READ_STEP))):
                body.write(chunk)
                if missing := missing - len(chunk):
                    with self._lock:
                        self._charge(ticket, 0, len(chunk))
        except OSError as error:
            _refuse_if_cut_off(began)
            raise Malformed(f"the body could not be read to its end: {error}") from None
        if declared and missing:
            _refuse_if_cut_off(began)
        elif declared is None and not missing:
            discard_body(request)  # the route refuses what was read so far
        return body.getvalue()


def _unpacked_size(body: bytes) -> int:
    """A gzip stream ends with it."""
    return int.from_bytes(body[-4:], "little") if body.startswith(b"\x1f\x8b") else len(body)


def _refuse_if_cut_off(began: float) -> None:
    if time.monotonic() - began >= CROWDED_CLIENT_SECONDS / 2:
        raise TooSlow("the body arrived too slowly (client-timeout); send it again, or send less at once")
