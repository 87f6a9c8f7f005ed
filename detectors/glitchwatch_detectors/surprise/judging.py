"""Judges one event: the variables that moved, and those that should have."""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.contract import Floats
from glitchwatch_detectors.surprise import (
    bounds,
    company,
    faults,
    forecast,
    pools,
    precision,
    relations,
    rhythm,
    tallies,
)
from glitchwatch_detectors.surprise.layout import (
    COMPANIONS,
    EMPTY,
    NOBODY,
    REFILL,
    RELATION,
    Record,
    Records,
)


@step
def _rarity(move: Record, variables: Records) -> int:
    """Coarse, so that variables that are about as busy keep their order."""
    return math.frexp(variables[move.variable].moves[company.direction(move.change)] + 1.0)[1]


@step
def collect_moves(moves: Records, variables: Records, changes: Floats, levels: Floats) -> int:
    """List the variables that moved, rarest first, and return their number."""
    count = 0
    for v in range(len(changes)):
        if changes[v] == 0:
            continue
        change = precision.unwound(changes[v], levels[v], variables[v].typical)
        rarity = math.frexp(variables[v].moves[company.direction(change)] + 1.0)[1]
        place = count
        while place > 0 and _rarity(moves[place - 1], variables) > rarity:
            moves[place].variable, moves[place].change = moves[place - 1].variable, moves[place - 1].change
            place -= 1
        moves[place].variable, moves[place].change = v, change
        count += 1
    return count


@step
def situate(move: Record, lead: Record, variable: Record, trace: Record, cause: int, tick: float, level: float) -> None:
    """Work out a move's context: its cause, its lead's direction, and whether it starts from an edge."""
    alone = lead.variable == move.variable
    move.lead = NOBODY if alone else lead.variable
    move.lead_change = 0.0 if alone else lead.change
    move.level, move.before = level, level - move.change
    move.gap = rhythm.gap(trace, tick)
    move.mood = trace.mood
    move.noise = precision.noise(move.change, level)
    move.cell = precision.common_grain(variable.grain, move.change, move.noise)
    move.key = context_key(cause, move.variable, move.lead, move.lead_change, bounds.edge(variable, move.before))


@step
def context_key(cause: int, variable: int, lead: int, lead_change: float, edge: int) -> int:
    return pools.mix(pools.mix(cause, 4 * variable + edge), 2 * (lead + 1) + company.direction(lead_change))


@step
def foresee(move: Record, variable: Record, context: Record, trace: Record, changes: Floats, levels: Floats) -> None:
    forecast.guess_course(move, context, trace)
    move.guesses[RELATION] = relations.predict(variable, move, changes, levels)
    move.guesses[REFILL] = bounds.ceiling(variable, levels) - move.before
    move.guesses[EMPTY] = -move.before
    forecast.weigh_stages(move, variable, context)


@step
def ask_companions(stills: Records, moves: Records, variables: Records) -> None:
    """Note for each variable the steadiest call on it from one that moved."""
    for v in range(len(stills)):
        stills[v].chance, stills[v].caller = 1.0, NOBODY
    for m in range(len(moves)):
        companions = variables[moves[m].variable].companions[company.direction(moves[m].change)]
        for i in range(COMPANIONS):
            companion = companions[i]
            if companion.together > 0:
                cases = companion.together + companion.apart
                chance = tallies.exception_rate(companion.apart, cases)
                still = stills[companion.variable]
                if chance < still.chance:
                    still.chance, still.caller, still.held, still.cases = chance, m, companion.together, cases


@step
def weigh_still(
    still: Record, v: int, model: Record, variable: Record, habit: Record, patterns: Records, key: int, alike: float
) -> float:
    """The evidence that a variable which stood still should have moved. `alike` events had the same pattern."""
    moved = company.seen_with(patterns, key, v)
    chance = tallies.exception_rate(alike, alike + moved)
    if chance < still.chance:
        still.chance, still.held, still.cases = chance, moved, alike + moved
    chance = tallies.exception_rate(habit.misses, habit.hits + habit.misses)
    if chance < still.chance:
        still.chance, still.caller, still.held, still.cases = chance, NOBODY, habit.hits, habit.hits + habit.misses
    chance = min(max(still.chance, alike / (alike + moved + 1.0)), 0.999)
    return math.log(faults.prior(model, variable) * faults.MISSING_SHARE * (1 - chance) / chance)
