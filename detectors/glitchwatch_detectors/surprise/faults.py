"""Weighs a change: how much likelier it is under each named fault than under honest play.

Evidence is the log of the odds on a fault, prior included, so that 0 is even.
"""

import math

import numpy as np

from glitchwatch_detectors.compiled import inlined_step, step
from glitchwatch_detectors.contract import Floats
from glitchwatch_detectors.surprise import bounds, company, forecast, oddities, precision, tallies
from glitchwatch_detectors.surprise.layout import (
    DOUBLED,
    FLIP,
    JUMP,
    OFF_BY_ONE,
    OUT_OF_RANGE,
    OVERFLOW,
    RATIO,
    RECALL,
    RELATION,
    RESET,
    UNEXPECTED,
    Record,
)

FAULT_RATE = 0.03
"""The prior share of faulty events. Variables share it equally, since bugs live in rarely run code."""
LEAST_FAULTY = 0.006
MOST_FAULTY = 0.16
"""The limits on the prior share of faulty changes, for the busiest variable and for the rarest."""

# Each fault's share of the prior.
JUMP_SHARE = 0.4
FLIP_SHARE = 0.07
DOUBLED_SHARE = 0.05
OFF_BY_ONE_SHARE = 0.025
RESET_SHARE = 0.04
OVERFLOW_SHARE = 0.1
UNEXPECTED_SHARE = 0.06
UNCLAMPED = 0.04
"""The prior chance that a limit is not enforced when an ordinary change would pass it."""

JUMP_RANGE = 10.0
"""A jump's distance from the expected change is log-uniform over about so many e-folds, both signs together..."""
JUMP_FLOOR = 0.5
"""...from this share of the typical change upwards."""
REVERSED = 0.3
SHRUNK = 0.6
"""How much rarer than an inflated change a jump is that goes the other way, or that falls short."""
COUNTABLE = 30
"""A change of at most so many grains is a count, which can be off by one, or odd and so not doubled."""
CERTAIN_OVERFLOW = 50.0
"""An overflow fails a session, so it is named only when it is so many times likelier than all else."""
BOUND_FIRST = 4.0
"""A passed limit says more to a tester than another kind of fault, unless that is so many times likelier."""
NEAR_STEPS, NEAR_WORD, NEAR_WORD_FIT = 8.0, 2.0**-12, 0.3
"""A change this close to a word's size is a wrap even if the step was not due, as with a shot from an empty gun."""

PLAINLY_HONEST = -8.0
"""Named faults are not worth trying below this evidence for a jump, nor for a change likelier than any fault."""
SIZE_WEIGHT = 0.3
"""Evidence for each e-fold of error, so that among equally certain faults the larger comes first."""
RECORD_WEIGHT, RECORD_MOST = 1.8, 3.5
"""Evidence for each e-fold by which a doubtful change passes the largest so far, and the most that it can add..."""
RECORD_FROM, RECORD_UNTIL = 10, 1200.0
"""...from so many of the variable's moves on, fading to nothing at so many events."""
STEADY_LEAD = 0.9
"""A lead that moves in this share of the events says nothing by moving."""
MILD = 3.0
MILD_SLOPE = 0.3
"""Evidence beyond MILD counts for so much if the change may be a new mechanic, which must not fail a session."""
FEWEST_MOVES = 3
DWARFING = 300.0
"""Before so many moves, a change is suspect only at this many times the variable's level and earlier changes."""
YOUNG_OVERFLOW = 7.0
YOUTH = 7.5
"""Taken off the evidence, divided by the number of the variable's moves: each has its own warm-up."""
STRANGE_EVENT = 2.0
"""Taken off the evidence, divided by how often the rest of the event has been seen."""


@step
def prior(model: Record, variable: Record) -> float:
    """The chance that a given change of this variable is faulty."""
    return min(LEAST_FAULTY + FAULT_RATE / (max(model.active, 1.0) * company.rate(model, variable)), MOST_FAULTY)


