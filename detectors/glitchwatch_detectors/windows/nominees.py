"""Names the likely nearest points in a large set. Matrix products lose digits, so the caller measures them again."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from glitchwatch_detectors.compiled import kernel
from glitchwatch_detectors.contract import Floats

Indices = NDArray[np.int32]

_MOST_TREE_FEATURES = 15  # beyond them a k-d tree prunes too little; scikit-learn draws the same line
_QUERIES_AT_ONCE = 64
_GROUPS_FOR_EACH = 4  # groups for each point wanted, at which about 15% too many pass the bound


def nominator(points: Floats) -> Callable[[Floats, int], Indices]:
    """A function that gives, for queries and a count, that many points for each query, nearest first."""
    if points.shape[1] <= _MOST_TREE_FEATURES:
        from sklearn.neighbors import KDTree

        tree = KDTree(points, leaf_size=30)
        return lambda queries, count: tree.query(queries, count, return_distance=False).astype(np.int32)
    centre = np.median(points, axis=0)
    offsets = points - centre
    return partial(_by_products, np.vstack([-2 * offsets.T, np.square(offsets).sum(axis=1)]), centre)


def _by_products(factors: Floats, centre: Floats, queries: Floats, count: int) -> Indices:
    """For one query q, |p|² - 2 p·q puts the points p in the order of their distance."""
    extended = np.column_stack([queries - centre, np.ones(len(queries))])
    nominees, size = np.empty((len(queries), count), np.int32), factors.shape[1]
    groups = min(_GROUPS_FOR_EACH * count, size)
    block = np.empty((_QUERIES_AT_ONCE, size))
    for start in range(0, len(queries), _QUERIES_AT_ONCE):
        some = extended[start : start + _QUERIES_AT_ONCE]
        keys = np.matmul(some, factors, out=block[: len(some)])
        # At least `count` keys are no larger than the count-th smallest of the groups' minima.
        minima = keys[:, : size - size % groups].reshape(len(keys), -1, groups).min(axis=1)
        bounds = np.partition(minima, count - 1)[:, count - 1].copy()
        passed, points = _within(keys, bounds)
        nominees[start : start + len(keys)] = np.take_along_axis(points, passed.argsort()[:, :count], axis=1)
    return nominees


@kernel
def _within(keys: Floats, bounds: Floats) -> tuple[Floats, Indices]:
    """Each row's keys up to its bound, padded with infinity, and their points. It overwrites `keys`."""
    points, found = np.empty(keys.shape, np.int32), np.zeros(len(keys), np.int64)
    for row in range(len(keys)):
        bound, count = bounds[row], 0
        for point in range(keys.shape[1]):
            if keys[row, point] <= bound:
                keys[row, count], points[row, count] = keys[row, point], point
                count += 1
        found[row] = count
    most = found.max()
    for row in range(len(keys)):
        for place in range(found[row], most):
            keys[row, place] = np.inf
    return keys[:, :most], points[:, :most]
