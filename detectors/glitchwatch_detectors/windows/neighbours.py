"""Nearest neighbours among weighted points: `scan` for small sets, `Ranking` for large ones. Both give the same."""

from typing import NamedTuple

import numpy as np

from glitchwatch_detectors.compiled import kernel, step
from glitchwatch_detectors.contract import Floats, Integers, ParameterError
from glitchwatch_detectors.windows.distances import closest, squared_distance, squared_distances
from glitchwatch_detectors.windows.nominees import Indices, nominator

MOST_PAIRS_SCANNED = 1 << 21
"""Up to this many distances, measuring them all is quicker than setting up a tree or BLAS search."""

MOST_RANKED = 200_000_000
"""Neighbours kept in all, at 12 bytes each."""

_SPARE_CANDIDATES = 4  # enough to see past most ties for the last place without a second search
_CANDIDATES_AT_ONCE = 1 << 22
_BEYOND_ALL = np.iinfo(np.int64).max


class Neighbours(NamedTuple):
    """For query i, the points `indices[starts[i]:stops[i]]`: its k nearest rows and all that tie with the last.

    Where those are all copies of the query, the nearest points that differ from it are included too.
    """

    starts: Integers
    stops: Integers
    indices: Indices
    distances: Floats
    radii: Floats
    """The distance to the k-th nearest row."""
    extents: Floats
    """The distance to the farthest point listed: the radius, unless that is 0."""
    members: bool
    """Whether query i is point i itself, one copy of which is then no neighbour."""


@step
def copies(neighbours: Neighbours, weights: Integers, query: int, point: int | np.uint32) -> int:
    """How many of a query's neighbours a point stands for."""
    return weights[point] - (neighbours.members & (point == query))  # type: ignore[no-any-return]


def scan(points: Floats, weights: Integers, queries: Floats, k: int, members: bool) -> Neighbours:
    return Neighbours(*_scan(np.ascontiguousarray(points.T), weights, queries, k + members), members)


def nearest(points: Floats, queries: Floats) -> tuple[Indices, Floats]:
    """Each query's nearest point, the first of any that tie, and the distance to it."""
    if len(points) * len(queries) <= MOST_PAIRS_SCANNED:
        return _nearest(np.ascontiguousarray(points.T), queries)
    found = Ranking(np.ascontiguousarray(points), np.ones(len(points), np.int64), queries, 1, members=False).nearest(1)
    return found.indices[found.starts], found.radii


@kernel
def _nearest(axes: Floats, queries: Floats) -> tuple[Indices, Floats]:
    indices, distances, squares = np.empty(len(queries), np.int32), np.empty(len(queries)), np.empty(axes.shape[1])
    for query in range(len(queries)):
        indices[query] = closest(axes, queries, query, squares)
        distances[query] = np.sqrt(squares[indices[query]])
    return indices, distances


@step
def _smallest_covering(keys: Integers, weights: Integers, wanted: int, low: int, high: int) -> int:
    """The smallest key at or below which the weights add up to `wanted`; it is from `low` to `high`.

    Bisection that jumps to keys that exist. Its passes have no branches, so it beats quickselect several times.
    """
    while low < high:
        middle = low + (high - low) // 2
        covered, below, above = 0, 0, _BEYOND_ALL
        for point in range(len(keys)):
            key, weight = keys[point], weights[point]
            inside = key <= middle
            covered += weight if inside else 0
            below = max(below, key if inside else 0)
            above = min(above, _BEYOND_ALL if inside else key)
        if covered == wanted:
            return below
        if covered > wanted:
            high = below
        else:
            low = above
    return high


@kernel
def _scan(
    axes: Floats, weights: Integers, queries: Floats, wanted: int
) -> tuple[Integers, Integers, Indices, Floats, Floats, Floats]:
    count, size = len(queries), len(weights)
    bounds = np.empty(count + 1, np.int64)
    indices, distances = np.empty(count * size, np.int32), np.empty(count * size)
    radii, extents = np.empty(count), np.empty(count)
    squares, limits = np.empty(size), np.empty(2)
    # Floats that are not negative sort as their bits do, and only integer reductions are vectorised.
    keys, limit_keys = squares.view(np.int64), limits.view(np.int64)

    bounds[0] = listed = 0
    for query in range(count):
        squared_distances(axes, queries, query, squares)
        coincident, nearest, farthest = 0, _BEYOND_ALL, 0
        for point in range(size):
            key, weight = keys[point], weights[point]
            coincident += weight if key == 0 else 0
            nearest = min(nearest, _BEYOND_ALL if key == 0 else key)
            farthest = max(farthest, key)
        extent = _smallest_covering(keys, weights, wanted, min(nearest, farthest), farthest)
        limit_keys[0], limit_keys[1] = 0 if coincident >= wanted else extent, extent
        radii[query], extents[query] = np.sqrt(limits[0]), np.sqrt(limits[1])
        for point in range(size):
            place = np.uint64(listed)  # unsigned, which spares the test for a negative index
            indices[place], distances[place] = point, squares[point]
            listed += keys[point] <= extent
        bounds[query + 1] = listed
    for entry in range(listed):
        distances[entry] = np.sqrt(distances[entry])
    return bounds[:-1], bounds[1:], indices, distances, radii, extents


