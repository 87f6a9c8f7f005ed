"""Changes sessions in the store: takes in batches, closes and deletes."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from glitchwatch.scoring import codec, examples
from glitchwatch.scoring.catalog import OPEN, Catalog, entering, open_entry, publishing, unlisting
from glitchwatch.scoring.clock import SECOND, now
from glitchwatch.scoring.errors import Busy, Conflict, NotFound
from glitchwatch.scoring.events import Batch
from glitchwatch.scoring.history import History, appends
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.model_cache import ModelCache
from glitchwatch.scoring.parts import Overtaken, StoredParts
from glitchwatch.scoring.retries import Attempt
from glitchwatch.scoring.scorer import Outcome, parts_needed
from glitchwatch.scoring.setup import SETUP_PART, Setups
from glitchwatch.scoring.summary import SUMMARY_PART, WORST_PREFIX, Ending, Summary, path, summary_in
from glitchwatch.scoring.turns import Turns
from glitchwatch.store.interface import Append, Commit, Store, StoreError

log = logging.getLogger(__name__)


@dataclass
class Receipt:
    outcome: Outcome
    repeated: bool = False
    """The batch was a retry of one that is already stored."""
    cache_hit: bool = False
    scoring_seconds: float = 0.0
    conflicts: int = 0


def _check_continues(summary: Summary, batch: Batch) -> None:
    if summary.outcome:
        raise Conflict("this session is closed; send further events under a new session name", state="closed")
    for field in ("build", "profile", "baseline", "meta"):
        sent, fixed = getattr(batch, field), getattr(summary, field)
        if sent is not None and sent != fixed:
            first = msgspec.json.encode(fixed).decode()
            raise Conflict(
                f"{field}: the first batch fixed it as {first}; start a new session for another", field=field
            )
    if batch.first_seq not in (None, next_seq := summary.totals.events):
        problem = f"the session's next seq is {next_seq}, not {batch.first_seq}; go on from there, with a resync"
        raise Conflict(f"first_seq: {problem}", field="first_seq", next_seq=next_seq)


class Sessions:
    def __init__(self, store: Store, limits: Limits, history: History, catalog: Catalog, setups: Setups) -> None:
        self._store, self._limits, self._history, self._catalog, self._setups = store, limits, history, catalog, setups
        self._turns = Turns(store)
        self._cache = ModelCache(store, limits.cache_bytes)

    def summary(self, game: str, session: str) -> Summary:
        return self._existing(game, session)[0]

    def post(self, game: str, session: str, batch: Batch, attempt: Attempt | None = None) -> Receipt:
        """Score a batch and store it, whole or not at all."""
        receipt, conflicts = self._turns.take(
            path(game, session), lambda token: self._try_post(game, session, batch, attempt, token)
        )
        receipt.conflicts = conflicts
        return receipt

    def close(self, game: str, session: str, outcome: Ending) -> Summary:
        def try_close(token: bytes) -> Summary:
            summary, parts = self._existing(game, session)
            if summary.outcome is None:
                summary.outcome = outcome
                self._commit(summary, parts, token, [], must_enter=True)
            elif summary.outcome == outcome:
                self._catalog.repair(summary)
            else:
                raise Conflict(f"outcome: this session is already closed as {summary.outcome}", field="outcome")
            return summary

        return self._turns.take(path(game, session), try_close)[0]

    def delete(self, game: str, session: str) -> None:
        summary = self.summary(game, session)
        # Deleting must work when the store is full, which is when this entry cannot be made.
        with suppress(StoreError):
            self._store.write([open_entry(summary, True)])
        self._store.delete(summary.address)
        self._catalog.unlist(summary)

    def capture_examples(self, game: str, session: str) -> None:
        """Offer the session's worst anomalies as examples again, if it still exists."""
        with suppress(NotFound, Overtaken):
            summary, parts = self._existing(game, session)
            self._store.write(examples.capture(summary, parts, self._history, 0))

    def _existing(self, game: str, session: str) -> tuple[Summary, StoredParts]:
        parts = StoredParts(self._store, path(game, session), [SUMMARY_PART])
        if (summary := summary_in(parts)) is None:
            raise NotFound(f"game {game!r} has no session {session!r}; it may have expired")
        return summary, parts

    def _try_post(self, game: str, session: str, batch: Batch, attempt: Attempt | None, token: bytes) -> Receipt:
        models, entities = parts_needed(batch.events)
        names = [SUMMARY_PART, SETUP_PART, *entities, *(attempt.parts_needed if attempt else ())]
        parts, stayed, cache_hit = self._cache.read(path(game, session), names, models)
        summary = summary_in(parts) or self._begin(game, session, batch, parts)
        if attempt and (earlier := attempt.earlier_outcome(parts)):
            self._catalog.repair(summary, now())
            return Receipt(earlier, repeated=True)
        _check_continues(summary, batch)

        began = time.perf_counter()
        outcome = self._setups.scorer(summary, parts).score(batch.events)
        receipt = Receipt(outcome, False, cache_hit, time.perf_counter() - began)
        if attempt:
            attempt.keep(outcome, parts)
        for incident, anomaly in outcome.worst.items():
            parts.put(WORST_PREFIX + incident, codec.pack(anomaly))

        limits, totals = self._limits, summary.totals
        # Well before a silent session counts as abandoned, since the two clocks may differ.
        may_have_left_open = now() - summary.updated > limits.abandon_after * SECOND / 2
        summary.updated = now()
        summary.expires = summary.updated + limits.session_lifetime * SECOND
        chunks = appends("events", batch.events, totals.events, limits.kept_events)
        chunks += appends("anomalies", outcome.anomalies, totals.anomalies, limits.kept_anomalies)
        self._commit(summary, parts, token, chunks, may_have_left_open)

        self._cache.keep(summary.address, parts, models if stayed else ())
        # The commit stands whatever happens here, so nothing may be raised: the caller would send it again.
        try:
            if captured := examples.capture(summary, parts, self._history, outcome.first_seq, batch.events):
                self._store.write(captured)
        except Overtaken:
            pass
        except StoreError as error:
            log.warning("a batch is stored, but not yet its examples: %s", error)
        return receipt

    def _begin(self, game: str, session: str, batch: Batch, parts: StoredParts) -> Summary:
        if self._store.count(OPEN) >= self._limits.max_open_sessions:
            limit = f"the limit of {self._limits.max_open_sessions} open sessions (max-open-sessions)"
            raise Busy(f"a new session would pass {limit}; close sessions when they end")
        return self._setups.begin(game, session, batch, parts)

    def _commit(
        self, summary: Summary, parts: StoredParts, token: bytes, chunks: Sequence[Append], must_enter: bool
    ) -> None:
        summary.version = max(summary.version + 1, now())
        parts.put(SUMMARY_PART, packed := codec.pack(summary))
        if must_enter:
            self._store.write(entering(summary))
        lifetime = max(summary.expires - now(), 1) / SECOND
        commit = Commit(parts.token, token, parts.changed, chunks, lifetime, publishing(summary, packed))
        if not self._store.commit(summary.address, commit):
            if not parts.token:
                self._store.write(unlisting(summary))
            raise Overtaken
        parts.token = token
