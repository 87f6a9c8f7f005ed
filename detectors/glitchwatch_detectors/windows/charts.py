"""Beuneker's charts: a window and a model for each pair of variables, or for all variables together."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from glitchwatch_detectors.compiled import kernel
from glitchwatch_detectors.contract import LARGEST, Floats, Integers, State
from glitchwatch_detectors.windows.history import History
from glitchwatch_detectors.windows.window import Window, distinct

if TYPE_CHECKING:
    from glitchwatch_detectors.windows.detector import WindowDetector

Model = NDArray[Any]
NO_MODEL: Model = np.zeros(0)

FIT = np.dtype([("size", "i4"), ("age", "i4"), ("centre", "f8"), ("unit", "f8"), ("length", "i4")])
"""A chart's last fit: its window's size (0 if none), the points since, its calibration, and its model's length."""

_ROUNDING = 1e-9  # scores closer than this share differ only by rounding


def hop(size: int, refit: float) -> int:
    """How many points a model that was fitted on `size` points judges."""
    return max(1, int(refit * size))


@lru_cache(maxsize=64)
def layout(width: int, paired: bool) -> Integers:
    """A row for each chart, naming its variables."""
    if paired and width > 2:
        return np.ascontiguousarray(np.column_stack(np.triu_indices(width, 1)), np.int64)
    return np.arange(width, dtype=np.int64).reshape(min(width, 1), width)


def one_each(scores: Floats, points: Floats) -> Floats:
    """Check an algorithm's answer, which may be a plug-in's, before a kernel reads it without bounds checks."""
    scores = np.ascontiguousarray(scores, np.float64)
    if scores.shape != (len(points),):
        raise ValueError(f"{len(points)} points need one score each, but the scores have the shape {scores.shape}")
    return scores


def unfitted(charts: int) -> State:
    return {"fits": np.zeros(charts, FIT), "models": NO_MODEL.copy()}


class Charts:
    """Scores changes on every chart that they touch, and keeps the charts' models in the state."""

    def __init__(self, detector: WindowDetector, state: State):
        self._detector, self._state, self._history = detector, state, History(state)
        self._layout = layout(len(self._history.columns), detector.values["charts"] == "pairs")
        if len(state["fits"]) != len(self._layout):
            state.update(unfitted(len(self._layout)))
        self._ends = np.cumsum(state["fits"]["length"]).tolist()
        self._refitted: dict[int, Model] = {}

    def score(self, changes: Floats) -> Floats:
        """For each row and variable, the mean score of that variable's charts; NaN where none could judge."""
        values = self._detector.values
        totals, counts = np.zeros(changes.shape), np.zeros(changes.shape)
        for chart in np.flatnonzero(np.count_nonzero(changes, axis=0)[self._layout].any(axis=1)).tolist():
            rows, excess = self._excess(chart, changes)
            _add_sigmoid(excess, values["slope"], values["midpoint"], rows, self._layout[chart], totals, counts)
        if self._refitted:
            models = [self._model(chart) for chart in range(len(self._layout))]
            self._state["models"] = np.concatenate([model for model in models if len(model)] or [NO_MODEL])
        return totals / np.where(counts, counts, np.nan)

    def _model(self, chart: int) -> Model:
        if chart in self._refitted:
            return self._refitted[chart]
        return self._state["models"][self._ends[chart - 1] if chart else 0 : self._ends[chart]]

    def _excess(self, chart: int, changes: Floats) -> tuple[Integers, Floats]:
        """The rows that one chart judges, and their calibrated scores."""
        detector, values = self._detector, self._detector.values
        size, age, centre, unit, _ = self._state["fits"][chart].item()
        model = self._model(chart)
        points, rows = self._history.points(self._layout[chart], size + age if size else detector.window, changes)
        known = len(points) - len(rows)
        first = at = max(known, min(values["warm_up"], detector.window))
        excess = np.empty(max(0, len(points) - first))

        while at < len(points):
            due = not size or age >= hop(size, values["refit"])
            if due:
                size, age = min(at, detector.window), 0
            stop = min(len(points), at + hop(size, values["refit"]) - age)
            stretch = points[at - age - size : stop]
            if values["scale"] == "robust":
                stretch = _scaled(stretch, size)
            window = Window(stretch[:size])
            if due:
                model = self._refitted[chart] = detector.fit(window)
                centre, unit = detector.calibrate(window, model)
            queries, _, query_of_row = distinct(stretch[size + age :])
            scores = one_each(detector.score(window, model, queries), queries)
            _calibrated(scores, query_of_row, centre, unit, excess[at - first :])
            at, age = stop, age + stop - at

        self._state["fits"][chart] = size, age, centre, unit, len(model)
        return rows[first - known :], excess


def _scaled(points: Floats, size: int) -> Floats:
    """Divide each axis by the median size of its changes among the first `size` points. Zeros are no changes."""
    sizes = np.sort(np.abs(points[:size]), axis=0)
    still = size - np.count_nonzero(sizes, axis=0)
    medians = sizes[(still + size - 1) // 2, np.arange(len(still))]
    medians[still == size] = 1.0
    limits = LARGEST * medians
    scaled: Floats = np.minimum(np.maximum(points, -limits), limits) / medians
    return scaled


@kernel
def moments(scores: Floats, weights: Integers) -> tuple[float, float]:
    """The weighted mean and standard deviation."""
    total = mean = squares = 0.0
    for point in range(len(weights)):
        total += weights[point]
        mean += weights[point] * min(scores[point], LARGEST)
    mean /= total
    for point in range(len(weights)):
        squares += weights[point] * (min(scores[point], LARGEST) - mean) ** 2
    return mean, np.sqrt(squares / total)


@kernel
def _calibrated(scores: Floats, query_of_row: Integers, centre: float, unit: float, excess: Floats) -> None:
    unit = max(unit, _ROUNDING * abs(centre), 1 / LARGEST)
    for row in range(len(query_of_row)):
        excess[row] = (scores[query_of_row[row]] - centre) / unit


@kernel
def _add_sigmoid(
    excess: Floats, slope: float, midpoint: float, rows: Integers, variables: Integers, totals: Floats, counts: Floats
) -> None:
    for point in range(len(rows)):
        score = 1 / (1 + np.exp(-slope * (excess[point] - midpoint)))
        for axis in range(len(variables)):
            totals[rows[point], variables[axis]] += score
            counts[rows[point], variables[axis]] += 1