class Ranking:
    """Each query's nearest points in order, from which the neighbours for any k up to `depth` are cut."""

    def __init__(self, points: Floats, weights: Integers, queries: Floats, depth: int, members: bool):
        self.depth, self._weights, self._members = depth, weights, members
        self._starts, self._stops = np.empty((2, len(queries)), np.int64)
        nominate = nominator(points)
        indices: list[Indices] = []
        distances: list[Floats] = []
        pending, width, listed = np.arange(len(queries)), depth + members + _SPARE_CANDIDATES, 0
        while len(pending):
            width = min(width, len(points))
            if listed + len(pending) * width > MOST_RANKED:
                wanted = f"{depth} neighbours and their ties for each of {len(queries)} rows"
                raise ParameterError(f"{wanted} are more than {MOST_RANKED:,} in all: lower k, or use fewer rows")
            tied = []
            for part in np.array_split(pending, 1 + len(pending) * width // _CANDIDATES_AT_ONCE):
                nominees = nominate(queries[part], width)
                measured = _measure_and_sort(points, queries[part], nominees)
                indices.append(nominees.ravel())
                distances.append(measured.ravel())
                self._starts[part] = listed + width * np.arange(len(part))
                self._stops[part] = self._starts[part] + width
                listed += nominees.size
                if width < len(points):
                    tied.append(part[measured[:, -1] == measured[:, depth]])
            pending, width = np.concatenate([pending[:0], *tied]), 2 * width
        self._indices, self._distances = np.concatenate(indices), np.concatenate(distances)
        self._cursors = _Cursors(self._starts)

    def nearest(self, k: int) -> Neighbours:
        if k < self._cursors.k:
            self._cursors = _Cursors(self._starts)
        cursors = self._cursors
        cursors.k = k
        stops, radii, extents = _cut(
            self._indices, self._distances, self._stops, self._weights, k + self._members, cursors.at, cursors.covered
        )
        return Neighbours(self._starts, stops, self._indices, self._distances, radii, extents, self._members)


class _Cursors:
    """How far each list was read for the last k, so that a sweep over rising k reads it once."""

    def __init__(self, starts: Integers):
        self.k, self.at, self.covered = 0, starts.copy(), np.zeros_like(starts)


@kernel
def _measure_and_sort(points: Floats, queries: Floats, nominees: Indices) -> Floats:
    """Exact distances to the nominees, and both in rising order. They come nearly sorted, hence insertion."""
    distances = np.empty(nominees.shape)
    for query in range(len(queries)):
        for rank in range(nominees.shape[1]):
            point = nominees[query, rank]
            distance = np.sqrt(squared_distance(queries, query, points, point))
            place = rank
            while place > 0 and (distances[query, place - 1], nominees[query, place - 1]) > (distance, point):
                distances[query, place] = distances[query, place - 1]
                nominees[query, place] = nominees[query, place - 1]
                place -= 1
            distances[query, place], nominees[query, place] = distance, point
    return distances


@kernel
def _cut(
    indices: Indices, distances: Floats, ends: Integers, weights: Integers, wanted: int, at: Integers, covered: Integers
) -> tuple[Integers, Floats, Floats]:
    stops, radii, extents = np.empty(len(ends), np.int64), np.empty(len(ends)), np.empty(len(ends))
    for query in range(len(ends)):
        while covered[query] < wanted and at[query] < ends[query]:
            covered[query] += weights[indices[at[query]]]
            at[query] += 1
        stop = at[query]
        radii[query] = extent = distances[stop - 1]
        while stop < ends[query] and (extent == 0 or distances[stop] == extent):
            extent = distances[stop]
            stop += 1
        stops[query], extents[query] = stop, extent
    return stops, radii, extents
