"""Puts into words why a window detector raised an alarm."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glitchwatch_detectors.contract import ALARM, Finding, Floats
from glitchwatch_detectors.windows.history import History

if TYPE_CHECKING:
    from glitchwatch_detectors.windows.detector import WindowDetector

MOST_FINDINGS = 3
_TAIL = 20  # the expected range leaves out one change in this many at each end


class _Suspect(NamedTuple):
    outside: float
    """How far the change lies outside the expected range, relative to the size of the changes in it."""
    score: float
    name: str
    observed: float
    expected: tuple[float, float] | None
    compared: int


def explain(
    detector: WindowDetector, history: History, names: Sequence[str], points: Floats, exact: Floats, scores: Floats
) -> dict[int, list[Finding]]:
    """Findings for each row in which a variable scores ALARM or more. `history` does not hold `points` yet."""
    suspects: dict[int, list[_Suspect]] = defaultdict(list)
    alarms = scores >= ALARM
    for variable in np.flatnonzero(alarms.any(axis=0)).tolist():
        series, rows = history.points(np.array([variable], np.int64), detector.window, points)
        changes, alarmed = series.ravel(), np.flatnonzero(alarms[:, variable])
        places = np.searchsorted(rows, alarmed) + len(series) - len(rows)
        for row, place in zip(alarmed.tolist(), places.tolist(), strict=True):
            before = changes[max(0, place - detector.window) : place].copy()
            expected = _usual_range(before)
            outside = _outside(changes.item(place), expected)
            score, observed = scores.item(row, variable), exact.item(row, variable)
            suspects[row].append(_Suspect(outside, score, names[variable], observed, expected, len(before)))

    verb = "changed in sum" if detector.scope == "sum" else "changed"
    findings = {}
    for row, found in suspects.items():
        ranked = sorted(found, key=lambda suspect: (-suspect.outside, -suspect.score))[:MOST_FINDINGS]
        findings[row] = [_finding(suspect, ranked, verb) for suspect in ranked]
    return findings


def _usual_range(changes: Floats) -> tuple[float, float] | None:
    if not len(changes):
        return None
    changes.sort()
    tail = len(changes) // _TAIL
    # Seven digits are all that the history keeps.
    return float(f"{changes.item(tail):.7g}"), float(f"{changes.item(-1 - tail):.7g}")


def _outside(change: float, expected: tuple[float, float] | None) -> float:
    if expected is None:
        return 1.0
    low, high = expected
    change = float(f"{change:.7g}")
    return max(low - change, change - high, 0.0) / max(abs(low), abs(high))


def _finding(suspect: _Suspect, ranked: Sequence[_Suspect], verb: str) -> Finding:
    message = f"{suspect.name} {verb} by {suspect.observed:+.7g}"
    if suspect.expected is None:
        return Finding(suspect.name, "outlier", suspect.observed, None, f"{message}; it had never changed before")
    low, high = suspect.expected
    usual = f"most of its last {suspect.compared} changes were from {low:+.7g} to {high:+.7g}"
    if suspect.outside:
        return Finding(suspect.name, "outlier", suspect.observed, suspect.expected, f"{message}; {usual}")
    related = tuple(other.name for other in ranked if other is not suspect)
    message = f"{message}, which is rare in combination with the other variables; {usual}"
    return Finding(suspect.name, "rare_combination", suspect.observed, suspect.expected, message, related)
