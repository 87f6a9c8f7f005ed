"""Second thoughts on a suspect change, from the other changes of its event."""

import math

from glitchwatch_detectors.compiled import inlined_step, step
from glitchwatch_detectors.surprise import echoes, faults, forecast, precedents
from glitchwatch_detectors.surprise.desk import Event, Knowledge
from glitchwatch_detectors.surprise.layout import (
    NOBODY,
    OUT_OF_RANGE,
    OVERFLOW,
    OWN_LEVEL,
    RATIO,
    RECALL,
    RELATION,
    Record,
    Records,
)
from glitchwatch_detectors.surprise.moves import REPETITIVE

VOUCHED = 4.0
"""Taken off the evidence against a change that the rest of the event bears out."""
IN_BULK = 2.0
BULK = 4.0
"""Taken off where two variables make new changes of BULK times their typical ones, which one fault does not cause."""
FOLLOWING = 3.0
"""Taken off where the variable has just raised an alarm for another entity."""
MOST_WITNESSES = 8
"""Only the rarest moves are heard, so that the cost stays linear."""
MOST_IN_SUM = 4
"""Two known events in one tick excuse an event of at most so many moves."""


@step
def _holds(move: Record, variable: Record, stage: int) -> bool:
    gate = variable.gates[move.gates[stage]]
    return bool(gate.hits > gate.misses + 1 and forecast.is_exact(move, move.guesses[stage], move.change))


@step
def _bears_out(witness: Record, variable: Record, v: int) -> bool:
    """Whether a move is exactly what a trusted relation makes of `v`. A fault in `v` would have broken that."""
    if witness.lead == v and _holds(witness, variable, RATIO):
        return True
    if _holds(witness, variable, RELATION):
        for i in range(variable.term_count):
            if variable.terms[i].variable == v and variable.terms[i].feature != OWN_LEVEL:
                return True
    return False


@step
def _is_transfer(move: Record, witness: Record) -> bool:
    """Whether a change that breaks no rule has the very size of an honest one, as money has of a loan."""
    equal = (
        abs(abs(move.change) - abs(witness.change)) <= move.noise and abs(move.change) > faults.COUNTABLE * move.grain
    )
    return bool(equal and witness.evidence < 0 and move.likeliest > RATIO)


@step
def _is_sum(move: Record, witness: Record, known: Knowledge, event: Event) -> bool:
    """Whether a change is the sum of what the witness always brings, and of another change that is known."""
    if witness.echo == NOBODY:
        return False
    echo = known.echoes[witness.echo]
    if (
        echo.together == 0
        or echo.partner != move.variable
        or echo.partner_change.hits < 3 * (1 + echo.partner_change.misses)
    ):
        return False
    rest = move.change - echo.partner_change.value
    if abs(rest) <= move.noise:
        return False
    for stage in (RECALL, RATIO):
        if move.lead != witness.variable and forecast.is_exact(move, move.guesses[stage], rest):
            return True
    slot = echoes.find(known.echoes, move.variable, rest)
    if slot == NOBODY or known.variables[move.variable].repeating < 0.5:
        return False
    other = known.echoes[slot]
    if other.together <= other.apart:
        return bool(abs(rest) > 10 * abs(echo.partner_change.value))
    return bool(other.partner != witness.variable and event.changes[other.partner] != 0)


@step
def _is_bulk(move: Record, variable: Record) -> bool:
    """Whether a variable that mostly repeats itself makes a large change that is new."""
    return bool(move.echo == NOBODY and variable.repeating > REPETITIVE and abs(move.change) > BULK * variable.typical)


@inlined_step
def hear(moves: Records, known: Knowledge, event: Event) -> None:
    top = -math.inf
    for m in range(len(moves)):
        top = max(top, moves[m].evidence)
    if top < -VOUCHED:
        return
    heard = min(len(moves), MOST_WITNESSES)
    coincidence, bulky = False, 0
    for m in range(heard):
        bulky += _is_bulk(moves[m], known.variables[moves[m].variable])
        for w in range(heard):
            coincidence |= _is_sum(moves[m], moves[w], known, event)
    for m in range(len(moves)):
        move, vouched = moves[m], coincidence and len(moves) <= MOST_IN_SUM
        for w in range(heard):
            vouched |= _bears_out(moves[w], known.variables[moves[w].variable], move.variable)
            vouched |= w != m and _is_transfer(move, moves[w])
        if vouched and move.kind not in (OVERFLOW, OUT_OF_RANGE):
            move.evidence -= VOUCHED
        elif bulky > 1 and move.kind != OVERFLOW:
            move.evidence -= IN_BULK
        if precedents.follows_another(
            known.model, known.variables[move.variable], event.traces[move.variable], event.tick
        ):
            move.evidence -= FOLLOWING if move.kind != OVERFLOW else 0.0
