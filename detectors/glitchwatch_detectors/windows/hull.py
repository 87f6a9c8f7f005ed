"""Convex hulls in the plane."""

import numpy as np

from glitchwatch_detectors.compiled import kernel, step
from glitchwatch_detectors.contract import Floats

X, Y = 0, 1


@step
def _turn(corners: Floats, first: int, second: int, x: float, y: float) -> float:
    """Positive where (x, y) is to the left of the line from one corner to another."""
    across, up = corners[second, X] - corners[first, X], corners[second, Y] - corners[first, Y]
    return across * (y - corners[first, Y]) - up * (x - corners[first, X])  # type: ignore[no-any-return]


@step
def _squared_distance_to_edge(corners: Floats, first: int, second: int, x: float, y: float) -> float:
    across, up = corners[second, X] - corners[first, X], corners[second, Y] - corners[first, Y]
    x, y = x - corners[first, X], y - corners[first, Y]
    length = across * across + up * up
    along = min(max((x * across + y * up) / length, 0.0), 1.0) if length > 0 else 0.0
    return (x - along * across) ** 2 + (y - along * up) ** 2  # type: ignore[no-any-return]


def convex_hull(points: Floats) -> Floats:
    """The corners, anticlockwise and with the first repeated last."""
    ordered = points.copy()
    ordered.view(np.complex128).sort(axis=0)  # complex numbers sort by x and then y, far quicker than lexsort
    return _monotone_chain(ordered)


@kernel
def _monotone_chain(points: Floats) -> Floats:
    """Andrew's algorithm, on sorted points."""
    last = len(points) - 1
    corners = np.empty((2 * last + 1, 2))
    found, fixed = 0, 1
    for visit in range(2 * last + 1):  # to the right along the bottom, then back along the top
        point = last - abs(last - visit)
        x, y = points[point, X], points[point, Y]
        while found > fixed and _turn(corners, found - 2, found - 1, x, y) <= 0:
            found -= 1
        corners[found, X], corners[found, Y] = x, y
        found += 1
        if visit == last:
            fixed = found
    return corners[:found]


@kernel
def distances_outside(corners: Floats, points: Floats) -> Floats:
    """Each point's distance to a hull, and 0 inside it."""
    distances = np.empty(len(points))
    for point in range(len(points)):
        x, y = points[point, X], points[point, Y]
        inside, least = True, np.inf
        for corner in range(1, len(corners)):
            inside &= _turn(corners, corner - 1, corner, x, y) > 0
            least = min(least, _squared_distance_to_edge(corners, corner - 1, corner, x, y))
        distances[point] = 0.0 if inside else np.sqrt(least)
    return distances
