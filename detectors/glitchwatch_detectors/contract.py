"""What the service asks of a detector."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Value = bool | int | float | str
Scope = Literal["population", "entity", "sum"]

State = dict[str, NDArray[Any]]
"""All that a detector has learned: C-contiguous numeric or packed record arrays, stored byte for byte."""

ALARM = 0.5
"""A score from here up is an anomaly."""

STRONG = 0.9
"""A score from here up is one that honest play hardly ever earns; a few alike fail a session."""

LARGEST = 1e100
"""Changes, levels and ticks are clipped to this size, so that their squares and sums stay finite."""


class ParameterError(ValueError):
    """A detector's name, or a parameter's name or value, is wrong."""


@dataclass(frozen=True)
class Parameter:
    """One setting of a detector. The type of its default is the type that it takes."""

    name: str
    default: Value
    description: str
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()

    def checked(self, value: object) -> Any:
        wanted = type(self.default)
        if wanted is int and type(value) is float and value.is_integer():
            value = int(value)
        if type(value) not in ((int, float) if wanted is float else (wanted,)):
            raise ParameterError(f"{self.name} must be of type {wanted.__name__}, not {value!r}")
        if self.choices and value not in self.choices:
            raise ParameterError(f"{self.name} must be one of {', '.join(self.choices)}, not {value!r}")
        if isinstance(value, int | float):
            low = -LARGEST if self.minimum is None else self.minimum
            high = LARGEST if self.maximum is None else self.maximum
            if not low <= value <= high:
                raise ParameterError(f"{self.name} must be from {low:g} to {high:g}, not {value!r}")
            return wanted(value)
        return value


@dataclass(frozen=True)
class Frame:
    """Consecutive events of one type: a row an event, a column a variable. Detectors only read it.

    Rows that change nothing are here too, since their levels and ticks matter, but must not be learned.
    """

    variables: Sequence[str]
    """The columns' names, for messages. Later frames may add columns at the end."""
    changes: Floats
    """Always finite; 0 where the variable did not move, was not sent or is `unknown`."""
    levels: Floats
    """Each variable's value after the event; NaN until the entity has sent a reading of it."""
    unknown: Flags
    """Where the change cannot be known: a first reading, a resync, or a value that is not finite."""
    ticks: Floats
    """Game time. It may stand still or run backwards."""
    causes: Integers
    """A stable 32-bit hash of each event's cause; 0 for none."""
    entities: Integers
    """Each event's row in `memory`. Valid for this frame alone: never keep it in the state."""
    trusted: bool = False
    """Whether a baseline is being learned, from sessions that someone has chosen as good."""


@dataclass(frozen=True)
class Finding:
    """Why an event is anomalous."""

    variable: str
    kind: str
    observed: float
    """The change that was seen."""
    expected: tuple[float, float] | None
    """The range of changes that would have been ordinary."""
    message: str
    related: tuple[str, ...] = ()
    """The other variables of the relation that was broken, strongest first."""


@dataclass(frozen=True)
class Judgement:
    scores: Floats
    """One for each row, in [0, 1], higher being worse; NaN while there is too little history to judge."""
    findings: Mapping[int, Sequence[Finding]] = field(default_factory=dict)
    """For each row that scores ALARM or more, the likeliest culprit first."""


class Detector(ABC):
    """A configured algorithm. It holds nothing that it learns, so one instance serves all sessions and threads.

    The same rows must give the same scores and findings however they are cut into frames.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1
    """Raise it when the state or memory changes its layout or meaning; stored models are then rebuilt."""
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    scopes: ClassVar[tuple[Scope, ...]] = ("population", "entity")
    """For the scope `entity` the service keeps one state an entity, so every detector can serve it."""

    def __init__(self, values: Mapping[str, object] | None = None, window: int = 256, scope: Scope = "population"):
        known = {parameter.name: parameter for parameter in self.parameters}
        self.values: dict[str, Any] = {name: parameter.default for name, parameter in known.items()}
        for name, value in (values or {}).items():
            if name not in known:
                raise ParameterError(f"{self.name} has no parameter {name!r}; it has: {', '.join(known) or 'none'}")
            self.values[name] = known[name].checked(value)
        if scope not in self.scopes:
            raise ParameterError(f"{self.name} works in the scopes {', '.join(self.scopes)}, not in {scope}")
        self.window = window
        self.scope = scope

    @property
    def memory_slots(self) -> int:
        """How many numbers the service keeps for this detector for each entity and variable."""
        return 0

    def cost(self, width: int) -> float:
        """Roughly the microseconds that an event takes at worst with `width` variables."""
        return float(width)

    @abstractmethod
    def new_state(self, width: int) -> State:
        """The state before any event, for `width` variables (at least one)."""

    @abstractmethod
    def widen(self, state: State, width: int) -> State:
        """The state after new variables have appeared, which makes `width` in all."""

    @abstractmethod
    def observe(self, state: State, frame: Frame, memory: Floats) -> Judgement:
        """Score each row and then learn it, changing `state` and `memory` in place.

        `memory[entity, variable, slot]` is C-contiguous, and all zeros for a new entity or variable.
        """

    def freeze(self, state: State) -> State:
        """Turn what good sessions taught into a baseline: the state from which other sessions start."""
        return state
