"""Events as the service takes them, and what it says of the anomalous ones."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self, SupportsFloat

from .connection import Json

Variables = Mapping[str, SupportsFloat]


@dataclass(frozen=True)
class Finding:
    """`observed` is the change seen, `expected` the range of ordinary ones."""

    variable: str
    kind: str
    detector: str
    observed: int | float | str
    expected: list[int | float] | None
    message: str


@dataclass(frozen=True)
class Anomaly:
    """An anomalous event as it was sent, and its findings, the likeliest culprit first."""

    event: Json
    seq: int
    score: float
    findings: list[Finding]

    @classmethod
    def from_verdict(cls, event: Json, verdict: Json) -> Self:
        findings = [Finding(*(found[field.name] for field in fields(Finding))) for found in verdict["findings"]]
        return cls(event, verdict["seq"], verdict["score"], findings)

    def __str__(self) -> str:
        place = "".join(f", {field} {self.event[field]}" for field in ("tick", "entity") if field in self.event)
        return f"event {self.seq}{place}: {self.findings[0].message}"


def name_event(tracked: Json) -> Json:
    """Leave out the fields that were not given, and turn ids and enums into names."""
    event = {field: value for field, value in tracked.items() if value is not None}
    for field in ("entity", "type", "cause"):
        if field in event:
            event[field] = str(event[field])
    return event


def make_strict(event: Json) -> None:
    """Rewrite the event's numbers and context as strict JSON. Raises TypeError for what is not a number."""
    for field in ("values", "changes"):
        if field in event:
            event[field] = {str(name): _strict_number(name, value) for name, value in event[field].items()}
    if "tick" in event:
        event["tick"] = _strict_number("tick", event["tick"])
    if "context" in event:
        event["context"] = strict_json(event["context"])


def strict_json(value: object) -> Any:
    """A copy in which NaN and anything else that JSON lacks has become a string."""
    return json.loads(json.dumps(value, default=str), parse_constant=str)


def _strict_number(name: object, value: Any) -> int | float | str:
    if isinstance(value, int) or (isinstance(value, str) and value in ("NaN", "Infinity", "-Infinity")):
        return value
    if not isinstance(value, float):  # numpy's scalars, Decimal, Fraction
        if hasattr(value, "__index__") and not hasattr(value, "__len__"):
            return int(value)
        if not hasattr(value, "__float__"):
            raise TypeError(f"{name} must be a number or a boolean, not {type(value).__name__}")
        value = float(value)
    return value if math.isfinite(value) else json.dumps(value)
