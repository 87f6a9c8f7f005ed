"""The approximate local correlation integral."""

from functools import lru_cache

import numpy as np

from glitchwatch_detectors.compiled import kernel, step
from glitchwatch_detectors.contract import Floats, Integers, Parameter
from glitchwatch_detectors.windows.detector import Model, online_parameters
from glitchwatch_detectors.windows.loci import FEWEST_SAMPLED, MDEFDetector, shortfall
from glitchwatch_detectors.windows.window import Window, distinct

_SMOOTHING = 2  # a point's own cell is counted twice more in its sample, as the paper advises
_ROWS, _TOTAL, _SQUARES = range(3)  # the sums of a sampling cell: of its counting cells' counts to the power 1, 2, 3


class ALOCI(MDEFDetector):
    """LOCI with counts in the cells of shifted grids in place of distances, so that its time is linear.

    Cells halve from level to level, starting at the longest side of the window's box. At each level a point uses
    the grid in whose cell it is most central, and is compared with the cell `zoom` levels up, or the whole window.
    """

    name = "aloci"
    parameters = (
        Parameter("grids", 4, "Shifted grids", 1, 32),
        Parameter("levels", 8, "Cell sizes, each half the last", 2, 32),
        Parameter("zoom", 3, "Levels between the counting cell and the sampling cell", 1, 8),
        *online_parameters(),
    )

    def score(self, window: Window, model: Model, points: Floats) -> Floats:
        return self._deviations(window, np.concatenate([window.points, points]), len(window.points))

    def score_members(self, window: Window, model: Model) -> Floats:
        return self._deviations(window, window.points, 0)

    def _deviations(self, window: Window, points: Floats, first_query: int) -> Floats:
        low = window.points.min(axis=0)
        side = (window.points.max(axis=0) - low).max()
        # Beyond two sides from the box a point is alone in its cell at every level, however far it lies.
        unit = np.sign(points - low) * 2 if side == 0 else np.clip(points - low, -2 * side, 3 * side) / side
        shifts = _shifts(self.values["grids"], points.shape[1])
        return _deviations(unit, window.weights, first_query, shifts, self.values["levels"], self.values["zoom"])

    def chart_cost(self, size: int, width: int) -> tuple[float, float]:
        point = self.values["grids"] * self.values["levels"] * (0.02 + 0.006 * width)
        return 50 + size * point, point


@lru_cache(maxsize=64)
def _shifts(grids: int, width: int) -> Floats:
    return np.random.default_rng(0).random((grids, width))


@step
def _place(points: Floats, shifts: Floats, grid: int, per_side: float, cells: Floats) -> None:
    for point in range(len(cells)):
        for axis in range(cells.shape[1]):
            cells[point, axis] = np.floor((points[point, axis] + shifts[grid, axis]) * per_side)


@step
def _off_centre(points: Floats, point: int, shifts: Floats, grid: int, per_side: float) -> float:
    farthest = 0.0
    for axis in range(points.shape[1]):
        position = (points[point, axis] + shifts[grid, axis]) * per_side
        farthest = max(farthest, abs(position - np.floor(position) - 0.5))
    return farthest


@kernel
def _deviations(points: Floats, weights: Integers, first_query: int, shifts: Floats, levels: int, zoom: int) -> Floats:
    """The first `len(weights)` points are the window's. Queries after them are new, and join their cell."""
    queries, added, rows = len(points) - first_query, first_query > 0, 0
    for point in range(len(weights)):
        rows += weights[point]
    scores, at_level, least_off = np.zeros(queries), np.empty(queries), np.empty(queries)
    positions = np.empty(points.shape)

    for level in range(levels):
        for grid in range(len(shifts)):
            _place(points, shifts, grid, 2.0**level, positions)
            cells, _, cell_of = distinct(positions)
            counts = np.zeros(len(cells))
            for point in range(len(weights)):
                counts[cell_of[point]] += weights[point]

            for cell in range(len(cells)):
                for axis in range(cells.shape[1]):
                    cells[cell, axis] = np.floor(cells[cell, axis] / 2.0**zoom) if level >= zoom else 0.0
            samples, _, sample_of = distinct(cells)
            sums = np.zeros((len(samples), 3))
            for cell in range(len(cells)):
                for power in range(3):
                    sums[sample_of[cell], power] += counts[cell] ** (power + 1)

            for query in range(queries):
                off = _off_centre(points, first_query + query, shifts, grid, 2.0**level)
                if grid > 0 and off >= least_off[query]:
                    continue
                cell = cell_of[first_query + query]
                sample, count = sample_of[cell], counts[cell]
                own, times = count + added, 1 + _SMOOTHING
                least_off[query], at_level[query] = off, 0.0
                if sums[sample, _ROWS] >= min(FEWEST_SAMPLED, rows):
                    sampled = sums[sample, _ROWS] - count + times * own
                    total = sums[sample, _TOTAL] - count**2 + times * own**2
                    at_level[query] = shortfall(own, sampled, total, sums[sample, _SQUARES] - count**3 + times * own**3)
        for query in range(queries):
            scores[query] = max(scores[query], at_level[query])
    return scores