@step
def _original(move: Record, variable: Record, kind: int) -> tuple[float, float]:
    """The honest change that this kind of fault turns into the one seen (0 if there is none), and the kind's share."""
    grains = abs(np.rint(move.change / move.grain))
    if kind == FLIP:
        return -move.change, FLIP_SHARE
    if kind == DOUBLED:
        return move.change / 2 if grains % 2 == 0 or grains > COUNTABLE else 0.0, DOUBLED_SHARE
    if kind == OFF_BY_ONE:
        return move.change - math.copysign(
            move.grain, move.change
        ) if 2 < grains <= COUNTABLE else 0.0, OFF_BY_ONE_SHARE
    word = precision.wrapped_word(move, variable.typical)
    unwrapped = move.change - math.copysign(word, move.change)
    if abs(unwrapped) <= move.noise:  # beside 2^64, a float has no digits left for it
        unwrapped = move.expected
    return unwrapped if word > 0 else 0.0, OVERFLOW_SHARE


@step
def _wild(move: Record, distance: float, usual: float) -> float:
    """The probability that a fault of no particular form lands at this distance from the honest change."""
    return float(forecast.cell(move, move.change) / (JUMP_RANGE * (abs(distance) + JUMP_FLOOR * usual)))


@step
def _jump(move: Record, variable: Record) -> float:
    way = REVERSED if move.change * move.expected < 0 else SHRUNK if abs(move.change) < abs(move.expected) else 1.0
    priced = move.likeliest in (RECALL, RATIO)  # a small price is wrong by a small amount
    usual = min(variable.typical, abs(move.expected)) if priced else variable.typical
    return JUMP_SHARE * way * _wild(move, move.change - move.expected, usual)


@step
def _try_named_faults(move: Record, variable: Record, context: Record, levels: Floats, faulty: float) -> float:
    """Fill in their odds. Returns the probability of the change as one of their honest lookalikes."""
    lookalike = 0.0
    for kind in range(FLIP, OVERFLOW + 1):
        if kind == RESET:
            fit, share = 1.0 if move.level == 0 else 0.0, RESET_SHARE
        else:
            change, share = _original(move, variable, kind)
            fit = forecast.probability(move, variable, context, change) if change != 0 else 0.0
            if kind != OVERFLOW and change != 0:
                fit *= bounds.breach(move, variable, levels, move.level + (change - move.change))[0]
            elif change != 0:
                # A wrap starts at a limit, where the step that passes it has never been seen.
                fit = max(fit, tallies.share(variable.changes, change, move.noise, 0.0))
                if abs(change) < min(NEAR_STEPS * variable.typical, NEAR_WORD * abs(move.change)):
                    fit = max(fit, NEAR_WORD_FIT)
        move.odds[kind] = faulty * share * fit
        lookalike += fit * oddities.lookalike_rate(variable, kind)
    forecast.probability(move, variable, context, move.change)  # learning needs the fits of the change itself
    return lookalike


@step
def _name_fault(move: Record, honest: float) -> float:
    """Pick the likeliest kind, and return the odds of all kinds together."""
    total = 0.0
    for kind in range(UNEXPECTED + 1):
        total += move.odds[kind]
        if move.odds[kind] > move.odds[move.kind] and kind != OVERFLOW:
            move.kind = kind
    if BOUND_FIRST * move.odds[OUT_OF_RANGE] > move.odds[move.kind] and move.kind != RESET:
        move.kind = OUT_OF_RANGE
    # A reset from just below a word's end is a wrap, so it is no rival.
    if move.odds[OVERFLOW] > CERTAIN_OVERFLOW * (total - move.odds[OVERFLOW] - move.odds[RESET] + honest):
        move.kind = OVERFLOW
    return total


@step
def _may_be_a_new_mechanic(move: Record, variable: Record) -> bool:
    """Whether the change only breaks the variable's own habits and leads to an ordinary level, as a first meal does."""
    stage = move.likeliest
    related = stage == RELATION or (stage <= RATIO and move.lead_rate < STEADY_LEAD)
    return not related and (move.level == 0 or bounds.within(variable, move.level))


