"""The way of a frame through a window detector: changes, charts, the half-of-the-charts rule, findings."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from glitchwatch_detectors.compiled import kernel
from glitchwatch_detectors.contract import ALARM, LARGEST, Finding, Floats, Frame, Judgement, State
from glitchwatch_detectors.tempering import tempered
from glitchwatch_detectors.windows.charts import Charts, hop, unfitted
from glitchwatch_detectors.windows.findings import explain
from glitchwatch_detectors.windows.history import History

if TYPE_CHECKING:
    from glitchwatch_detectors.windows.detector import WindowDetector

_DROPPED_BITS = 29  # of a double's 52, which leaves the precision of a float32


def new_state(detector: WindowDetector) -> State:
    capacity = detector.window + hop(detector.window, detector.values["refit"])
    return History.new_state(capacity) | unfitted(0) | no_running_sum()


def no_running_sum() -> State:
    return {"sum": np.zeros(0), "period": np.full(1, np.nan)}


def observe(detector: WindowDetector, state: State, frame: Frame) -> Judgement:
    changes = _summed(state, frame, detector.values["period"]) if detector.scope == "sum" else frame.changes
    points, history = _rounded(changes), History(state)
    scores = np.empty(len(points))
    findings: dict[int, list[Finding]] = {}

    # Cut where a variable first changes, so that charts appear at the same event however the events are batched.
    unseen = np.count_nonzero(points, axis=0)
    unseen[history.columns] = 0
    newcomers = np.flatnonzero(unseen)
    arrivals = (points[:, newcomers] != 0).argmax(axis=0) if len(newcomers) else newcomers
    for start, stop in pairwise(sorted({0, *arrivals.tolist(), len(points)})):
        if start in arrivals:
            history.add_variables(newcomers[arrivals == start])
            state.update(unfitted(0))
        columns = history.columns
        part = points[start:stop].take(columns, axis=1)
        by_variable = Charts(detector, state).score(part)
        moved = (part != 0) & (frame.changes[start:stop].take(columns, axis=1) != 0)
        by_variable[~moved] = np.nan
        scores[start:stop] = np.fmax.reduce(by_variable, axis=1, initial=np.nan)
        warm = history.events + np.cumsum(part.any(axis=1)) >= min(detector.values["warm_up"], detector.window)
        scores[start:stop][warm & ~moved.any(axis=1)] = 0.0

        if (scores[start:stop] >= ALARM).any():
            names = [frame.variables[column] for column in columns]
            exact = changes[start:stop].take(columns, axis=1)
            found = explain(detector, history, names, part, exact, by_variable)
            findings.update((start + row, reasons) for row, reasons in found.items())
        history.push(part)
    return Judgement(tempered(scores), findings)


def _rounded(changes: Floats) -> Floats:
    """Differences of decimals that should be equal differ in their last bits, and would count as distinct points."""
    bits = np.ascontiguousarray(changes).view(np.int64)
    return ((bits + (1 << _DROPPED_BITS - 1)) & -(1 << _DROPPED_BITS)).view(np.float64)


def _summed(state: State, frame: Frame, period: float) -> Floats:
    """For each event that changes something, the changes of all entities so far in its period of ticks."""
    sums = frame.changes.copy()
    state["sum"] = np.pad(state["sum"], (0, sums.shape[1] - len(state["sum"])))
    _accumulate(sums, np.floor(frame.ticks / period), state["sum"], state["period"])
    return sums


@kernel
def _accumulate(changes: Floats, periods: Floats, running: Floats, current: Floats) -> None:
    for row in range(len(changes)):
        continued, moved = periods[row] == current[0], False
        current[0] = periods[row]
        for column in range(len(running)):
            total = changes[row, column] + (running[column] if continued else 0.0)
            running[column] = min(max(total, -LARGEST), LARGEST)
            moved |= changes[row, column] != 0
        for column in range(len(running)):
            changes[row, column] = running[column] if moved else 0.0
