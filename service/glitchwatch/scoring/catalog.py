"""Game-wide lists. They hold copies of each session's summary, so writing one twice or late does no harm.

A session is entered among the open ones before its commit, and leaves in the write that lists its end.
So whatever a crash leaves unlisted is found there.
"""

import secrets
from collections.abc import Iterator
from contextlib import suppress

from glitchwatch.scoring import codec, examples
from glitchwatch.scoring.clock import SECOND, now
from glitchwatch.scoring.history import History
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.parts import Overtaken, StoredParts
from glitchwatch.scoring.summary import SUMMARY_PART, Listing, Summary, path, state_of, summary_in
from glitchwatch.store.interface import SCAN_PAGE, Store, Write

GAMES = "games"
OPEN = "open"

COMMIT_GRACE = 120 * SECOND
"""A session that is entered as open but does not exist may still be on its way for this long."""


def sessions_table(game: str) -> str:
    return path("sessions", game)


def members_table(game: str, build: str | None) -> str:
    """The keys of a build's sessions. Sessions without a build count as the build ""."""
    return path("members", game, build or "")


def builds_table(game: str) -> str:
    """For each build, a value that changes whenever one of its sessions does."""
    return path("builds", game)


def touch_build(listing: Listing) -> Write:
    return Write(builds_table(listing.game), listing.build or "", secrets.token_bytes(8))


def open_entry(listing: Listing, is_open: bool) -> Write:
    value = codec.pack([listing.listing(), now()]) if is_open else None
    return Write(OPEN, f"{path(listing.game)}/{listing.key}", value)


def entering(listing: Listing) -> list[Write]:
    """What must be in place before a commit. None of it shows until the session itself is listed, but the game."""
    member = Write(members_table(listing.game, listing.build), listing.key, b"")
    return [open_entry(listing, True), member, Write(GAMES, listing.game, b"")]


def publishing(summary: Summary, packed: bytes) -> list[Write]:
    """List a session as it stands, unless a later commit has done so."""
    listed = Write(sessions_table(summary.game), summary.key, packed, summary.version, required=True)
    return [listed, touch_build(summary), open_entry(summary, summary.outcome is None)]


def unlisting(listing: Listing) -> list[Write]:
    tables = (sessions_table(listing.game), members_table(listing.game, listing.build))
    return [*(Write(table, listing.key, None) for table in tables), open_entry(listing, False)]


class Catalog:
    def __init__(self, store: Store, limits: Limits, history: History) -> None:
        self._store, self._limits, self._history = store, limits, history

    def repair(self, listing: Listing, entered: int = 0) -> None:
        """Make the lists agree with the session. `entered` is when it was last entered as open."""
        parts = StoredParts(self._store, listing.address, [SUMMARY_PART])
        summary = summary_in(parts)
        listed = self._store.get(sessions_table(listing.game), listing.key)
        if summary is None or summary.started != listing.started:
            if listed and codec.unpack(listed.value, Summary).expires <= now():
                self._store.write([open_entry(listing, False)])  # it expired, and its build still counts it
            elif listed:
                self.unlist(listing)
            elif now() - entered > COMMIT_GRACE:
                self._store.write(unlisting(listing))
            return
        if not listed or listed.version != summary.version:
            if listed and listed.version > summary.version and now() - listed.version > COMMIT_GRACE:
                # A failover took back commits that were listed.
                self._store.write([Write(sessions_table(listing.game), listing.key, None)])
            self._store.write(entering(listing))
            with suppress(Overtaken):
                self._store.write(examples.capture(summary, parts, self._history, 0))
                self._store.write(publishing(summary, codec.pack(summary)))
        elif summary.outcome or state_of(max(summary.updated, entered), self._limits) == "abandoned":
            self._store.write([open_entry(listing, False)])

    def is_alive(self, listing: Listing) -> bool:
        summary = summary_in(StoredParts(self._store, listing.address, [SUMMARY_PART]))
        return summary is not None and summary.started == listing.started

    def unlist(self, listing: Listing) -> None:
        self._store.write([*unlisting(listing), touch_build(listing)])

    def newest_first(
        self, game: str, build: str | None = None, after: str | None = None, page: int = SCAN_PAGE
    ) -> Iterator[Summary]:
        """The listed sessions of a game or of one build, with those that have only just expired."""
        table = sessions_table(game)
        for rows in self._store.pages(table if build is None else members_table(game, build), after, page, True):
            for row in rows if build is None else self._store.get_many(table, [row.key for row in rows]):
                yield codec.unpack(row.value, Summary)
