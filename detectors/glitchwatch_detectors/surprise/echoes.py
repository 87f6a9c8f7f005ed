"""Rote memory of exact changes: what followed each, and what came with it. Games repeat themselves exactly."""

import math

import numpy as np

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.contract import Floats
from glitchwatch_detectors.surprise import pools
from glitchwatch_detectors.surprise.layout import NOBODY, Record, Records

DIGITS = 2.0**15
"""Changes that agree to one part in so many are the same."""
MOST_STANDING = 16
MOST_CASES = 4000


@step
def value_key(key: int, value: float) -> int:
    fraction, exponent = math.frexp(value)
    return pools.mix(key, (exponent << 20) + int(np.rint(fraction * DIGITS)))


@step
def find(echoes: Records, variable: int, change: float) -> int:
    return pools.find(echoes, value_key(variable, change))


@step
def confidence(votes: float) -> int:
    return 0 if votes < 2 else 1 if votes < 6 else 2


@step
def vote(ballot: Record, value: float) -> None:
    """Keep a value for as long as it is right about half of the time."""
    if ballot.hits > 0 and abs(ballot.value - value) * DIGITS <= abs(value):
        ballot.hits += 1
    elif ballot.hits > ballot.misses + 1:
        ballot.misses += 1
    else:
        ballot.value, ballot.hits, ballot.misses = max(min(value, 1e38), -1e38), 1, min(ballot.hits, 1)
    if ballot.hits > MOST_CASES:
        ballot.hits, ballot.misses = ballot.hits // 2, (ballot.misses + 1) // 2


@step
def learn(echoes: Records, move: Record, changes: Floats) -> None:
    slot = find(echoes, move.variable, move.previous)
    if slot != NOBODY:
        vote(echoes[slot].sequel, move.change)

    slot, new = pools.claim(echoes, value_key(move.variable, move.change))
    echo = echoes[slot]
    echo.standing = min(echo.standing + 1, MOST_STANDING)
    if new:
        echo.variable = move.variable
        echo.sequel.hits = echo.together = echo.apart = 0
    if echo.together > 0 and changes[echo.partner] != 0:
        echo.together += 1
    elif echo.together > echo.apart + 1 or move.lead == NOBODY:
        echo.apart = min(echo.apart + 1, MOST_CASES)
        return
    else:
        echo.partner, echo.together, echo.apart = move.lead, 1, min(echo.apart + echo.together, 2)
        echo.partner_change.hits = 0
    if echo.together > MOST_CASES:
        echo.together, echo.apart = echo.together // 2, (echo.apart + 1) // 2
    vote(echo.partner_change, changes[echo.partner])
