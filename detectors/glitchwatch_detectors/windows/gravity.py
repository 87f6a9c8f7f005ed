"""Pasupathipillai's Gravity."""

from functools import lru_cache

import numpy as np

from glitchwatch_detectors.compiled import kernel, step
from glitchwatch_detectors.contract import LARGEST, Floats, Integers, Parameter
from glitchwatch_detectors.windows.detector import Model, WindowDetector, online_parameters
from glitchwatch_detectors.windows.distances import squared_distance
from glitchwatch_detectors.windows.neighbours import nearest
from glitchwatch_detectors.windows.window import Window

_REPULSION = 10.0  # rows collapse where their attraction, g / distance, is more than this
_ORDER_SEED = 42
_SIEVE_AXES = 10  # most rows are out of reach on these alone, which is measured with SIMD
_BLOCK = 1024  # rows sieved at a time, so that their sums stay in the first-level cache
_MASS, _POSITION = 0, slice(1, None)  # the columns of a model


class Gravity(WindowDetector):
    """Rows collapse into centroids, and a point scores its distance to the nearest over that centroid's mass.

    A point nearest to a centroid of one row scores the number of centroids (Algorithms 8.1 and 8.2). Features are
    standardised. Rows are visited in a seeded order, and each that is still free takes the free rows within g / 10.
    """

    name = "gravity"
    parameters = (
        Parameter("g", 20.0, "The gravitational constant: rows within g / 10 standard deviations collapse", 0.001, 1e4),
        *online_parameters(),
    )

    def fit(self, window: Window) -> Model:
        points = _standardised(window, window.points)
        # Rows that are near each other are near in any one direction, so only a slab of them needs measuring.
        depths = points @ _direction(points.shape[1])
        by_depth = np.argsort(depths)
        visits = np.argsort(by_depth)[window.point_of_row[_order(window.size)]]
        reach = self.values["g"] / _REPULSION
        return _collapse(points[by_depth], window.weights[by_depth], depths[by_depth], visits, reach)

    def score(self, window: Window, model: Model, points: Floats) -> Floats:
        centroids, distances = nearest(model[:, _POSITION], _standardised(window, points))
        masses = model[centroids, _MASS]
        return np.where(masses == 1, float(len(model)), distances / masses)

    def chart_cost(self, size: int, width: int) -> tuple[float, float]:
        query = size * (0.001 + 0.0003 * width)
        return 100 + size * (0.1 + query), query


def _standardised(window: Window, points: Floats) -> Floats:
    origin = window.points[0]  # so that a constant feature has a variance of exactly 0
    offsets = window.points - origin
    mean = window.weights @ offsets / window.size
    deviation = np.sqrt(window.weights @ (offsets - mean) ** 2 / window.size)
    deviation[deviation == 0] = 1.0
    standardised: Floats = np.clip((points - origin - mean) / deviation, -LARGEST, LARGEST)
    return standardised


@lru_cache(maxsize=64)
def _direction(width: int) -> Floats:
    direction: Floats = np.random.default_rng(0).normal(size=width)
    direction /= np.linalg.norm(direction) * (1 + 1e-6)  # a little short, so that rounding loses no row
    return direction


@lru_cache(maxsize=64)
def _order(size: int) -> Integers:
    return np.random.RandomState(_ORDER_SEED).permutation(size)


@step
def _add_squares(positions: Floats, position: float, squares: Floats) -> None:
    for point in range(len(positions)):
        squares[point] += (positions[point] - position) ** 2


@kernel
def _collapse(points: Floats, weights: Integers, depths: Floats, visits: Integers, reach: float) -> Floats:
    """A row for each centroid: its mass, then its position. The points come sorted by depth."""
    count, width = points.shape
    sieve = points[:, :_SIEVE_AXES].T.copy()
    centroids, taken, found = np.zeros((count, 1 + width)), np.zeros(count, np.bool_), 0
    for seed in visits:
        if taken[seed]:
            continue
        first = np.searchsorted(depths, depths[seed] - reach)
        last = np.searchsorted(depths, depths[seed] + reach, side="right")
        for start in range(first, last, _BLOCK):
            squares = np.zeros(min(_BLOCK, last - start))
            for axis in range(len(sieve)):
                _add_squares(sieve[axis, start : start + len(squares)], sieve[axis, seed], squares)
            for offset in range(len(squares)):
                other = start + offset
                if squares[offset] >= reach * reach or taken[other]:
                    continue
                if squared_distance(points, seed, points, other) < reach * reach:
                    taken[other] = True
                    centroids[found, _MASS] += weights[other]
                    for axis in range(width):
                        centroids[found, 1 + axis] += weights[other] * (points[other, axis] - points[seed, axis])
        for axis in range(width):
            centroids[found, 1 + axis] = points[seed, axis] + centroids[found, 1 + axis] / centroids[found, _MASS]
        found += 1
    return centroids[:found]
