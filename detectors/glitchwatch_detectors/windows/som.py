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
        Parameter("side", 4, "The map has side x side nodes", 2, 40),
        Parameter("epochs", 6, "Passes of training", 1, 100),
        Parameter(
            "radius", 1.0, "How many nodes away a row still pulls in the last pass; less is a wider map", 0.1, 40
        ),
        *online_parameters(),
    )

    def fit(self, window: Window) -> Model:
        side, epochs, radius = self.values["side"], self.values["epochs"], self.values["radius"]
        nodes = _train(window.points, window.weights, window.point_of_row, side, epochs, radius)
        return nodes if nodes.shape[1] > 2 else convex_hull(_planar(nodes))

    def score(self, window: Window, model: Model, points: Floats) -> Floats:
        if points.shape[1] > 2:
            return nearest(model, points)[1]
        return distances_outside(model, _planar(points))

    def chart_cost(self, size: int, width: int) -> tuple[float, float]:
        side = self.values["side"]
        matching = 0.01 + side * side * (0.001 + 0.0003 * width)
        return 40 + (self.values["epochs"] + 1) * (size * matching + 0.003 * side**3 * width), 0.1 + matching


def _planar(points: Floats) -> Floats:
    return points if points.shape[1] == 2 else np.hstack([points, np.zeros_like(points)])


@step
def _gaussian(radius: float, pulls: Floats) -> None:
    """How strongly each place along one side of the map pulls each other."""
    for offset in range(len(pulls)):
        strength = np.exp(-0.5 * (offset / radius) ** 2)
        for place in range(len(pulls) - offset):
            pulls[place, place + offset] = pulls[place + offset, place] = strength


@step
def _blur(source: Floats, pulls: Floats, target: Floats) -> None:
    """Blur each grid along its rows, and transpose it. Twice makes a blur in both directions."""
    for grid in range(len(source)):
        for row in range(len(pulls)):
            for column in range(len(pulls)):
                total = 0.0
                for other in range(len(pulls)):
                    total += pulls[column, other] * source[grid, row, other]
                target[grid, column, row] = total


@kernel
def _train(points: Floats, weights: Integers, rows: Integers, side: int, epochs: int, last_radius: float) -> Floats:
    """The nodes. They start on evenly spaced rows.

    Each pass moves a node to the mean of the rows, weighted by how near on the map each row's best match is to it.
    """
    width, count = points.shape[1], side * side
    nodes, axes = np.empty((count, width)), np.empty((width, count))
    for node in range(count):
        for axis in range(width):
            nodes[node, axis] = axes[axis, node] = points[rows[node * len(rows) // count], axis]

    squares, pulls, halfway = np.empty(count), np.empty((side, side)), np.empty((width + 1, side, side))
    first_radius, mass = max(side / 2, last_radius), width  # the masses follow the sums of each axis
    for epoch in range(1, epochs + 1):
        sums = np.zeros((width + 1, count))
        for point in range(len(points)):
            node = closest(axes, points, point, squares)
            sums[mass, node] += weights[point]
            for axis in range(width):
                # Relative to a row, so that a coordinate on which all rows agree comes out exact.
                sums[axis, node] += weights[point] * (points[point, axis] - points[0, axis])
        _gaussian(first_radius * (last_radius / first_radius) ** (epoch / epochs), pulls)
        grids = sums.reshape(halfway.shape)
        _blur(grids, pulls, halfway)
        _blur(halfway, pulls, grids)
        for node in range(count):
            if sums[mass, node] > 0:
                for axis in range(width):
                    nodes[node, axis] = axes[axis, node] = points[0, axis] + sums[axis, node] / sums[mass, node]
    return nodes
