"""The probability of a variable's change, given that it moves and given the rest of the event.

A forecast asks its stages in turn. Each answers with the trust that it has earned in this context, and
passes the remaining doubt on:  p = trust₁ fit₁ + doubt₁ (trust₂ fit₂ + doubt₂ (... + tail)).
So one stage that has always been right makes every other change improbable.
"""

import math

import numpy as np

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise import company, extremes, tallies
from glitchwatch_detectors.surprise.layout import (
    ANY_CHANGE,
    ANY_LEVEL,
    EMPTY,
    ERROR_BINS,
    GUESSES,
    LOCAL_CHANGE,
    LOCAL_LEVEL,
    LOCAL_SIZE,
    PROPORTION,
    RECENT_SIZE,
    REFILL,
    RELATION,
    REPEAT,
    SEQUEL,
    STAGES,
    Record,
)

WIDEST_ERROR = 0.5
"""A guess that is off by more than this share of itself, plus half the typical change, has missed."""
ERROR_PRIOR = 0.2
"""The cases that each size of error starts with."""
FINEST_CELL = 0.002
"""Designers like round numbers, so two values agree by chance at least about this often."""
NEAR_WIDTH = 1.25
"""A normal distribution's standard deviation over its mean deviation."""
TAIL_WIDTH = 0.6
TAIL_WIDTH_BY_SPREAD = 0.3
"""The tail falls by an e-fold over so many e-folds of size, and this share of the spread of log sizes."""
NEGLIGIBLE = 0.1
"""Later stages are not asked once they could add at most this share to what the guesses gave."""
KNOWN_CAUSE = 30
"""After so many moves a cause has sizes of its own, and those of other causes no longer excuse a change."""
NEW_SIGN = 0.5
ONE_WAY = 90.0
"""The tail's weight for a direction never taken, which halves after so many moves: some totals only rise."""


@step
def cell(move: Record, change: float) -> float:
    """The width of the range of changes that count as this one: it turns a density into a probability."""
    return float(max(move.grain, FINEST_CELL * abs(change)))


@step
def log_cell(move: Record, change: float) -> float:
    """The same for a density of log |change|."""
    return min(cell(move, change) / abs(change), math.log(2.0))


@step
def is_loose(stage: int) -> bool:
    """Whether a stage's guess may be a little off. The others are right or wrong."""
    return stage == RELATION or REPEAT <= stage < GUESSES


@step
def error_scale(variable: Record, guess: float) -> float:
    return float(WIDEST_ERROR * (abs(guess) + 0.5 * variable.typical))


@step
def is_exact(move: Record, guess: float, change: float) -> bool:
    return bool(abs(change - guess) <= max(0.5 * move.grain, 2e-7 * abs(change)))


@step
def error_bin(move: Record, variable: Record, guess: float, change: float) -> int:
    """0 for an exact guess, then one bin for each halving of the error below its scale; -1 for a miss."""
    if is_exact(move, guess, change):
        return 0
    error = abs(change - guess) / error_scale(variable, guess)
    return min(1 - math.frexp(error)[1], ERROR_BINS - 1) if error < 1 else -1


@step
def _loose_fit(move: Record, variable: Record, stage: int, change: float) -> float:
    index = error_bin(move, variable, move.guesses[stage], change)
    if index < 0:
        return 0.0
    prior = ERROR_PRIOR * tallies.LAW_CASES / (tallies.LAW_CASES + variable.errors[stage, 0]) if index > 0 else 0.5
    share = (variable.errors[stage, index] + prior) / (variable.error_totals[stage] + 1.0)
    if index == 0:
        return float(share)
    width = error_scale(variable, move.guesses[stage]) * (4.0 if index == ERROR_BINS - 1 else 2.0) / (1 << index)
    return float(share * min(cell(move, change) / width, 0.5))


@step
def _near(drift: Record, value: float, cases: float) -> float:
    width = drift.spread + 1.0 / (1.0 + cases) + FINEST_CELL
    width *= NEAR_WIDTH
    return float(0.4 / width * math.exp(-min(0.5 * ((value - drift.mean) / width) ** 2, 200.0)))


@step
def _proportion(move: Record, context: Record, change: float, log_size: float) -> float:
    """The density of log |change| if the change is roughly proportional to the lead's."""
    if not change * move.lead_change * context.ratio > 0:
        return 0.0
    return _near(context.proportion, log_size - math.log(abs(move.lead_change)), float(context.weight))


@step
def _tail_width(variable: Record) -> float:
    return float(TAIL_WIDTH + TAIL_WIDTH_BY_SPREAD * min(variable.log_spread, 2.0))


