"""Lists the variables that an event moved, and sets up the forecast of each."""

import math

from glitchwatch_detectors.compiled import inlined_step, step
from glitchwatch_detectors.contract import LARGEST
from glitchwatch_detectors.surprise import bounds, company, echoes, forecast, pools, precision, relations, rhythm, trust
from glitchwatch_detectors.surprise.desk import Event, Knowledge
from glitchwatch_detectors.surprise.layout import (
    GUESSES,
    NOBODY,
    PACED,
    RATIO,
    RECALL,
    RELATION,
    REPEAT,
    RESTING,
    ROUGH,
    SEQUEL,
    SMOOTH,
    STAGES,
    TREND,
    Record,
    Records,
)

SMOOTH_ERROR = 0.07
"""A variable keeps its course if a guess from its last changes is within this share of the error scale."""
JOLT = 0.5
"""It is jolted if, having kept its course, it now leaves it by more than this share."""
CONTINUOUS = 0.02
"""A variable whose grain is below this share of its typical change is a measure and not a count."""
STEADY = 8
"""A context's usual change is a guess once it has been right so many times for each miss."""
REPETITIVE = 0.7
"""A variable that repeats so many of its changes says something by making a new one."""


@step
def _rarity(variable: Record, change: float) -> int:
    """Coarse, so that variables that are about as busy keep their order."""
    return math.frexp(1.0 + (variable.rises if change > 0 else variable.moves - variable.rises))[1]


@inlined_step
def collect(moves: Records, variables: Records, event: Event) -> int:
    """List the variables that moved, rarest first, and return their number."""
    count = 0
    for v in range(len(variables)):
        if event.changes[v] == 0:
            continue
        if abs(event.changes[v]) >= LARGEST and variables[v].typical > LARGEST**0.8:
            return 0  # an economy that has outgrown the range: its clipped changes would look like laws
        change = precision.unwound(event.changes[v], event.levels[v], variables[v])
        rarity, place = _rarity(variables[v], change), count
        # Only the first few places matter, which keeps an event with many moves from costing their square.
        if count > company.CANDIDATES:
            last = moves[company.CANDIDATES]
            if rarity < _rarity(variables[last.variable], last.change):
                moves[count].variable, moves[count].change, place = last.variable, last.change, company.CANDIDATES
        while 0 < place <= company.CANDIDATES:
            ahead = moves[place - 1]
            if _rarity(variables[ahead.variable], ahead.change) <= rarity:
                break
            moves[place].variable, moves[place].change = ahead.variable, ahead.change
            place -= 1
        moves[place].variable, moves[place].change = v, change
        count += 1
    return count


@step
def _is_jolted(variable: Record, trace: Record, change: float) -> bool:
    """Whether a continuous variable has left a steady course. A collision does that to several at once."""
    if trace.mood != SMOOTH or variable.grain > CONTINUOUS * variable.typical:
        return False
    error = min(abs(change - trace.change), abs(change - trace.change * (1 + trace.bend)))
    return bool(error > JOLT * forecast.error_scale(variable, trace.change))


@inlined_step
def survey(desk: Record, moves: Records, known: Knowledge, event: Event, cause: int) -> None:
    """Note what holds for the event as a whole. One with unknown changes is learned apart, as if by its cause."""
    desk.partial, desk.jolts = False, 0
    for v in range(len(event.unknown)):
        desk.partial |= event.unknown[v]
    desk.pattern = desk.cause = pools.mix(cause, desk.partial)
    for m in range(len(moves)):
        move = moves[m]
        move.caused = cause != 0
        desk.jolts += _is_jolted(known.variables[move.variable], event.traces[move.variable], move.change)
        desk.pattern ^= company.mark(move.variable, company.direction(move.change))
        move.echo = echoes.find(known.echoes, move.variable, move.change)


@step
def context_of(move: Record, contexts: Records, desk: Record) -> Record:
    return desk.blank[0] if move.slot == NOBODY else contexts[move.slot]


@step
def _guess(move: Record, stage: int, change: float, state: int) -> None:
    """A guess of 0 or NaN abstains. `state` picks the gate that says how far it can be trusted."""
    move.guesses[stage] = change
    move.gates[stage] = trust.gate_of(stage, state)


@step
def _guess_ballot(move: Record, stage: int, ballot: Record) -> None:
    _guess(move, stage, float(ballot.value), echoes.confidence(float(ballot.hits) / (1 + ballot.misses)))
    record = move.records[int(stage == SEQUEL)]
    record.hits, record.misses = ballot.hits - 1, ballot.misses


