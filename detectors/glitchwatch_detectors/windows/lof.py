"""The local outlier factor."""

import numpy as np

from glitchwatch_detectors.compiled import kernel, step
from glitchwatch_detectors.contract import LARGEST, Floats, Integers
from glitchwatch_detectors.windows.detector import Model
from glitchwatch_detectors.windows.knn import NeighbourDetector
from glitchwatch_detectors.windows.neighbours import Neighbours, copies
from glitchwatch_detectors.windows.window import Window

_K_DISTANCE, _DENSITY = 0, 1  # the columns of a model


class LOF(NeighbourDetector):
    """The density of a point's neighbours divided by its own (Breunig, Kriegel, Ng and Sander, 2000).

    A point's density is 1 / mean(max(distance to o, k-distance of o)) over its neighbours o, ties included.
    With k copies or more it would be infinite, so such a point's k-distance is that to the nearest different point.
    """

    name = "lof"

    def fit(self, window: Window) -> Model:
        return _densities(window.neighbours(self._k(window)), window.weights)

    def _judge(self, window: Window, model: Model, neighbours: Neighbours) -> Floats:
        return _factors(neighbours, window.weights, model)

    def chart_cost(self, size: int, width: int) -> tuple[float, float]:
        fitting, scoring = super().chart_cost(size, width)
        return 1.4 * fitting, 1.4 * scoring


@step
def _neighbourhood_means(neighbours: Neighbours, weights: Integers, model: Floats, query: int) -> tuple[float, float]:
    """The mean reach distance from a query to its neighbours, and their mean density."""
    count, reach, density = 0, 0.0, 0.0
    for entry in range(np.uint64(neighbours.starts[query]), np.uint64(neighbours.stops[query])):
        point = np.uint32(neighbours.indices[entry])  # unsigned, which spares the test for a negative index
        weight = copies(neighbours, weights, query, point)
        count += weight
        reach += weight * max(neighbours.distances[entry], model[point, _K_DISTANCE])
        density += weight * model[point, _DENSITY]
    # The reach is 0 only where all points are the same.
    return max(reach / count, 1 / LARGEST), density / count


@kernel
def _densities(neighbours: Neighbours, weights: Integers) -> Floats:
    model = np.empty((len(weights), 2))
    for point in range(len(weights)):
        model[point, _K_DISTANCE], model[point, _DENSITY] = neighbours.extents[point], 0.0
    for point in range(len(weights)):
        model[point, _DENSITY] = 1 / _neighbourhood_means(neighbours, weights, model, point)[0]
    return model


@kernel
def _factors(neighbours: Neighbours, weights: Integers, model: Floats) -> Floats:
    factors = np.empty(len(neighbours.radii))
    for query in range(len(factors)):
        reach, density = _neighbourhood_means(neighbours, weights, model, query)
        factors[query] = reach * density
    return factors
