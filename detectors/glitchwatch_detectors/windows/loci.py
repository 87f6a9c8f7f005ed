"""The local correlation integral."""

import numpy as np

from glitchwatch_detectors.compiled import kernel, step
from glitchwatch_detectors.contract import Floats, Integers, Parameter
from glitchwatch_detectors.windows.detector import Model, WindowDetector, online_parameters
from glitchwatch_detectors.windows.distances import squared_distances
from glitchwatch_detectors.windows.window import Window

FEWEST_SAMPLED = 20
"""A neighbourhood of fewer rows says too little about what is usual there; the number is the paper's."""

_SIGMAS = 3.0
_LEAST_DEVIATION = 1.0  # counts are whole numbers, so where all agree they still cannot be told apart more finely


class MDEFDetector(WindowDetector):
    """Scores are MDEF / sigma_MDEF, whose threshold needs no calibration (Beuneker, equation 12)."""

    def calibrate(self, window: Window, model: Model) -> tuple[float, float]:
        return _SIGMAS, 1.0


class LOCI(MDEFDetector):
    """How many standard deviations a point's count of rows within r/2 lies below that of the rows within r of it.

    The score is the largest over the radii r (Papadimitriou, Kitagawa, Gibbons and Faloutsos, 2003). They halve
    from twice the diagonal of the window's box, and for a point far outside the first grows to reach every row.
    """

    name = "loci"
    parameters = (Parameter("radii", 10, "How many radii are tried, each half the last", 2, 64), *online_parameters())
    most_rows_fitted = 8192

    def fit(self, window: Window) -> Model:
        counts = _count_within(_axes(window), window.weights, window.points, self.values["radii"])
        return counts.astype(np.uint16 if window.size < 1 << 16 else np.uint32)

    def score(self, window: Window, model: Model, points: Floats) -> Floats:
        return _deviations(_axes(window), window.weights, model, points, 1)

    def score_members(self, window: Window, model: Model) -> Floats:
        return _deviations(_axes(window), window.weights, model, window.points, 0)

    def chart_cost(self, size: int, width: int) -> tuple[float, float]:
        distances = size * (0.0002 * width + 0.0001 * self.values["radii"])
        return 30 + size * distances, 4 * distances


def _axes(window: Window) -> Floats:
    return np.ascontiguousarray(window.points.T)


@step
def shortfall(own: float, sampled: float, total: float, squares: float) -> float:
    """MDEF / sigma_MDEF, from a point's own count and the number, sum and sum of squares of its sample's counts."""
    mean = total / sampled
    return (mean - own) / max(np.sqrt(max(squares / sampled - mean * mean, 0.0)), _LEAST_DEVIATION)


@step
def _squared_diagonal(axes: Floats) -> float:
    total = 0.0
    for axis in range(len(axes)):
        low = high = axes[axis, 0]
        for point in range(axes.shape[1]):
            low, high = min(low, axes[axis, point]), max(high, axes[axis, point])
        total += (high - low) ** 2
    return total


@kernel
def _count_within(axes: Floats, weights: Integers, points: Floats, radii: int) -> Integers:
    """For each radius and point, the rows within half of that radius. Points come first in the result."""
    counts, squares = np.empty((len(points), radii), np.int64), np.empty(len(points))
    diagonal = _squared_diagonal(axes)
    for query in range(len(points)):
        squared_distances(axes, points, query, squares)
        counting = diagonal
        for level in range(radii):
            count = 0
            for point in range(len(squares)):
                weight = weights[point]
                count += weight if squares[point] <= counting else 0
            counts[query, level] = count
            counting /= 4
    return counts


@kernel
def _deviations(axes: Floats, weights: Integers, model: Model, queries: Floats, added: int) -> Floats:
    """`added` is 1 where the query is a new point, which then joins the window, and 0 where it is one of its rows."""
    size, radii = model.shape
    scores, squares = np.empty(len(queries)), np.empty(size)
    counts = np.empty((radii, size), np.int64)
    rows = added
    for point in range(size):
        rows += weights[point]
        for level in range(radii):
            counts[level, point] = model[point, level]
    diagonal = _squared_diagonal(axes)

    for query in range(len(queries)):
        squared_distances(axes, queries, query, squares)
        counting = diagonal
        for point in range(size):
            counting = max(counting, squares[point] / 4)
        scores[query] = 0.0
        for level in range(radii):
            own, sampled, total, squared = added, added, 0, 0
            for point in range(size):
                weight, close = weights[point], squares[point] <= counting
                count = counts[level, point] + (added if close else 0)
                own += weight if close else 0
                weight = weight if squares[point] <= 4 * counting else 0
                sampled += weight
                total += weight * count
                squared += weight * count * count
            if sampled < min(FEWEST_SAMPLED, rows):
                break
            deviation = shortfall(own, sampled, total + added * own, squared + added * own * own)
            scores[query] = max(scores[query], deviation)
            counting = diagonal / 4.0 ** (level + 1)
    return scores
