"""Detectors that score a point by the distance to its neighbours."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from glitchwatch_detectors.compiled import kernel
from glitchwatch_detectors.contract import Floats, Integers, Parameter, ParameterError, Scope
from glitchwatch_detectors.windows.detector import Model, WindowDetector, online_parameters
from glitchwatch_detectors.windows.neighbours import MOST_PAIRS_SCANNED, Neighbours, copies
from glitchwatch_detectors.windows.window import Window

K = Parameter("k", 10.0, "Neighbours: a count, or below 1 a share of the window", 0.001, 100_000)


MOST_NEIGHBOURS_ONLINE = 1 << 22
"""A fit lists k neighbours for each point of the window, and a worker must afford that: 50 MB here."""


def neighbour_count(k: float, rows: int) -> int:
    return max(1, min(int(k if k >= 1 else k * rows), rows - 1))


class NeighbourDetector(WindowDetector):
    """Scores a point from its k nearest neighbours. A grid over k shares one search."""

    parameters = (K, *online_parameters())

    def __init__(self, values: Mapping[str, object] | None = None, window: int = 256, scope: Scope = "population"):
        super().__init__(values, window, scope)
        if neighbour_count(self.values["k"], window) * window > MOST_NEIGHBOURS_ONLINE:
            most = MOST_NEIGHBOURS_ONLINE // window
            raise ParameterError(f"a window of {window} allows {most} neighbours at most: lower k or the window")

    def _k(self, window: Window) -> int:
        return neighbour_count(self.values["k"], window.size)

    @abstractmethod
    def _judge(self, window: Window, model: Model, neighbours: Neighbours) -> Floats:
        """A score for each query, from its neighbours."""

    def score(self, window: Window, model: Model, points: Floats) -> Floats:
        k, block = self._k(window), max(1, MOST_PAIRS_SCANNED // len(window.points))
        if len(points) <= block:
            return self._judge(window, model, window.neighbours_of(points, k))
        return np.concatenate(
            [self.score(window, model, points[at : at + block]) for at in range(0, len(points), block)]
        )

    def score_members(self, window: Window, model: Model) -> Floats:
        return self._judge(window, model, window.neighbours(self._k(window)))

    def chart_cost(self, size: int, width: int) -> tuple[float, float]:
        query = 0.2 + size * (0.0025 + 0.0002 * width)
        ranked = 0.15 * neighbour_count(self.values["k"], size) if size * size > MOST_PAIRS_SCANNED else 0.0
        return 30 + size * (query + ranked), query

    @classmethod
    def _prepare_grid(cls, window: Window, detectors: Sequence[Self]) -> None:
        if len(detectors) > 1:
            window.ranking(max(detector._k(window) for detector in detectors))


class KNN(NeighbourDetector):
    """The distance to the k-th nearest neighbour (Ramaswamy, Rastogi and Shim, 2000)."""

    name = "knn"

    def _judge(self, window: Window, model: Model, neighbours: Neighbours) -> Floats:
        return neighbours.radii


class WeightedKNN(NeighbourDetector):
    """The sum of the distances to the k nearest neighbours (Angiulli and Pizzuti, 2002)."""

    name = "weighted_knn"

    def _judge(self, window: Window, model: Model, neighbours: Neighbours) -> Floats:
        return _distance_sums(neighbours, window.weights, self._k(window))


@kernel
def _distance_sums(neighbours: Neighbours, weights: Integers, k: int) -> Floats:
    sums = np.empty(len(neighbours.radii))
    for query in range(len(sums)):
        radius, total, closer = neighbours.radii[query], 0.0, 0
        for entry in range(neighbours.starts[query], neighbours.stops[query]):
            if neighbours.distances[entry] < radius:
                count = copies(neighbours, weights, query, neighbours.indices[entry])
                total += count * neighbours.distances[entry]
                closer += count
        sums[query] = total + (k - closer) * radius
    return sums
