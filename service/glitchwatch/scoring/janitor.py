"""Background upkeep: repairs the lists after crashes, and clears away what has expired."""

import logging
import time
from contextlib import suppress
from itertools import chain, groupby, islice, takewhile

import msgspec

from glitchwatch.scoring import codec
from glitchwatch.scoring.baselines import RETIRED, Retired
from glitchwatch.scoring.catalog import GAMES, OPEN, sessions_table
from glitchwatch.scoring.clock import SECOND, now
from glitchwatch.scoring.errors import Unreadable
from glitchwatch.scoring.service import Service
from glitchwatch.scoring.summary import Listing, Summary
from glitchwatch.scoring.triage import read_triages
from glitchwatch.store.interface import Row, StoreError, Write

log = logging.getLogger(__name__)

ROUND_SECONDS = 5
SESSIONS_A_ROUND = 200
SETTLED = 2 * SECOND  # a session that was entered more recently is probably being listed right now
_TABLE = "janitor"


class Janitor:
    def __init__(self, service: Service) -> None:
        self._service, self._store = service, service.store

    def run(self) -> None:
        """Every worker runs this, and the first to ask does each round."""
        while True:
            time.sleep(ROUND_SECONDS)
            try:
                if self._wins_round():
                    self.do_round()
            except StoreError as error:
                log.warning("upkeep must wait for the store: %s", error)
            except Exception:
                log.exception("upkeep failed")

    def do_round(self) -> None:
        self._store.sweep()
        self._repair_some()
        for game in self._next_rows(GAMES, 20):
            self._archive_expired(game.key)
        for row in self._next_rows(RETIRED, 20):
            self._discard_if_unpinned(row.key, codec.unpack(row.value, Retired))

    def _wins_round(self) -> bool:
        try:
            return self._store.write([Write(_TABLE, "round", b"", now() // SECOND // ROUND_SECONDS, required=True)])
        except StoreError:
            self._store.sweep()  # a full store may have expired sessions to give back
            raise

    def _next_rows(self, table: str, limit: int) -> list[Row]:
        """Walk a table over many rounds, and then begin again."""
        cursor = self._store.get(_TABLE, table)
        rows = self._store.scan(table, cursor.value.decode() if cursor else None, limit)
        if cursor or len(rows) == limit:
            self._store.write([Write(_TABLE, table, rows[-1].key.encode() if len(rows) == limit else None)])
        return rows

    def _repair_some(self) -> None:
        for row in self._next_rows(OPEN, SESSIONS_A_ROUND):
            with suppress(Unreadable):  # a later release wrote it, and will look after it
                listing, entered = codec.unpack(row.value, tuple[Listing, int])
                if now() - entered > SETTLED:
                    self._service.catalog.repair(listing, entered)

    def _archive_expired(self, game: str) -> None:
        began_by = now() - self._service.limits.session_lifetime * SECOND
        rows = chain.from_iterable(self._store.pages(sessions_table(game), size=50))
        old = takewhile(lambda summary: summary.started <= began_by, (codec.unpack(row.value, Summary) for row in rows))
        # The listed copy may lag behind a session that lives on.
        gone = (s for s in old if s.expires <= now() and not self._service.catalog.is_alive(s))
        expired = sorted(islice(gone, 5 * SESSIONS_A_ROUND), key=lambda summary: summary.build or "")
        for _, summaries in groupby(expired, key=lambda summary: summary.build):
            self._service.rollups.archive(list(summaries), read_triages(self._store, game))

    def _discard_if_unpinned(self, key: str, retired: Retired) -> None:
        if retired.check_after > now():
            return
        pins = (
            summary.expires
            for summary in self._service.catalog.newest_first(retired.game)
            if (summary.baseline, summary.baseline_version) == (retired.name, retired.version)
        )
        if (pinned_until := max(pins, default=0)) > now():
            self._store.write(
                [Write(RETIRED, key, codec.pack(msgspec.structs.replace(retired, check_after=pinned_until)))]
            )
        else:
            self._service.baselines.discard(retired)
            self._store.write([Write(RETIRED, key, None)])
