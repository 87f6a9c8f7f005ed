"""What is known of a session without reading its history, and where the catalog lists it."""

from functools import lru_cache
from typing import Any, Literal
from urllib.parse import quote

from msgspec import Struct

from glitchwatch.scoring import codec
from glitchwatch.scoring.clock import SECOND, now
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.parts import Parts
from glitchwatch.scoring.totals import Totals

Ending = Literal["completed", "crashed"]
SessionState = Literal["open", "closed", "abandoned"]

SUMMARY_PART = "summary"
WORST_PREFIX = "worst:"


@lru_cache(maxsize=1024)  # a batch asks for the same few many times
def path(*names: str) -> str:
    """One key made of several names, which cannot be confused whatever they hold."""
    return "/".join(quote(name, safe="") for name in names)


def state_of(unclosed_since: int | None, limits: Limits) -> SessionState:
    """The state of a session whose last batch came at this time; None if it is closed."""
    if unclosed_since is None:
        return "closed"
    return "abandoned" if now() - unclosed_since > limits.abandon_after * SECOND else "open"


class Listing(Struct):
    """Enough to find a session and its rows in the catalog. A name can be used again, but not at one time."""

    game: str
    session: str
    build: str | None
    started: int

    @property
    def address(self) -> str:
        return path(self.game, self.session)

    @property
    def key(self) -> str:
        """Its row in the game's and the build's tables, which sort by age."""
        return f"{self.started:016}/{self.session}"

    def listing(self) -> "Listing":
        return Listing(self.game, self.session, self.build, self.started)


class Summary(Listing):
    profile: str
    profile_version: int
    baseline: str | None
    baseline_version: int | None
    meta: dict[str, Any]
    totals: Totals
    updated: int = 0
    """When its last batch came."""
    expires: int = 0
    version: int = 0
    """Rises with each commit. It follows the clock, so that it also rises after a failover."""
    outcome: Ending | None = None

    def state(self, limits: Limits) -> SessionState:
        return state_of(None if self.outcome else self.updated, limits)


def summary_in(parts: Parts) -> Summary | None:
    stored = parts.get(SUMMARY_PART)
    return codec.unpack(stored, Summary) if stored else None
