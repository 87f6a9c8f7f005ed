"""Turns readings into changes. It has a folder of its own because compiled code is cached by folder."""

import math

import numpy as np

from glitchwatch_detectors.compiled import kernel, step
from glitchwatch_detectors.contract import LARGEST, Flags, Floats, Integers

# An entity's reference for a variable is HIGH + LOW, two floats that hold any 64-bit integer exactly.
HIGH, LOW, KNOWN = range(3)
REFERENCE_SLOTS = 3
EXACT_BELOW = 2.0**53

# What a number of an event is: a row of `fields`. MODE holds the flags below.
COLUMN, MODE = range(2)
IS_CHANGE, IS_RESYNC = 1, 2
IGNORED = -1

# Where an event belongs: a row of `events`. Its numbers are described by fields[FIRST_FIELD:END_FIELD].
INDEX, ENTITY, FIRST_FIELD, END_FIELD, CAUSE, WIDTH = range(6)
EVENT_FACTS = 6


@step
def _clipped(number: float) -> float:
    return min(max(number, -LARGEST), LARGEST)


@step
def _read(reference: Floats, high: float, low: float) -> float:
    change: float = (high - reference[HIGH]) + (low - reference[LOW])
    reference[HIGH], reference[LOW], reference[KNOWN] = high, low, 1.0
    return change


@step
def _advance(reference: Floats, high: float, low: float) -> None:
    total = reference[HIGH] + high
    if not math.isfinite(total):
        reference[KNOWN] = 0.0
    elif max(abs(total), abs(reference[HIGH])) >= EXACT_BELOW:
        # Knuth's two-sum recovers what the addition rounded away.
        taken = total - reference[HIGH]
        reference[LOW] += (reference[HIGH] - (total - taken)) + (high - taken)
    reference[HIGH] = total
    reference[LOW] += low


@kernel
def difference(
    events: Integers, fields: Integers, highs: Floats, lows: Floats, memory: Floats
) -> tuple[Floats, Floats, Flags, Flags, Floats]:
    """Changes, levels and unknowns as a Frame holds them; which events moved; and each number that is not finite.

    The last is a row of (event, column, number) for each. The references in `memory` move on.
    """
    count, width = len(events), memory.shape[1]
    changes, levels = np.zeros((count, width)), np.empty((count, width))
    unknown, moved = np.zeros((count, width), np.bool_), np.zeros(count, np.bool_)
    not_finite, found = np.empty((len(highs), 3)), 0
    at = -1
    for row in range(count):
        entity = events[row, ENTITY]
        for field in range(events[row, FIRST_FIELD], events[row, END_FIELD]):
            at += 1
            column, mode = fields[field, COLUMN], fields[field, MODE]
            if column == IGNORED:
                continue
            if not math.isfinite(highs[at]):
                not_finite[found, 0], not_finite[found, 1], not_finite[found, 2] = row, column, highs[at]
                found += 1
                unknown[row, column] = True
                continue
            reference = memory[entity, column]
            if mode & IS_CHANGE:
                known, change = True, highs[at]
                _advance(reference, highs[at], lows[at])
            else:
                known = reference[KNOWN] != 0
                change = _read(reference, highs[at], lows[at])
            if mode & IS_RESYNC or not known:
                unknown[row, column] = True
            elif change != 0:
                changes[row, column], moved[row] = _clipped(change), True
        for column in range(width):
            level = memory[entity, column, HIGH] + memory[entity, column, LOW]
            levels[row, column] = _clipped(level) if memory[entity, column, KNOWN] else np.nan
    return changes, levels, unknown, moved, not_finite[:found]
