"""Delivers a session's events in order, one batch in flight. docs/clients.md states the rules."""

import random
import uuid
from collections.abc import Callable
from dataclasses import dataclass

from .connection import TRANSIENT_STATUSES, Answer, Connection, Json
from .events import Anomaly, make_strict, name_event
from .gaps import Gaps
from .outbox import Outbox

FIRST_BACKOFF = 0.05  # seconds
MAX_BACKOFF = 5.0
MAX_RETRY_AFTER = 60.0
MAX_SERVER_ERRORS = 3  # a batch that breaks the service must not hold up those behind it

_jitter = random.SystemRandom()  # drawing from the shared generator would change a seeded game


@dataclass(slots=True)
class Entry:
    """An event, or with None a gap. A lost event keeps its place, so that the readings after it resync."""

    event: Json | None
    lost: bool = False


class Sender:
    def __init__(
        self,
        outbox: Outbox,
        connection: Connection,
        path: str,
        settings: Json,
        on_anomaly: Callable[[Anomaly], object] | None,
    ) -> None:
        self._outbox = outbox
        self._connection = connection
        self._path = path
        self._settings = settings
        self._on_anomaly = on_anomaly
        self._gaps = Gaps()
        self._next_seq = 0
        self._size = outbox.batch_size

    def send_until_closed(self) -> None:
        while (items := self._outbox.take()) is not None:
            entries = [self._admit(item) for item in items]
            self._outbox.log_last_error()
            while entries and not self._outbox.abandoned.is_set():
                part = entries[: self._size]
                if self._try_to_send(part):
                    del entries[: len(part)]

    def close_session(self, outcome: str) -> bool:
        if self._next_seq == 0:  # the service never heard of it
            return True
        answer = self._post("/close", {"outcome": outcome})
        if answer.status != 200:
            self._outbox.report(f"could not close the session: {answer.describe()}")
        return answer.status == 200

    def _admit(self, tracked: Json | None) -> Entry:
        entry = Entry(None)
        if tracked is not None:
            try:
                entry.event = name_event(tracked)
                make_strict(entry.event)
            except Exception as error:  # the game's own __str__ and __float__ run here
                self._drop([entry], f"{type(error).__name__}: {error}")
        return entry

    def _try_to_send(self, part: list[Entry]) -> bool:
        """False if the part must be tried again, after what the answer taught."""
        live, events = [], []
        for entry in part:
            if entry.event is None:
                self._gaps.lose_everything()
            elif entry.lost:
                self._gaps.lose(entry.event)
            else:
                self._gaps.bridge(entry.event)
                live.append(entry)
                events.append(entry.event)
        if not live:
            return True
        batch = {**self._settings, "first_seq": self._next_seq, "events": events}
        answer = self._post("/events?verdicts=anomalous", batch)
        if answer.status == 200 and "verdicts" in answer.body:
            self._accept(events, answer.body["verdicts"])
            return True
        if answer.status == 409 and answer.body.get("next_seq", self._next_seq) != self._next_seq:
            self._realign(answer.body["next_seq"])
        else:
            self._isolate_fault(live, answer)
        return False

    def _accept(self, events: list[Json], verdicts: list[Json]) -> None:
        if self._on_anomaly:
            for verdict in verdicts:
                try:
                    self._on_anomaly(Anomaly.from_verdict(events[verdict["seq"] - self._next_seq], verdict))
                except BaseException as error:  # sys.exit or pytest.fail would end the sender too
                    self._outbox.report(f"on_anomaly raised {error!r}")
        self._next_seq += len(events)
        self._size = min(self._size + self._size // 4 + 1, self._outbox.batch_size)
        self._outbox.settle(sent=len(events), anomalies=len(verdicts))

    def _realign(self, next_seq: int) -> None:
        """Behind us, the store lost events; ahead of our first batch, an earlier process wrote to the session."""
        if next_seq < self._next_seq or self._next_seq == 0:
            self._gaps.lose_everything()
        self._next_seq = next_seq

    def _isolate_fault(self, live: list[Entry], answer: Answer) -> None:
        self._size = max(len(live) // 2, 1)  # also keeps frequent bad events from each costing a full batch
        if answer.body.get("event") in range(len(live)):
            self._drop([live[answer.body["event"]]], answer.describe())
        elif answer.status not in (400, 413) or len(live) == 1:
            self._size = self._outbox.batch_size
            self._drop(live, answer.describe())

    def _drop(self, entries: list[Entry], reason: str) -> None:
        for entry in entries:
            entry.lost = True
        self._outbox.report(f"dropped {len(entries)} event(s): {reason}")
        self._outbox.settle(dropped=len(entries))

    def _post(self, route: str, body: Json) -> Answer:
        headers = {"Idempotency-Key": uuid.uuid4().hex}
        backoff, server_errors = FIRST_BACKOFF, 0
        while True:
            answer = self._connection.request("POST", self._path + route, body, headers)
            if answer.status not in TRANSIENT_STATUSES:
                server_errors += 1
                if answer.status < 500 or server_errors == MAX_SERVER_ERRORS:
                    return answer
            if backoff > FIRST_BACKOFF:  # one failure is routine: the service closes idle connections
                self._outbox.report(f"retrying: {answer.describe()}")
            pause = min(answer.retry_after, MAX_RETRY_AFTER) + backoff * _jitter.uniform(0.5, 1)
            if self._outbox.abandoned.wait(pause):
                return answer
            self._outbox.count_retry()
            backoff = min(backoff * 2, MAX_BACKOFF)