@step
def _tail(variable: Record, change: float, log_size: float) -> float:
    """The density of log |change| for what no stage foresaw: it falls with the distance from all known sizes."""
    entry = variable.changes[tallies.nearest(variable.changes, change, log_size)]
    width = _tail_width(variable)
    span = 4 * width  # of the sizes near known ones, so that the density sums to about 1
    for i in range(1, len(variable.changes)):
        if variable.changes[i].mass > 0:
            span += min(abs(variable.changes[i].log_size - variable.changes[i - 1].log_size), 2 * width)
    density = math.exp(-min(abs(entry.log_size - log_size) / width, 200.0)) / span
    return float(density if entry.value * change > 0 else density * NEW_SIGN * ONE_WAY / (ONE_WAY + variable.moves))


@step
def _borrows(move: Record, stage: int, own_sizes: bool) -> bool:
    """Whether a stage speaks from changes of other sizes or causes, which are no excuse for a record."""
    if own_sizes and (stage == ANY_CHANGE or (SEQUEL <= stage < GUESSES and move.trust[stage] < move.doubt[stage])):
        return True
    return stage >= RECENT_SIZE


@step
def probability(move: Record, variable: Record, context: Record, change: float) -> float:
    """The probability of a change that is not zero. Leaves each stage's part in `move.fits`."""
    log_size = math.log(abs(change))
    width = log_cell(move, change)
    level = move.level + (change - move.change)
    own_sizes = move.caused and context.weight > KNOWN_CAUSE
    foreseen, borrowed, reach = 0.0, 0.0, 1.0
    for stage in range(STAGES):
        if move.trust[stage] == 0:
            fit = 0.0
        elif is_loose(stage):
            fit = _loose_fit(move, variable, stage, change)
        elif stage < GUESSES:
            fit = 1.0 if is_exact(move, move.guesses[stage], change) else 0.0
        elif stage == LOCAL_CHANGE:
            fit = tallies.share(context.changes, change, move.noise, 0.0)
        elif stage == ANY_CHANGE:
            fit = tallies.share(variable.changes, change, move.noise, 0.0)
            if own_sizes and fit > 0:
                fit = min(fit, width * tallies.density(context.changes, change, log_size, float(context.leftovers)))
        elif stage <= EMPTY:
            fit = 1.0 if is_exact(move, move.refill if stage == REFILL else -move.before, change) else 0.0
        elif stage == LOCAL_LEVEL:
            fit = tallies.share(context.levels, level, move.noise, move.before)
        elif stage == ANY_LEVEL:
            fit = tallies.share(variable.levels, level, move.noise, move.before)
        elif stage == PROPORTION:
            fit = min(width * _proportion(move, context, change, log_size), 1.0)
        elif stage == RECENT_SIZE:
            fit = min(width * _near(context.recent, log_size, float(context.weight)), 1.0)
            fit *= context.rising if change > 0 else 1 - context.rising
        elif stage == LOCAL_SIZE:
            fit = width * tallies.density(context.changes, change, log_size, float(context.leftovers))
        else:
            fit = width * tallies.density(variable.changes, change, log_size, variable.moves)
        move.fits[stage] = fit
        if _borrows(move, stage, own_sizes):
            borrowed += reach * move.trust[stage] * fit
        else:
            foreseen += reach * move.trust[stage] * fit
        reach *= move.doubt[stage]
        if stage < GUESSES and reach < NEGLIGIBLE * foreseen:
            for later in range(stage + 1, STAGES + 1):
                move.fits[later] = 0.0
            return float(foreseen)
    move.fits[STAGES] = width * _tail(variable, change, log_size)
    borrowed += reach * move.fits[STAGES]
    if context.weight > (KNOWN_CAUSE if move.caused else 0):  # a new kind of event has yet to show its sizes
        largest = context.extremes if own_sizes else variable.extremes
        borrowed = min(borrowed, width * extremes.most_density(largest, change, log_size, _tail_width(variable)))
    if own_sizes and context.extremes[company.direction(change)].cases == 0:  # nor has it ever gone this way
        borrowed = min(borrowed, width * tallies.exception_rate(0.0, context.weight))
    return float(foreseen + borrowed + 1e-300)


@step
def recent_size(context: Record) -> float:
    return math.exp(np.float64(context.recent.mean))


@step
def expected_change(move: Record, variable: Record, context: Record) -> float:
    stage = move.likeliest
    if stage < GUESSES:
        return float(move.guesses[stage])
    if stage == RECENT_SIZE:
        return math.copysign(recent_size(context), context.rising - 0.5)
    return tallies.commonest(context.changes) if context.weight > 0 else tallies.commonest(variable.changes)
