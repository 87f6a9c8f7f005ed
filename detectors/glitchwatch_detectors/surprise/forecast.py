"""The probability of a variable's change, given that it moves and given the rest of the event.

A forecast asks its stages in turn. Each answers with the trust that it has earned in this context, and
passes the remaining doubt on:  p = trust₁ fit₁ + doubt₁ (trust₂ fit₂ + doubt₂ (... + tail)).
So one stage that has always been right makes every other change improbable.
"""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise import tallies
from glitchwatch_detectors.surprise.layout import (
    ANY_CHANGE,
    ANY_LEVEL,
    ANY_SIZE,
    DOWN,
    ERROR_BINS,
    GUESSES,
    LOCAL_CHANGE,
    LOCAL_LEVEL,
    LOCAL_SIZE,
    PACED,
    RATIO,
    REPEAT,
    STAGES,
    TREND,
    UP,
    Record,
)

FIRST_TRUST = 0.2
FIRST_SIZE_TRUST = 0.6
INHERITED_CASES = 1.5
"""What the variable's other contexts have taught counts as so many cases in this one."""
YOUNG_CONTEXT = 20.0
WIDEST_ERROR = 0.5
"""A guess that is off by more than this share of its scale has missed."""
TYPICAL_IN_SCALE = 0.5
ERROR_PRIOR = 0.05
TAIL_WIDTH = 0.6
TAIL_WIDTH_BY_SPREAD = 0.3
SIZE_MEMORY = 64.0
RATIO_VOTES = 4.0


@step
def guess_course(move: Record, context: Record, trace: Record) -> None:
    """Guess from the lead's change and from the entity's last changes. NaN abstains."""
    move.guesses[RATIO] = context.ratio * move.lead_change if context.ratio_votes > 0 else math.nan
    move.guesses[REPEAT] = trace.change if trace.change != 0 else math.nan
    bending = trace.earlier != 0 and abs(trace.change - trace.earlier) > move.noise
    move.guesses[TREND] = 2 * trace.change - trace.earlier if bending else math.nan
    uneven = trace.gap > 0 and move.gap > 0 and abs(move.gap - trace.gap) > 1e-4 * move.gap
    move.guesses[PACED] = trace.change * move.gap / trace.gap if uneven else math.nan


@step
def weigh_stages(move: Record, variable: Record, context: Record) -> None:
    for stage in range(STAGES):
        if stage < GUESSES:
            abstains = not abs(move.guesses[stage]) > move.noise
        elif stage in (LOCAL_LEVEL, ANY_LEVEL):
            abstains = math.isnan(move.level) or (stage == LOCAL_LEVEL and context.weight == 0)
        else:
            abstains = context.weight == 0 and stage in (LOCAL_CHANGE, LOCAL_SIZE)
        if abstains:
            move.trust[stage], move.doubt[stage] = 0.0, 1.0
            continue
        general, local = variable.gates[move.mood, stage], context.gates[move.mood, stage]
        first = FIRST_SIZE_TRUST if stage >= LOCAL_SIZE else FIRST_TRUST
        inherited = (general.misses + 1.0 - first) / (general.hits + general.misses + 1.0)
        cases = local.hits + local.misses
        prior = INHERITED_CASES
        if stage < LOCAL_SIZE:
            prior *= tallies.LAW_CASES / (tallies.LAW_CASES + local.hits)
        doubt = (local.misses + prior * inherited) / (cases + prior)
        move.trust[stage], move.doubt[stage] = 1.0 - doubt, doubt


@step
def error_scale(variable: Record, guess: float) -> float:
    return float(WIDEST_ERROR * (abs(guess) + TYPICAL_IN_SCALE * variable.typical))


@step
def _error_bin(move: Record, scale: float, error: float) -> int:
    """0 for an exact guess, then one bin for each halving of the error below `scale`; -1 for a miss."""
    if error <= 0.5 * move.cell:
        return 0
    if not error < scale:
        return -1
    return min(1 - math.frexp(error / scale)[1], ERROR_BINS - 1)


@step
def _guess_fit(move: Record, variable: Record, stage: int, change: float) -> float:
    scale = error_scale(variable, move.guesses[stage])
    index = _error_bin(move, scale, abs(change - move.guesses[stage]))
    move.exact[stage] = index == 0
    if index < 0:
        return 0.0
    total = variable.error_totals[stage]
    prior = ERROR_PRIOR * tallies.LAW_CASES / (tallies.LAW_CASES + variable.errors[stage, 0]) if index > 0 else 0.5
    found = (variable.errors[stage, index] + prior) / (total + 1.0)
    if index == 0:
        return float(found)
    width = scale * (4.0 if index == ERROR_BINS - 1 else 2.0) / (1 << index)
    return float(found * min(move.cell / width, 0.5))


@step
def _tail(variable: Record, change: float, log_size: float) -> float:
    """The density of log |change| for what no stage foresaw: it falls with the distance from all known sizes."""
    entry = variable.changes[tallies.nearest(variable.changes, change, log_size, -1)]
    width = TAIL_WIDTH + TAIL_WIDTH_BY_SPREAD * variable.log_spread
    found = 0.25 / width * math.exp(-min(abs(entry.log_size - log_size) / width, 200.0))
    if entry.value * change > 0:
        return float(found)
    return float(found * NEW_SIGN)


NEW_SIGN = 0.3