@step
def _record_size(move: Record, model: Record, variable: Record) -> float:
    """The evidence in passing all earlier changes, while a young model has little but sizes to go by."""
    # A rare lead makes a special event, and one that always moves makes a frame of steady motion.
    everyday = oddities.SPECIAL < move.lead_rate < STEADY_LEAD and move.likeliest > RATIO
    if not everyday or variable.moves < RECORD_FROM or model.events >= RECORD_UNTIL:
        return 0.0
    largest = move.grain
    for i in range(len(variable.changes)):
        if variable.changes[i].mass > 0:
            largest = max(largest, abs(variable.changes[i].value))
    excess = max(math.log(abs(move.change) / largest), 0.0)
    return float(min(RECORD_WEIGHT * excess, RECORD_MOST) * (1 - model.events / RECORD_UNTIL))


@step
def _weigh_young(move: Record, variable: Record) -> None:
    """One of a variable's first changes is suspect only if it is a machine word, or out of all proportion."""
    word = precision.wrapped_word(move, variable.typical)
    wraps = word > 2**8 and abs(abs(move.change) / word - 1) < 2**-8
    known = variable.typical + (0.0 if math.isnan(move.before) else abs(move.before))
    if wraps and word > 2**16 and (variable.moves > 0 or move.level < 0):  # else it may be an id that says "none"
        move.kind, move.evidence = OVERFLOW, YOUNG_OVERFLOW
    elif wraps or 0 < DWARFING * known < abs(move.change):
        move.evidence = 1.0  # too early to be sure of, but it must not become the variable's idea of normal


@inlined_step
def weigh(move: Record, model: Record, variable: Record, context: Record, levels: Floats) -> None:
    """Set the move's evidence and its likeliest kind of fault."""
    ordinary = forecast.probability(move, variable, context, move.change)
    move.expected = forecast.expected_change(move, variable, context)
    move.kind, move.evidence, move.resemblance = JUMP, -math.inf, 0.0
    if variable.moves < FEWEST_MOVES:
        _weigh_young(move, variable)
        return
    passable = bounds.breach(move, variable, levels, move.level)[0]
    faulty, honest = prior(model, variable), ordinary * passable
    for kind in range(FLIP, OVERFLOW + 1):
        move.odds[kind] = 0.0
    move.odds[JUMP] = faulty * _jump(move, variable)
    move.odds[OUT_OF_RANGE] = UNCLAMPED * ordinary * (1 - passable)
    out_of_turn = FAULT_RATE / model.active * (1 - move.chance) / move.chance
    move.odds[UNEXPECTED] = UNEXPECTED_SHARE * out_of_turn * _wild(move, move.change, variable.typical)
    excused = 0.0
    wild = move.odds[JUMP] + move.odds[UNEXPECTED]
    if move.level == 0 or honest < min(faulty, wild * math.exp(-PLAINLY_HONEST)):
        excused = _try_named_faults(move, variable, context, levels, faulty) + oddities.probability(move, variable)
    fault = _name_fault(move, honest)
    move.resemblance = move.odds[move.kind] / (move.odds[move.kind] + honest)

    recent = forecast.recent_size(context) if context.weight > 0 else 0.0
    scale = variable.typical + 0.5 * max(abs(move.expected), recent)
    move.evidence = math.log(fault / (honest + excused * passable))
    move.evidence += SIZE_WEIGHT * math.log1p(abs(move.change - move.expected) / scale)
    move.evidence -= YOUTH / variable.moves + STRANGE_EVENT / (1.0 + max(move.precedents, context.weight))
    move.evidence -= oddities.allowance(move, model, variable)
    if -RECORD_MOST < move.evidence < 0:
        raised = move.evidence + _record_size(move, model, variable)
        move.evidence = raised if raised >= 0 else move.evidence  # or honest records would count as oddities
    if move.evidence > MILD and move.kind != OVERFLOW and _may_be_a_new_mechanic(move, variable):
        move.evidence = MILD + MILD_SLOPE * (move.evidence - MILD)
