"""A session's kept events and anomalies: compressed JSON, a chunk for each batch."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from glitchwatch.scoring.codec import compress, decompress
from glitchwatch.scoring.events import Anomaly, KeptEvent
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.summary import Summary
from glitchwatch.store.interface import Append, Log, Store

Item = TypeVar("Item")

FIRST_READ_CHUNKS, MOST_READ_CHUNKS = 2, 512  # a chunk holds anything from 1 to 10,000 events


def appends(log: Log, items: Sequence[object], end: int, kept: int) -> list[Append]:
    """What to append so that a log's newest items, which end at position `end`, are these."""
    return [Append(log, end, compress(items[-kept:]), max(0, end - kept))] if items else []


class History:
    def __init__(self, store: Store, limits: Limits) -> None:
        self._store, self._limits = store, limits

    def _chunks(
        self, summary: Summary, log: Log, kind: type[list[Item]], start: int, stop: int
    ) -> Iterator[tuple[int, list[Item]]]:
        """The kept items from `start` up to `stop`, in runs, each with its first position."""
        limit = FIRST_READ_CHUNKS
        while start < stop and (chunks := self._store.read_log(summary.address, log, start, limit)):
            for end, chunk in chunks:
                items = decompress(chunk, kind)
                first = end - len(items)
                if first >= stop:
                    return
                start = max(start, first)
                yield start, items[start - first : stop - first]
                start = end
            limit = min(8 * limit, MOST_READ_CHUNKS)

    def first_kept(self, summary: Summary) -> int:
        return max(0, summary.totals.events - self._limits.kept_events)

    def event_runs(self, summary: Summary, start: int = 0, stop: int | None = None) -> Iterator[list[KeptEvent]]:
        stop = summary.totals.events if stop is None else min(stop, summary.totals.events)
        for first, events in self._chunks(
            summary, "events", list[KeptEvent], max(start, self.first_kept(summary)), stop
        ):
            for seq, event in enumerate(events, first):
                event.seq = seq
            yield events

    def events(self, summary: Summary, start: int = 0, stop: int | None = None) -> Iterator[KeptEvent]:
        for run in self.event_runs(summary, start, stop):
            yield from run

    def anomalies(self, summary: Summary, start: int = 0) -> Iterator[tuple[int, Anomaly]]:
        """The kept anomalies from the session's `start`-th, each with its number."""
        total = summary.totals.anomalies
        start = max(start, total - self._limits.kept_anomalies)
        for first, anomalies in self._chunks(summary, "anomalies", list[Anomaly], start, total):
            yield from enumerate(anomalies, first)
