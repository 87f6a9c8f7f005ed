"""Invariants of a variable's level: firm bounds, never negative, never above another, a fixed set of values."""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.contract import Floats
from glitchwatch_detectors.surprise import tallies
from glitchwatch_detectors.surprise.layout import DOWN, NOBODY, UP, Record

FIRM_TOUCHES = 3
"""A bound on which the level has landed so often is a limit and not just a record."""
SURE_TOUCHES = 20
"""One that has stopped it so often and has never moved is sure."""
FIRST_NEGATIVE = 0.3
NEW_LEVEL = 3.0
"""How much likelier than an exception to any other law a first negative level is, and a new one in a fixed set."""
FEWEST_LANDINGS = 30


@step
def edge(variable: Record, level: float, noise: float) -> int:
    """1 at a lower bound that is firm or zero, 2 at such an upper bound, else 0."""
    for side in (DOWN, UP):
        bound = variable.bounds[side]
        if abs(level - bound.level) <= noise and (bound.level == 0 or bound.touches >= FIRM_TOUCHES):
            return 1 + side
    return 0


@step
def ceiling(variable: Record, levels: Floats) -> float:
    """The level of the variable that this one has often reached and never passed, or NaN."""
    return float(levels[variable.ceiling]) if variable.ceiling_touches >= FIRM_TOUCHES else math.nan


@step
def at_edge(variable: Record, levels: Floats, v: int) -> bool:
    """Whether a limit may be what keeps the variable still."""
    return bool(levels[v] == 0 or edge(variable, levels[v], 0.0) > 0 or levels[v] == ceiling(variable, levels))


@step
def clamped(move: Record, variable: Record, change: float) -> float:
    """A change cut short at the limit that it would pass, as games do."""
    low, high = variable.bounds[DOWN], variable.bounds[UP]
    if abs(change - move.change) <= move.noise:
        return change  # the guess was right, and `breach` says whether the limit is one
    if change > move.refill > move.noise and max(high.touches, variable.ceiling_touches) >= FIRM_TOUCHES:
        return float(move.refill)
    if change < low.level - move.before < -move.noise and low.touches >= FIRM_TOUCHES:
        return float(low.level - move.before)
    return change


@step
def full(variable: Record, levels: Floats) -> float:
    """The level to which a refill would go."""
    top = ceiling(variable, levels)
    return float(variable.bounds[UP].level) if math.isnan(top) and variable.bounds[UP].touches > 0 else top


@step
def _leaves_set(variable: Record, before: float, level: float, noise: float) -> bool:
    """Whether a variable that has only ever taken a few values goes from one of them to another value."""
    if variable.new_landings > len(variable.levels) or variable.known_landings < FEWEST_LANDINGS:
        return False
    return (
        tallies.share(variable.levels, before, noise, math.nan)
        > 0
        == tallies.share(variable.levels, level, noise, math.nan)
    )


@step
def breach(move: Record, variable: Record, levels: Floats, level: float) -> tuple[float, float]:
    """The chance that honest play passes the limit that `level` passes, and that limit; (1, NaN) if there is none."""
    low, high = variable.bounds[DOWN], variable.bounds[UP]
    chance, limit = 1.0, math.nan
    if low.touches == 0 or math.isnan(level):
        return chance, limit
    top = ceiling(variable, levels)
    if level > top + move.noise and move.before <= top + move.noise:
        return tallies.exception_rate(0.0, variable.ceiling_touches), top
    if level > high.level + move.noise:
        if move.before <= high.level + move.noise and high.touches >= FIRM_TOUCHES and not top > high.level:
            chance, limit = tallies.exception_rate(high.breaks, high.touches), high.level
    elif level < low.level - move.noise:
        if move.before >= low.level - move.noise and low.touches >= FIRM_TOUCHES:
            chance, limit = tallies.exception_rate(low.breaks, low.touches), low.level
        if level < -move.noise and min(low.level, move.before) >= 0:
            negative = FIRST_NEGATIVE * tallies.exception_rate(0.0, variable.near_zero)
            if negative < chance:
                chance, limit = negative, 0.0
    elif _leaves_set(variable, move.before, level, move.noise):
        chance = NEW_LEVEL * tallies.exception_rate(0.0, variable.known_landings)
    return min(chance, 1.0), limit


@step
def is_past_sure_limit(variable: Record, level: float) -> bool:
    bound = variable.bounds[UP if level > variable.bounds[UP].level else DOWN]
    return bool(bound.touches >= SURE_TOUCHES and bound.breaks == 0 and not within(variable, level))


@step
def within(variable: Record, level: float) -> bool:
    return bool(variable.bounds[DOWN].level <= level <= variable.bounds[UP].level)


@step
def _stretch(bound: Record, level: float, outwards: float, noise: float) -> None:
    beyond = outwards * (level - bound.level)
    if bound.touches == 0 or beyond > noise:
        if bound.touches >= FIRM_TOUCHES:
            bound.breaks += 1
        bound.level, bound.touches = level, 1
    elif beyond >= -noise:
        bound.touches += 1


@step
def learn_level(move: Record, variable: Record, levels: Floats) -> None:
    if variable.bounds[DOWN].touches == 0 or not within(variable, move.before):
        _stretch(variable.bounds[DOWN], move.before, -1.0, move.noise)
        _stretch(variable.bounds[UP], move.before, 1.0, move.noise)
    _stretch(variable.bounds[DOWN], move.level, -1.0, move.noise)
    _stretch(variable.bounds[UP], move.level, 1.0, move.noise)
    if move.change < 0 <= move.level < -move.change:
        variable.near_zero += 1
    known = tallies.add_level(variable.levels, move.level, move.noise)
    variable.known_landings = variable.known_landings + 1 if known else 0
    variable.new_landings += not known

    if variable.ceiling_touches > 0:
        if move.level > levels[variable.ceiling] + move.noise:
            variable.ceiling_touches = 0
        elif move.change > 0 and move.level >= levels[variable.ceiling] - move.noise:
            variable.ceiling_touches += 1
    elif move.change > 0 and abs(move.level) > 3 * move.grain:  # small numbers are often equal by chance
        variable.ceiling = NOBODY
        for other in range(len(levels)):
            if levels[other] == move.level and other != move.variable:
                variable.ceiling, variable.ceiling_touches = other, 1
                return
