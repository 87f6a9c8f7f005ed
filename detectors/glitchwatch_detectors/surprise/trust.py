"""How far each stage of a forecast is trusted: by its record in this context, and failing that in the others."""

import math

from glitchwatch_detectors.compiled import inlined_step, step
from glitchwatch_detectors.surprise import forecast, tallies
from glitchwatch_detectors.surprise.layout import (
    ANY_CHANGE,
    ANY_LEVEL,
    ANY_SIZE,
    EMPTY,
    ERROR_BINS,
    GUESSES,
    LOCAL_CHANGE,
    LOCAL_LEVEL,
    LOCAL_SIZE,
    MOODS,
    PROPORTION,
    RATIO,
    RECALL,
    RECENT_SIZE,
    REFILL,
    RELATION,
    SEQUEL,
    STAGES,
    Record,
    Records,
)

# The trust in a stage before any case.
FIRST_TRUST = 0.2
FIRST_REFILL_TRUST = 0.05
FIRST_LEVEL_TRUST = 0.005
FIRST_SIZE_TRUST = 0.6

INHERITED_CASES = 1.5
"""What the variable's other contexts have taught counts as so many cases in this one..."""
STAGE_LAW = 16.0
LAW_FLOOR = 0.02
"""...and as half of that after STAGE_LAW hits, down to this share: a stage that keeps being right is likely a law."""
ROTE_CASES = 22.0
"""What a stage's record counts for beside that of one exact change."""
YOUNG_CONTEXT = 10.0
"""A context teaches the variable's others until it has about so many cases, lest a busy one speak for all."""
SAID = 0.5
"""A guess made with more trust than this is not made again by a later stage."""
PROPORTIONAL = 0.9
"""The lead's size is of use only if it narrows the spread of sizes to this share."""
LEFTOVER = 0.3
"""A change of which the guesses leave less than this share unexplained was foreseen."""


@step
def gate_of(stage: int, state: int) -> int:
    return stage if state == 0 else STAGES + (state - 1) * GUESSES + stage


@inlined_step
def _abstains(move: Record, context: Record, stage: int) -> bool:
    if stage < GUESSES:
        for earlier in range(stage):  # saying the same again would count one piece of evidence twice
            if move.trust[earlier] > SAID and forecast.is_exact(move, move.guesses[earlier], move.guesses[stage]):
                return True
        return not abs(move.guesses[stage]) > move.noise
    if stage == REFILL:
        return not move.refill > move.noise
    if stage == EMPTY:
        return not abs(move.before) > move.noise
    if context.weight == 0 and stage in (LOCAL_CHANGE, LOCAL_LEVEL, RECENT_SIZE, LOCAL_SIZE):
        return True
    if stage == PROPORTION:
        return bool(
            context.ratio_votes == 0
            or (context.weight > YOUNG_CONTEXT and context.proportion.spread > PROPORTIONAL * context.recent.spread)
        )
    return math.isnan(move.level) and stage in (LOCAL_LEVEL, ANY_LEVEL)


@inlined_step
def weigh(move: Record, variable: Record, context: Record) -> None:
    move.likeliest, most, reach = ANY_SIZE, 0.0, 1.0
    for stage in range(STAGES):
        if _abstains(move, context, stage):
            move.trust[stage], move.doubt[stage] = 0.0, 1.0
            continue
        general, local = variable.gates[move.gates[stage]], context.gates[move.gates[stage]]
        first = FIRST_SIZE_TRUST if stage >= LOCAL_SIZE else FIRST_TRUST
        if REFILL <= stage <= ANY_LEVEL:
            first = FIRST_REFILL_TRUST if stage == REFILL else FIRST_LEVEL_TRUST
        inherited = (general.misses + 1.0 - first) / (general.hits + general.misses + 1.0)
        cases = INHERITED_CASES
        if stage <= PROPORTION:
            cases = INHERITED_CASES * (LAW_FLOOR + STAGE_LAW / (STAGE_LAW + local.hits))
        doubt = (local.misses + cases * inherited) / (local.hits + local.misses + cases)
        if stage in (RECALL, SEQUEL):  # each exact change has a record of its own
            record = move.records[int(stage == SEQUEL)]
            doubt = (record.misses + ROTE_CASES * doubt) / (record.hits + record.misses + ROTE_CASES)
        move.trust[stage], move.doubt[stage] = 1.0 - doubt, doubt
        if reach * move.trust[stage] > most:
            move.likeliest, most = stage, reach * move.trust[stage]
        reach *= doubt


@step
def _learn_error(move: Record, variable: Record, stage: int, weight: float) -> None:
    index = forecast.error_bin(move, variable, move.guesses[stage], move.change)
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
def learn(move: Record, variable: Record, context: Record, weight: float) -> None:
    """Credit each stage with its part in foreseeing the change. Later stages learn only from what is left."""
    later = move.fits[STAGES] + 1e-300
    for stage in range(STAGES - 1, -1, -1):
        own = move.trust[stage] * move.fits[stage]
        later = own + move.doubt[stage] * later + 1e-300
        move.fits[stage] = own / later
    inherited = YOUNG_CONTEXT / (YOUNG_CONTEXT + context.weight)
    for stage in (RELATION, RATIO):  # they keep up their record, for the day that rote does not know a change
        if move.trust[stage] == 0 and abs(move.guesses[stage]) > move.noise:
            hit = weight if forecast.is_exact(move, move.guesses[stage], move.change) else 0.0
            tallies.count_outcome(context.gates[move.gates[stage]], hit, weight - hit)
            tallies.count_outcome(variable.gates[move.gates[stage]], hit * inherited, (weight - hit) * inherited)
    move.foreseen = True
    for stage in range(STAGES):
        if stage == GUESSES:
            move.foreseen = weight < LEFTOVER
        if move.trust[stage] == 0:
            continue
        part = move.fits[stage]
        if (
            forecast.is_exact(move, move.guesses[stage], move.change)
            if stage < GUESSES
            else part > 0 and stage <= ANY_CHANGE
        ):
            part = 1.0
        tallies.count_outcome(context.gates[move.gates[stage]], weight * part, weight * (1 - part))
        general = weight * inherited
        tallies.count_outcome(variable.gates[move.gates[stage]], general * part, general * (1 - part))
        if part > 0 and forecast.is_loose(stage):
            _learn_error(move, variable, stage, weight * part)
        weight *= 1 - part
        if weight < 1e-4:
            return


@step
def forget_relation(contexts: Records, variable: Record, v: int) -> None:
    """A new relation has its trust to earn."""
    for state in range(MOODS):
        gate = gate_of(RELATION, state)
        variable.gates[gate].hits = variable.gates[gate].misses = 0
        for slot in range(len(contexts)):
            if contexts[slot].variable == v:
                contexts[slot].gates[gate].hits = contexts[slot].gates[gate].misses = 0
    variable.error_totals[RELATION] = 0
    for i in range(ERROR_BINS):
        variable.errors[RELATION, i] = 0
