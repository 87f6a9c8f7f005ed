"""How finely a variable's changes can be told apart."""

import math

import numpy as np

from glitchwatch_detectors.compiled import step

FLOAT32_ERROR = 2.0**-22
"""Of a difference of two float32 readings, relative to their size."""
MOST_NOISE = 1 / 32
"""Rounding is never taken to be a larger share of a change than this."""
FULL_TURNS = (360.0, math.tau)


@step
def noise(change: float, level: float) -> float:
    """How far rounding may have moved a change. Whole numbers are exact, unless they are a float32's."""
    size = abs(change) if math.isnan(level) else abs(level) + abs(change)
    if change == np.floor(change) and not (size > 2**24 and np.float32(level) == level):
        return 1e-13 * abs(change)
    return min(FLOAT32_ERROR * size, MOST_NOISE * abs(change))


@step
def common_grain(grain: float, change: float, noise: float) -> float:
    """The greatest common divisor, by Euclid's method, down to the noise."""
    larger, smaller = abs(change), grain
    while smaller > 2 * noise:
        remainder = abs(larger - smaller * np.rint(larger / smaller))
        if remainder <= 2 * noise or remainder >= smaller:
            return smaller
        larger, smaller = smaller, remainder
    return larger if grain == 0 else 2 * noise


@step
def unwound(change: float, level: float, typical: float) -> float:
    """The short way round, if the variable looks like an angle that has just passed a full turn."""
    for turn in FULL_TURNS:
        short = change - math.copysign(turn, change)
        within = max(abs(level), abs(level - change)) <= turn * (1 + FLOAT32_ERROR)
        if within and short * change < 0 and abs(short) < min(turn / 4, 16 * typical) and typical < turn / 16:
            return short
    return change
