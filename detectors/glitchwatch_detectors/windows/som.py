"""The self-organising map."""

import numpy as np

from glitchwatch_detectors.compiled import kernel, step
from glitchwatch_detectors.contract import Floats, Integers, Parameter
from glitchwatch_detectors.windows.detector import Model, WindowDetector, online_parameters
from glitchwatch_detectors.windows.distances import closest
from glitchwatch_detectors.windows.hull import convex_hull, distances_outside
from glitchwatch_detectors.windows.neighbours import nearest
from glitchwatch_detectors.windows.window import Window


class SOM(WindowDetector):
    """The distance from a point to the convex hull of a map's nodes, 0 inside it (Beuneker, section 5.1.4).

    The map is Kohonen's, trained in batches. In more than two dimensions the distance is to the nearest node.
    """

    name = "som"
    parameters = (
        Parameter("side", 6, "The map has side x side nodes", 2, 40),
        Parameter("epochs", 6, "Passes of training", 1, 100),
        Parameter(
            "radius", 1.5, "How many nodes away a row still pulls in the last pass; less is a wider map", 0.1, 40
        ),
        *online_parameters(),
    )

    def fit(self, window: Window) -> Model:
        side = self.values["side"]
        start = window.points[window.point_of_row[np.arange(side * side) * window.size // (side * side)]]
        axes = np.ascontiguousarray(start.T)
        train(axes, window.points, window.weights, side, self.values["epochs"], self.values["radius"])
        nodes = np.ascontiguousarray(axes.T)
        if len(axes) > 2:
            return nodes
        planar = _planar(nodes)
        return convex_hull(planar[np.lexsort((planar[:, 1], planar[:, 0]))])

    def score(self, window: Window, model: Model, points: Floats) -> Floats:
        if points.shape[1] > 2:
            return nearest(model, points)[1]
        return distances_outside(model, _planar(points))

    def chart_cost(self, size: int, width: int) -> tuple[float, float]:
        side = self.values["side"]
        matching = side * side * (0.001 + 0.0003 * width)
        return 40 + (self.values["epochs"] + 1) * (size * matching + 0.003 * side**3 * width), 0.1 + matching


def _planar(points: Floats) -> Floats:
    return points if points.shape[1] == 2 else np.hstack([points, np.zeros_like(points)])


@step
def _spread(source: Floats, pull: Floats, target: Floats) -> None:
    """Blur each grid along its rows, and transpose it. Twice makes a Gaussian blur in both directions."""
    side = len(pull)
    for grid in range(len(source)):
        for row in range(side):
            for column in range(side):
                total = 0.0
                for other in range(side):
                    total += pull[abs(column - other)] * source[grid, row * side + other]
                target[grid, column * side + row] = total


@kernel
def train(axes: Floats, points: Floats, weights: Integers, side: int, epochs: int, last_radius: float) -> None:
    """Move each node to the mean of the rows, each weighted by how near on the map its best matching node is."""
    width, nodes = axes.shape
    sums, halfway = np.empty((width + 1, nodes)), np.empty((width + 1, nodes))
    mass = width  # the last row of `sums`
    squares, pull = np.empty(nodes), np.empty(side)
    first_radius = max(side / 2, last_radius)
    for epoch in range(1, epochs + 1):
        radius = first_radius * (last_radius / first_radius) ** (epoch / epochs)
        for offset in range(side):
            pull[offset] = np.exp(-0.5 * (offset / radius) ** 2)
        for axis in range(width + 1):
            for node in range(nodes):
                sums[axis, node] = 0.0
        for point in range(len(points)):
            node = closest(axes, points, point, squares)
            sums[mass, node] += weights[point]
            for axis in range(width):
                # Relative to a row, so that a coordinate on which all rows agree comes out exact.
                sums[axis, node] += weights[point] * (points[point, axis] - points[0, axis])
        _spread(sums, pull, halfway)
        _spread(halfway, pull, sums)
        for node in range(nodes):
            if sums[mass, node] > 0:
                for axis in range(width):
                    axes[axis, node] = points[0, axis] + sums[axis, node] / sums[mass, node]