@step
def probability(move: Record, variable: Record, context: Record, change: float) -> float:
    """The probability of a change that is not zero. Leaves each stage's part in `move.fits`."""
    log_size = math.log(abs(change))
    cell = min(move.cell / abs(change), 0.7)
    level = move.level + (change - move.change)
    total, reach = 0.0, 1.0
    for stage in range(STAGES):
        fit = 0.0
        if move.trust[stage] == 0:
            pass
        elif stage < GUESSES:
            fit = _guess_fit(move, variable, stage, change)
        elif stage == LOCAL_LEVEL:
            fit = tallies.share(context.levels, level, move.noise, move.before)
        elif stage == LOCAL_CHANGE:
            fit = tallies.share(context.changes, change, move.noise, 0.0)
        elif stage == ANY_LEVEL:
            fit = tallies.share(variable.levels, level, move.noise, move.before)
        elif stage == ANY_CHANGE:
            fit = tallies.share(variable.changes, change, move.noise, 0.0)
        elif stage == LOCAL_SIZE:
            fit = cell * tallies.density(context.changes, change, log_size, context.weight)
        else:
            fit = cell * tallies.density(variable.changes, change, log_size, variable.moves[DOWN] + variable.moves[UP])
        move.fits[stage] = fit
        total += reach * move.trust[stage] * fit
        reach *= move.doubt[stage]
    move.fits[STAGES] = cell * _tail(variable, change, log_size)
    return float(total + reach * move.fits[STAGES] + 1e-300)


@step
def likeliest_stage(move: Record) -> int:
    best, most, reach = ANY_SIZE, 0.0, 1.0
    for stage in range(STAGES):
        if reach * move.trust[stage] > most:
            best, most = stage, reach * move.trust[stage]
        reach *= move.doubt[stage]
    return best


@step
def learn_trust(move: Record, variable: Record, context: Record, weight: float) -> None:
    """Credit each stage with its part in foreseeing the change. Later stages learn only from what is left."""
    later = move.fits[STAGES] + 1e-300
    for stage in range(STAGES - 1, -1, -1):
        own = move.trust[stage] * move.fits[stage]
        later = own + move.doubt[stage] * later
        move.fits[stage] = own / later
    inherited = YOUNG_CONTEXT / (YOUNG_CONTEXT + context.weight)
    for stage in range(STAGES):
        if move.trust[stage] == 0:
            continue
        part = move.fits[stage]
        if move.exact[stage] if stage < GUESSES else (part > 0 and stage in (LOCAL_CHANGE, ANY_CHANGE)):
            part = 1.0
        tallies.count_outcome(context.gates[move.mood, stage], weight * part, weight * (1 - part))
        general = weight * inherited
        tallies.count_outcome(variable.gates[move.mood, stage], general * part, general * (1 - part))
        if stage < GUESSES and part > 0:
            _learn_error(move, variable, stage, weight * part)
        weight *= 1 - part
        if weight < 1e-4:
            return


@step
def _learn_error(move: Record, variable: Record, stage: int, weight: float) -> None:
    guess = move.guesses[stage]
    index = _error_bin(move, error_scale(variable, guess), abs(move.change - guess))
    if index > 0:  # errors of one size vouch for those a little larger and smaller
        variable.errors[stage, max(index - 1, 1)] += 0.2 * weight
        variable.errors[stage, min(index + 1, ERROR_BINS - 1)] += 0.2 * weight
    variable.errors[stage, index] += weight if index == 0 else 0.6 * weight
    variable.error_totals[stage] += weight
    if variable.error_totals[stage] > tallies.MEMORY:
        variable.error_totals[stage] *= 0.5
        for i in range(ERROR_BINS):
            variable.errors[stage, i] *= 0.5


@step
def learn_change(move: Record, variable: Record, context: Record) -> None:
    log_size = math.log(abs(move.change))
    tallies.add_change(variable.changes, move.change, log_size, move.noise)
    tallies.add_change(context.changes, move.change, log_size, move.noise)
    if not math.isnan(move.level):
        tallies.add_level(context.levels, move.level, move.noise)
    context.weight += 1
    context.standing += 1

    variable.moves[UP if move.change > 0 else DOWN] += 1
    moves = variable.moves[DOWN] + variable.moves[UP]
    rate = 1.0 / min(moves, SIZE_MEMORY)
    if moves > 1:
        variable.log_spread += rate * (abs(log_size - variable.log_size) - variable.log_spread)
    variable.log_size += rate * (log_size - variable.log_size)
    variable.typical = math.exp(variable.log_size)
    variable.grain = move.cell

    if move.lead_change != 0:  # the ratio is elected by a running majority
        if context.ratio_votes > 0 and abs(move.change - move.guesses[RATIO]) <= 0.5 * move.cell:
            context.ratio_votes = min(context.ratio_votes + 1, RATIO_VOTES)
        elif context.ratio_votes > 1:
            context.ratio_votes -= 1
        else:
            context.ratio, context.ratio_votes = move.change / move.lead_change, 1


@step
def kept_course(move: Record, variable: Record) -> bool:
    error = abs(move.change - move.guesses[REPEAT])
    if abs(move.change - move.guesses[TREND]) < error:
        error = abs(move.change - move.guesses[TREND])
    if abs(move.change - move.guesses[PACED]) < error:
        error = abs(move.change - move.guesses[PACED])
    return bool(error <= SMOOTH_ERROR * error_scale(variable, move.change))


SMOOTH_ERROR = 0.15
