"""Turns the kernels' reports into findings that a tester can read."""

from collections.abc import Sequence

from glitchwatch_detectors.contract import Finding, Frame
from glitchwatch_detectors.surprise.layout import KINDS, NOBODY, Records


def findings(reports: Records, frame: Frame) -> dict[int, Sequence[Finding]]:
    found: dict[int, list[Finding]] = {}
    for row, variable, kind, _, observed, low, high, _, _, _, others in reports.tolist():
        name = frame.variables[variable]
        related = tuple(frame.variables[other] for other in others if other != NOBODY)
        expected = (low, high) if low <= high else None
        message = f"{name} changed by {observed:g}" + (f"; {low:g} to {high:g} was expected" if expected else "")
        found.setdefault(row, []).append(Finding(name, KINDS[kind], observed, expected, message, related))
    return dict(found)