@step
def _guess_by_rote(move: Record, lead: Record, context: Record, known: Records) -> None:
    """Recall what goes with the lead's exact change, or with the cause alone; and what follows the last change."""
    _guess(move, RECALL, 0.0, 0)
    _guess(move, SEQUEL, 0.0, 0)
    if move.lead == NOBODY and context.usual.hits > STEADY * (1 + context.usual.misses):
        _guess_ballot(move, RECALL, context.usual)
    elif move.lead != NOBODY and lead.echo != NOBODY:
        echo = known[lead.echo]
        if echo.together > 0 and echo.partner == move.variable and echo.partner_change.hits > 0:
            _guess_ballot(move, RECALL, echo.partner_change)
    slot = echoes.find(known, move.variable, move.previous)
    if slot != NOBODY and known[slot].sequel.hits > 0:
        _guess_ballot(move, SEQUEL, known[slot].sequel)


@step
def _guess_course(move: Record, trace: Record) -> None:
    mood = int(trace.mood)
    bending = abs(trace.bend * trace.change) > move.noise
    uneven = trace.gap > 0 and abs(move.gap - trace.gap) > 1e-4 * move.gap
    _guess(move, REPEAT, trace.change, mood)
    _guess(move, TREND, trace.change * (1 + trace.bend) if bending else 0.0, mood)
    _guess(move, PACED, trace.change * move.gap / trace.gap if uneven else 0.0, mood)


@inlined_step
def prepare(move: Record, lead: Record, known: Knowledge, event: Event, desk: Record) -> None:
    """`lead` is the rarest other move, or this one if it is alone."""
    v = move.variable
    variable, trace = known.variables[v], event.traces[v]
    move.lead, move.lead_change = (NOBODY, 0.0) if lead.variable == v else (lead.variable, lead.change)
    move.level, move.before = event.levels[v], event.levels[v] - move.change
    move.lead_rate = 1.0 if move.lead == NOBODY else company.rate(known.model, known.variables[move.lead])
    move.previous = trace.change
    move.refill = bounds.full(variable, event.levels) - move.before
    move.gap = rhythm.gap(known.model, trace, event.tick)
    move.noise = precision.noise(move.change, move.level)
    move.grain = precision.common_grain(variable.grain, move.change, move.noise)
    strange = move.lead != NOBODY and lead.echo == NOBODY and known.variables[move.lead].repeating > REPETITIVE
    shaken = desk.jolts > _is_jolted(variable, trace, move.change)
    circumstances = 4 * bounds.edge(variable, move.before, move.noise) + 2 * shaken + strange
    move.key = pools.mix(
        pools.mix(desk.cause, 16 * v + circumstances), 2 * move.lead + company.direction(move.lead_change)
    )
    move.slot = pools.find(known.contexts, move.key)
    context = context_of(move, known.contexts, desk)

    for stage in range(GUESSES, STAGES):
        move.gates[stage] = stage
    related = RESTING if trace.mood == RESTING else SMOOTH if trace.related else ROUGH
    _guess(move, RELATION, relations.predict(variable, move, event.changes, event.levels), related)
    _guess(move, RATIO, context.ratio * move.lead_change, echoes.confidence(float(context.ratio_votes)))
    _guess_by_rote(move, lead, context, known.echoes)
    _guess_course(move, trace)
    for stage in range(GUESSES):
        move.guesses[stage] = bounds.clamped(move, variable, move.guesses[stage])
    trust.weigh(move, variable, context)
    company.weigh_moving(move, known.model, variable, known.patterns, desk.pattern, event.changes)


@step
def remember(move: Record, variable: Record, trace: Record, believed: bool) -> None:
    """Update the entity's course. After a change that is not believed, it goes on from the last one that was."""
    near = SMOOTH_ERROR * forecast.error_scale(variable, move.change)
    trace.related = abs(move.change - move.guesses[RELATION]) <= near / 5
    trace.mood = ROUGH
    for stage in range(REPEAT, GUESSES):
        if abs(move.change - move.guesses[stage]) <= near:
            trace.mood = SMOOTH
    if believed:
        trace.bend = max(min(1 - trace.change / move.change, 1e30), -1e30) if trace.change != 0 else 0.0
        trace.change, trace.gap = move.change, min(move.gap, 1e30)
    trace.doubted = not believed
