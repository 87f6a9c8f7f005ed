"""Hash tables of a fixed size that forget what is used least. Their records have a `key` and a `standing`."""

import numpy as np

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise.layout import NOBODY, Records

PROBES = 8
"""A key lives within so many slots of its home."""
CROWDING = 0.95
"""Neighbours keep this share of their standing when one of them is evicted, so that the unused go in the end."""


@step
def mix(key: int, item: int) -> int:
    """Fold `item` into a hash of 31 bits, which is odd: 0 marks a free slot."""
    mixed = (np.uint64(key) << np.uint64(32)) + np.uint64(item) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return int(np.int64(mixed >> np.uint64(33)) | 1)


@step
def _home(key: int, size: int) -> int:
    return key * (size - PROBES + 1) >> 31


@step
def find(pool: Records, key: int) -> int:
    first = _home(key, len(pool))
    for slot in range(first, first + PROBES):
        if pool[slot].key == key:
            return slot
    return NOBODY


@step
def claim(pool: Records, key: int) -> tuple[int, bool]:
    """A key's slot, and whether it is new: then the caller must clear what the last owner left."""
    first = best = _home(key, len(pool))
    for slot in range(first, first + PROBES):
        if pool[slot].key == key:
            return slot, False
        if pool[slot].standing < pool[best].standing:
            best = slot
    if pool[best].key != 0:
        for slot in range(first, first + PROBES):
            pool[slot].standing *= CROWDING
    pool[best].key, pool[best].standing = key, 0.0
    return best, True


def enlarged(pool: Records, size: int) -> Records:
    """Rare and small enough to do without a kernel, which a worker would have to compile in mid-session."""
    if size <= len(pool):
        return pool
    places: dict[int, int] = {}
    for slot, key in enumerate(pool["key"].tolist()):
        first = _home.py_func(key, size)  # type: ignore[attr-defined]
        free = next((place for place in range(first, first + PROBES) if place not in places), None)
        if key != 0 and free is not None:
            places[free] = slot
    larger = np.zeros(size, pool.dtype)
    larger[list(places)] = pool[list(places.values())]
    return larger
