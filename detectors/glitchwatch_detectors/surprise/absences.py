"""Judges the variables that stood still: a free purchase is a change that is missing."""

import math

from glitchwatch_detectors.compiled import inlined_step, step
from glitchwatch_detectors.surprise import bounds, company, faults, oddities, relations, reports, rhythm, tallies
from glitchwatch_detectors.surprise.desk import Event, Knowledge
from glitchwatch_detectors.surprise.layout import COMPANIONS, MISSING, NOBODY, RESTING, STUCK, Record, Records
from glitchwatch_detectors.surprise.moves import CONTINUOUS

MISSING_SHARE = 0.065
"""Of the prior on a fault."""
COMMON_PATTERN = 16
"""A pattern that has been seen so often lacks nothing, unless an exact change says so."""
STEADY_CALL = 0.001
"""A move that calls this steadily for another is named in the finding, even if habit is steadier still."""
FIXED_AMOUNT = 3.0
"""Added to the evidence where even the amount that is missing is known, as a price is."""
ROUNDED_AWAY = 0.5
"""A continuous variable's change rounds to nothing with this chance, times its grain over its typical change."""

# Taken off the evidence where standing still has an innocent explanation.
AT_EDGE = 3.0  # a limit may be what holds it
SHAKEN = 4.0  # a collision may have stopped it
HABIT_ONLY = 0.5  # no other variable calls for it
NO_REPAIR = 1.8  # the event would be new even with its move
NEW_EVENT = 12.0  # both of those: it is simply another kind of event
SLOWING = 6.0  # its last change was next to nothing


@step
def _call(call: Record, caller: int, held: float, exceptions: float, exact: bool) -> None:
    chance = tallies.exception_rate(exceptions, held + exceptions)
    if chance < call.chance:
        call.chance, call.caller, call.held, call.cases, call.exact = chance, caller, held, held + exceptions, exact


@step
def _gather_calls(calls: Records, moves: Records, known: Knowledge, by_rote: bool) -> None:
    for v in range(len(calls)):
        calls[v].chance, calls[v].caller, calls[v].exact = 1.0, NOBODY, False
    for m in range(len(moves)):
        move = moves[m]
        for i in range(COMPANIONS):
            companion = known.variables[move.variable].companions[company.direction(move.change), i]
            if companion.together > 0:
                _call(calls[companion.variable], m, float(companion.together), float(companion.apart), False)
        if by_rote and move.echo != NOBODY and known.echoes[move.echo].together > 0:
            echo = known.echoes[move.echo]
            _call(calls[echo.partner], m, float(echo.together), float(echo.apart), True)


@step
def _amount(v: int, call: Record, moves: Records, known: Knowledge, event: Event) -> float:
    """The change of `v` that has always come with the caller's, or that a law calls for, or 0."""
    if call.caller == NOBODY:
        return 0.0
    if moves[call.caller].echo != NOBODY:
        echo = known.echoes[moves[call.caller].echo]
        if echo.partner == v and echo.together > 0 and echo.partner_change.hits > 8 + 50 * echo.partner_change.misses:
            return float(echo.partner_change.value)
    return relations.owed(known.variables[v], event.changes) if call.cases == call.held else 0.0


@step
def _weigh(v: int, call: Record, moves: Records, known: Knowledge, event: Event, desk: Record, alike: float) -> float:
    """The evidence that variable `v` should have moved. `alike` events have had the same pattern."""
    variable, trace = known.variables[v], event.traces[v]
    edge = bounds.at_edge(variable, event.levels, v)
    moved = company.seen_with(known.patterns, desk.pattern, v)
    _call(call, 0, moved, alike, False)
    if not edge:
        habit = variable.habits[trace.mood]
        _call(call, call.caller if call.chance < STEADY_CALL else NOBODY, float(habit.hits), float(habit.misses), False)
    chance = call.chance if call.exact else max(call.chance, alike / (alike + moved + 1.0))
    continuous = variable.grain < CONTINUOUS * variable.typical and variable.repeating < 0.9
    amount = _amount(v, call, moves, known, event)
    if continuous and amount == 0:
        chance += ROUNDED_AWAY * variable.grain / variable.typical
    chance = min(chance + oddities.lookalike_rate(variable, MISSING), 0.999)

    evidence = math.log(faults.prior(known.model, variable) * MISSING_SHARE * (1 - chance) / chance)
    evidence -= AT_EDGE * edge + SHAKEN * (desk.jolts > 0) + HABIT_ONLY * (call.caller == NOBODY)
    if amount != 0:
        evidence += FIXED_AMOUNT
    elif trace.change != 0 and (continuous or (trace.mood != RESTING and not call.exact)):
        evidence -= SLOWING * max(1 - 3 * abs(trace.change) / variable.typical, 0.0)
    return float(evidence - (NEW_EVENT if call.caller == NOBODY else NO_REPAIR) / (1 + moved))


@step
def _report_missing(
    v: int, evidence: float, call: Record, moves: Records, known: Knowledge, event: Event, desk: Record
) -> None:
    report = reports.open_report(desk, v, MISSING, evidence, 0.0)
    reports.expect_from(report, known.variables[v].changes)
    report.held, report.cases = call.held, call.cases
    report.related[0] = NOBODY if call.caller == NOBODY else moves[call.caller].variable
    amount = _amount(v, call, moves, known, event)
    if amount != 0:
        report.low = report.high = amount


@inlined_step
def judge(calls: Records, moves: Records, known: Knowledge, event: Event, desk: Record) -> None:
    alike = company.seen(known.patterns, desk.pattern)
    # In a known pattern of several moves, a change that usually has another partner is only a coincidence.
    _gather_calls(calls, moves, known, len(moves) == 1 or alike < 1)
    for v in range(len(calls)):
        variable, trace, call = known.variables[v], event.traces[v], calls[v]
        if event.changes[v] != 0 or variable.moves == 0:
            continue
        if event.unknown[v]:
            rhythm.restart(trace)
            continue
        overdue = rhythm.overdue(known.model, variable.rhythm, trace, event.tick)
        if overdue and not bounds.at_edge(variable, event.levels, v):
            report = reports.open_report(desk, v, STUCK, rhythm.SILENCE_EVIDENCE, 0.0)
            reports.expect_from(report, variable.changes)
            report.detail, report.cases = rhythm.gap(known.model, trace, event.tick), variable.rhythm.longest_gap
        called = call.exact or (alike < COMMON_PATTERN and (call.chance < 1 or trace.mood != RESTING))
        if called and len(moves) > 0 and not desk.partial and not relations.cancels_out(variable, event.changes):
            evidence = _weigh(v, call, moves, known, event, desk, alike)
            desk.top = max(desk.top, evidence)
            if evidence >= 0:
                _report_missing(v, evidence, call, moves, known, event, desk)


@inlined_step
def learn_habits(variables: Records, event: Event, weight: float) -> None:
    """Count whether each variable that moved in its entity's last event has moved again."""
    for v in range(len(variables)):
        trace = event.traces[v]
        if trace.mood == RESTING or event.unknown[v]:
            continue
        if event.changes[v] != 0:
            tallies.count_outcome(variables[v].habits[trace.mood], 1.0, 0.0)
            continue
        if not bounds.at_edge(variables[v], event.levels, v):
            tallies.count_outcome(variables[v].habits[trace.mood], 0.0, weight)
        trace.mood = RESTING
