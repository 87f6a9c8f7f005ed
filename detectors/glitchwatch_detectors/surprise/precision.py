"""What the way a game stores its numbers does to their changes: rounding, and wrapping around."""

import math

import numpy as np

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise.layout import Record

FLOAT32_ERROR = 2.0**-22
"""Of a difference of two float32 readings, relative to their size."""
MOST_NOISE = 1 / 32
"""Rounding is never taken to be a larger share of a change than this."""
WORD_SIZES = (2.0**8, 2.0**16, 2.0**32, 2.0**64)


@step
def noise(change: float, level: float) -> float:
    """How far rounding may have moved a change. Whole numbers are exact, unless they are a float32's."""
    size = abs(change) if math.isnan(level) else abs(level) + abs(change)
    if (
        change == np.floor(change)
        and not abs(level - np.floor(level)) > 0
        and not (size > 2**24 and np.float32(level) == level)
    ):
        return 1e-13 * abs(change)
    return min(FLOAT32_ERROR * size, MOST_NOISE * abs(change))


@step
def common_grain(grain: float, change: float, noise: float) -> float:
    """The greatest common divisor, by Euclid's method, down to the noise."""
    larger, smaller = abs(change), grain
    while smaller > 2 * noise:
        remainder = abs(larger - smaller * np.rint(larger / smaller))
        if remainder <= 2 * noise + FLOAT32_ERROR * min(smaller * 1e3, abs(change)) or remainder >= smaller:
            return smaller
        larger, smaller = smaller, remainder
    return larger if grain == 0 else 2 * noise


@step
def unwound(change: float, level: float, variable: Record) -> float:
    """The short way round, if the variable is a known cycle or looks like an angle, and has just passed a full turn."""
    for turn in (360.0, math.tau, variable.period):
        short = change - math.copysign(turn, change)
        within = math.isnan(level) or max(abs(level), abs(level - change)) <= turn * (1 + FLOAT32_ERROR)
        if (
            within
            and short * change < 0
            and abs(short) < min(turn / 8, 16 * variable.typical)
            and variable.typical < turn / 16
        ):
            return short
    return change


@step
def fits_word(level: float, before: float, word: float) -> bool:
    """Whether both levels are values of one signed or unsigned integer of this size."""
    low, high = min(level, before), max(level, before)
    return level == np.floor(level) and ((low >= 0 and high <= word) or (low >= -word / 2 and high <= word / 2))


@step
def wrapped_word(move: Record, typical: float) -> float:
    """The size of the machine word that the change is about as large as, or 0. A byte's levels must fit it too."""
    for word in WORD_SIZES:
        if abs(abs(move.change) - word) < word / 8 and typical < word / 32:
            return word if word > WORD_SIZES[0] or fits_word(move.level, move.before, word) else 0.0
    return 0.0
