"""Weighs a change: how much likelier it is under each named fault than under honest play.

Evidence is the log of the odds on a fault, prior included, so that 0 is even.
"""

import math

import numpy as np

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.contract import Floats
from glitchwatch_detectors.surprise import bounds, company, forecast, tallies
from glitchwatch_detectors.surprise.layout import (
    DOUBLED,
    DOWN,
    FLIP,
    GUESSES,
    JUMP,
    OUT_OF_RANGE,
    OVERFLOW,
    RESET,
    UNEXPECTED,
    UP,
    Record,
)

FAULT_RATE = 0.005
"""The prior share of faulty events. Variables share it equally, since bugs live in rarely run code."""
MOST_FAULTY = 0.03
"""The prior share of faulty changes, for however rare a variable."""

# Each fault's share of the prior.
JUMP_SHARE = 0.4
FLIP_SHARE = 0.1
DOUBLED_SHARE = 0.1
RESET_SHARE = 0.05
OVERFLOW_SHARE = 0.1
UNEXPECTED_SHARE = 0.1
MISSING_SHARE = 0.1

UNCLAMPED = 0.01
"""The prior chance that a limit is not enforced when an ordinary change would pass it."""
JUMP_RANGE = 10.0
"""A jump's distance from the expected change is log-uniform, over about so many e-folds, both signs together."""
JUMP_FLOOR = 0.5
PLAINLY_HONEST = -9.0
WORD_SIZES = (2.0**8, 2.0**16, 2.0**32, 2.0**64)
SIZE_WEIGHT = 0.3
FEWEST_MOVES = 3.0
YOUTH = 10.0


@step
def prior(model: Record, variable: Record) -> float:
    """The chance that a given change of this variable is faulty."""
    return min(FAULT_RATE / (max(model.active, 1.0) * company.rate(model, variable)), MOST_FAULTY)


@step
def expected_change(move: Record, variable: Record, context: Record) -> float:
    stage = forecast.likeliest_stage(move)
    if stage < GUESSES:
        return float(move.guesses[stage])
    if context.weight > 0:
        return float(context.changes[tallies.commonest(context.changes)].value)
    return float(variable.changes[tallies.commonest(variable.changes)].value)


@step
def severity(variable: Record, error: float) -> float:
    """Added to the evidence, so that among equally certain faults the larger comes first."""
    return SIZE_WEIGHT * math.log1p(abs(error) / variable.typical)


@step
def wrapped_word(move: Record, variable: Record) -> float:
    """The size of the machine word that the change is nearly as large as, or 0."""
    for word in WORD_SIZES:
        if abs(abs(move.change) - word) < word / 4 and variable.typical < word / 32:
            fits = not max(abs(move.level), abs(move.before)) >= word
            return word if word > WORD_SIZES[0] or (fits and move.change == np.floor(move.change)) else 0.0
    return 0.0


@step
def _if_honest(move: Record, variable: Record, context: Record, levels: Floats, change: float) -> float:
    """The probability of the change that a fault would have corrupted into the one seen."""
    if abs(change) <= move.noise:
        return 0.0
    chance = bounds.breach(move, variable, levels, move.level + (change - move.change))[0]
    return chance * forecast.probability(move, variable, context, change)


@step
def weigh(move: Record, model: Record, variable: Record, context: Record, levels: Floats) -> None:
    """Set the move's evidence and its likeliest kind of fault. Leaves the change's own fits in `move`."""
    ordinary = forecast.probability(move, variable, context, move.change)
    moves = variable.moves[DOWN] + variable.moves[UP]
    move.kind, move.evidence = JUMP, -math.inf
    if moves < FEWEST_MOVES:
        return
    passable = bounds.breach(move, variable, levels, move.level)[0]
    faulty = prior(model, variable)
    error = move.change - expected_change(move, variable, context)
    floor = JUMP_FLOOR * variable.typical
    best = total = faulty * JUMP_SHARE * move.cell / (JUMP_RANGE * (abs(error) + floor))
    unexpected = FAULT_RATE / model.active * UNEXPECTED_SHARE * (1 - move.chance) / move.chance
    unexpected *= move.cell / (JUMP_RANGE * (abs(move.change) + floor))
    suspicious = move.level == 0 or passable < 1 or total + unexpected > ordinary * math.exp(PLAINLY_HONEST)
    if suspicious:
        word = wrapped_word(move, variable)
        for kind in range(FLIP, UNEXPECTED + 1):
            odds = 0.0
            if kind == FLIP:
                odds = faulty * FLIP_SHARE * _if_honest(move, variable, context, levels, -move.change)
            elif kind == DOUBLED and np.rint(move.change / move.cell) % 2 == 0:
                odds = faulty * DOUBLED_SHARE * _if_honest(move, variable, context, levels, move.change / 2)
            elif kind == RESET and move.level == 0:
                odds = faulty * RESET_SHARE
            elif kind == OVERFLOW and word > 0:
                unwrapped = move.change - math.copysign(word, move.change)
                odds = faulty * OVERFLOW_SHARE * forecast.probability(move, variable, context, unwrapped or move.cell)
            elif kind == OUT_OF_RANGE and passable < 1:
                odds = UNCLAMPED * ordinary * (1 - passable)
            elif kind == UNEXPECTED:
                odds = unexpected
            total += odds
            if odds > best:
                move.kind, best = kind, odds
        forecast.probability(move, variable, context, move.change)
    move.evidence = math.log(total / (ordinary * passable)) + severity(variable, error) - YOUTH / moves
