"""What a game sends and what it is answered."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Raw, Struct, UnsetType
from msgspec.structs import asdict, astuple

NotFinite = Literal["NaN", "Infinity", "-Infinity"]
Number = int | float | bool | NotFinite
Name = Annotated[str, Meta(min_length=1)]
Tick = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | float
# Some engines write every number as a float.
Seq = Annotated[int, Meta(ge=0, le=2**53)] | Annotated[float, Meta(ge=0, le=2.0**53, multiple_of=1)]


class Event(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """Readings (`values`) or differences (`changes`) of one entity's variables. A despawn needs neither."""

    tick: Tick | None = None
    entity: Name | None = None
    type: Name | None = None
    cause: Name | None = None
    values: dict[str, Number] | None = None
    changes: dict[str, Number] | None = None
    resync: bool | list[str] = False
    despawn: bool = False
    context: Raw | UnsetType = UNSET


class Batch(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Events of one session, in order. Its first batch fixes `build`, `profile`, `baseline` and `meta`."""

    events: list[Event]
    build: Name | None = None
    profile: Name | None = None
    baseline: Name | None = None
    meta: dict[str, Any] | None = None
    first_seq: Seq | None = None


class Finding(Struct, omit_defaults=True):
    """Why an event is anomalous. `observed` is the change seen, `expected` the range of ordinary ones."""

    variable: str
    kind: str
    detector: str
    observed: int | float | NotFinite
    expected: tuple[int | float, int | float] | None
    message: str
    related: tuple[str, ...] = ()


class Verdict(Struct, omit_defaults=True, gc=False):
    """The answer to one event."""

    seq: int
    score: float
    anomalous: bool
    learning: bool = False
    findings: list[Finding] | None = None


class Answer(Struct):
    verdicts: list[Verdict]


class KeptEvent(Event):
    """An event of a session's history."""

    seq: int = -1

    @classmethod
    def of(cls, event: Event, seq: int) -> "KeptEvent":
        return cls(**asdict(event), seq=seq)

    def as_sent(self) -> Event:
        return Event(*astuple(self)[:-1])


class Anomaly(Event, kw_only=True):
    """An anomalous event with its verdict."""

    seq: int
    score: float
    findings: list[Finding]
    incident: str = ""

    @property
    def variable(self) -> str:
        return self.findings[0].variable

    @property
    def kind(self) -> str:
        return self.findings[0].kind
