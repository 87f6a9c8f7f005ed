"""Events as the service takes them, and what it says of the anomalous ones."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral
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
    for field in ("values", "changes"):
        if field in event:
            event[field] = {str(name): value for name, value in event[field].items()}
    return event


def make_strict(event: Json) -> None:
    """Rewrite the event's numbers and context as strict JSON. Raises for an event that cannot be sent."""
    if "error" in event:
        raise event["error"]
    for variables in (event.get("values", {}), event.get("changes", {})):
        for name, value in variables.items():
            variables[name] = _strict_number(name, value)
    if "tick" in event:
        event["tick"] = _strict_number("tick", event["tick"])
    if "context" in event:
        event["context"] = thaw(event["context"])


# Between them, these two copy free-form data, and turn NaN and all else that JSON lacks into strings.
freeze = json.JSONEncoder(default=str).encode
thaw = json.JSONDecoder(parse_constant=str).decode


def _strict_number(name: str, value: Any) -> int | float | str:
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**64 else float(value)  # a runaway number is too telling to drop
    if isinstance(value, float):
        return value if math.isfinite(value) else json.dumps(value)
    if isinstance(value, str) and value in ("NaN", "Infinity", "-Infinity"):
        return value
    if not hasattr(value, "__float__") or getattr(value, "ndim", 0) > 0:
        raise TypeError(f"{name} must be a number or a boolean, not {type(value).__name__}")
    return _strict_number(name, int(value) if isinstance(value, Integral) else float(value))  # numpy, Decimal
