"""Hash tables of a fixed size that forget what matters least: one of contexts, one of patterns."""

import numpy as np

from glitchwatch_detectors.compiled import kernel, step
from glitchwatch_detectors.surprise.layout import NOBODY, Records

PROBES = 8
"""A key lives within so many slots of its home."""


@step
def mix(key: int, item: int) -> int:
    """Fold `item` into a hash, which is positive: 0 marks a free slot."""
    mixed = (np.uint64(key) ^ np.uint64(item + 1) * np.uint64(0x9E3779B97F4A7C15)) * np.uint64(0xD6E8FEB86659FD93)
    return int(np.int64((mixed ^ mixed >> np.uint64(29)) >> np.uint64(2)) | 1)


@step
def home(key: int, size: int) -> int:
    return ((key >> 8) & 0xFFFFFF) * (size - PROBES + 1) >> 24


@step
def find(pool: Records, key: int) -> int:
    first = home(key, len(pool))
    for slot in range(first, first + PROBES):
        if pool[slot].key == key:
            return slot
    return NOBODY


@step
def lightest(pool: Records, key: int) -> int:
    """The slot to give to a new key. Those passed over lose a little weight, so that the unused go in the end."""
    first = home(key, len(pool))
    best = first
    for slot in range(first, first + PROBES):
        if pool[slot].standing < pool[best].standing:
            best = slot
    if pool[best].standing > 0:
        for slot in range(first, first + PROBES):
            pool[slot].standing *= 0.9
    return best


@kernel
def _places(keys: Records, size: int) -> Records:
    places = np.full(len(keys), NOBODY)
    taken = np.zeros(size, np.bool_)
    for i in range(len(keys)):
        first = home(keys[i], size)
        for slot in range(first, first + PROBES):
            if not taken[slot]:
                taken[slot], places[i] = True, slot
                break
    return places


def enlarged(pool: Records, size: int) -> Records:
    if size <= len(pool):
        return pool
    used = pool[pool["key"] != 0]
    places = _places(np.array(used["key"]), size)
    larger = np.zeros(size, pool.dtype)
    larger[places[places != NOBODY]] = used[places != NOBODY]
    return larger
