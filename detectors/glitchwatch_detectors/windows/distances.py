"""Euclidean distances, for the kernels of this folder."""

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.contract import Floats


@step
def squared_distance(first: Floats, i: int, second: Floats, j: int) -> float:
    total = 0.0
    for axis in range(first.shape[1]):
        total += (first[i, axis] - second[j, axis]) ** 2
    return total


@step
def squared_distances(axes: Floats, queries: Floats, query: int, squares: Floats) -> None:
    """From one query to all points. `axes` holds the points transposed, which lets the loop use SIMD."""
    for point in range(len(squares)):
        squares[point] = 0.0
    for axis in range(len(axes)):
        position = queries[query, axis]
        for point in range(len(squares)):
            squares[point] += (axes[axis, point] - position) ** 2


@step
def closest(axes: Floats, queries: Floats, query: int, squares: Floats) -> int:
    """The point nearest to one query, the first of any that tie. It leaves all squared distances in `squares`."""
    squared_distances(axes, queries, query, squares)
    best, least = 0, squares[0]
    for point in range(1, len(squares)):
        if squares[point] < least:
            best, least = point, squares[point]
    return best
