"""A set of points without its duplicates. Most game changes repeat, so this is where the speed comes from."""

from functools import cached_property

import numpy as np

from glitchwatch_detectors.compiled import kernel, step
from glitchwatch_detectors.contract import Floats, Integers
from glitchwatch_detectors.windows.neighbours import MOST_PAIRS_SCANNED, Neighbours, Ranking, scan

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class Window:
    """The distinct `points` among some rows, how often each occurs (`weights`), and which one each row is."""

    def __init__(self, rows: Floats):
        self.points, self.weights, self.point_of_row = distinct(rows)
        self.size = len(rows)
        self._ranking: Ranking | None = None
        self._latest: tuple[int, Neighbours] | None = None
        self._views: dict[bytes, Window] = {}

    @cached_property
    def rows(self) -> Floats:
        """The rows as they were given, duplicates included."""
        return self.points[self.point_of_row]

    def view(self, features: Integers) -> "Window":
        """The same rows with only some of their features."""
        key = features.tobytes()
        if key not in self._views:
            self._views[key] = Window(self.rows.take(features, axis=1))
        return self._views[key]

    def neighbours_of(self, queries: Floats, k: int) -> Neighbours:
        """The k nearest rows to each new point."""
        return scan(self.points, self.weights, queries, k, members=False)

    def neighbours(self, k: int) -> Neighbours:
        """The k nearest other rows to each of the window's own points."""
        if self._latest is None or self._latest[0] != k:
            if self._ranking is None and len(self.points) ** 2 <= MOST_PAIRS_SCANNED:
                self._latest = k, scan(self.points, self.weights, self.points, k, members=True)
            else:
                self._latest = k, self.ranking(k).nearest(k)
        return self._latest[1]

    def ranking(self, depth: int) -> Ranking:
        """One search, from which `neighbours` then answers for every k up to `depth`."""
        if self._ranking is None or self._ranking.depth < depth:
            self._ranking = Ranking(self.points, self.weights, self.points, depth, members=True)
        return self._ranking


@step
def _hash(bits: Integers, row: int) -> int:
    mixed = np.uint64(0)
    for column in range(bits.shape[1]):
        mixed = (mixed ^ np.uint64(bits[row, column])) * _GOLDEN_RATIO
        mixed ^= mixed >> np.uint64(32)
    return np.int64((mixed * _GOLDEN_RATIO) >> np.uint64(32))  # type: ignore[return-value]


@step
def _same(bits: Integers, first: int, second: int) -> bool:
    equal = True
    for column in range(bits.shape[1]):
        equal &= bits[first, column] == bits[second, column]
    return equal


@kernel
def distinct(rows: Floats) -> tuple[Floats, Integers, Integers]:
    """The distinct rows in order of first appearance, their counts, and each row's place among them."""
    count, width = rows.shape
    points = np.empty((count, width))
    bits = points.view(np.int64)
    weights = np.empty(count, np.int64)
    point_of_row = np.empty(count, np.int64)
    slots = 4
    while slots < 2 * count:
        slots *= 2
    table = np.empty(slots, np.int64)
    for slot in range(slots):
        table[slot] = -1

    found = 0
    for row in range(count):
        for column in range(width):
            points[found, column] = rows[row, column] + 0.0  # turns -0.0 into 0.0
        slot = _hash(bits, found) & (slots - 1)
        while table[slot] >= 0 and not _same(bits, table[slot], found):
            slot = (slot + 1) & (slots - 1)
        if table[slot] < 0:
            table[slot] = found
            weights[found] = 0
            found += 1
        weights[table[slot]] += 1
        point_of_row[row] = table[slot]
    return points[:found], weights[:found], point_of_row
