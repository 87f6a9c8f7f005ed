"""What people have decided about incidents. It changes verdicts when they are read, and nothing else."""

from collections.abc import Iterable, Mapping
from typing import Literal, get_args

from msgspec import Struct

from glitchwatch.scoring import codec
from glitchwatch.scoring.summary import path
from glitchwatch.store.interface import Store, Write

Status = Literal["open", "confirmed", "expected", "resolved"]
STATUSES: tuple[Status, ...] = get_args(Status)


class Triage(Struct, frozen=True):
    status: Status = "open"
    note: str = ""
    range: tuple[float, float] | None = None
    """The sizes that are expected."""
    at: int = 0
    latest_build_started: int = 0
    """When the newest build that showed the incident had started, as of this triage."""

    def excuses(self, low: float, high: float) -> bool:
        return self.range is not None and self.range[0] <= low and high <= self.range[1]


UNTRIAGED = Triage()
Triages = Mapping[str, Triage]


def _table(game: str) -> str:
    return path("triage", game)


def read_triages(store: Store, game: str, incidents: Iterable[str] | None = None) -> Triages:
    """Of these incidents, or of all."""
    rows = store.rows(_table(game)) if incidents is None else store.get_many(_table(game), list(incidents))
    return {row.key: codec.unpack(row.value, Triage) for row in rows}


def save_triage(store: Store, game: str, incident: str, triage: Triage) -> None:
    store.write([Write(_table(game), incident, codec.pack(triage))])
