"""Learns an event that has been judged: in full if it is accepted, else only as a slight doubt about the rules."""

import math

from glitchwatch_detectors.compiled import inlined_step, step
from glitchwatch_detectors.surprise import (
    absences,
    amounts,
    bounds,
    company,
    echoes,
    fitting,
    oddities,
    pools,
    relations,
    renewal,
    trust,
)
from glitchwatch_detectors.surprise.desk import Event, Knowledge
from glitchwatch_detectors.surprise.layout import (
    MISSING,
    NOBODY,
    Record,
    Records,
)
from glitchwatch_detectors.surprise.moves import remember

FIRST_FIT = 8
FIT_INTERVAL = 64
"""Fits come at doubling intervals, up to so many moves for each variable that there is to search."""


@step
def _own_context(move: Record, model: Record, contexts: Records, desk: Record) -> Record:
    slot, new = pools.claim(contexts, move.key)
    if new:
        model.crowding += move.caused and contexts[slot].weight > 0
        contexts[slot] = desk.blank[0]
        contexts[slot].key, contexts[slot].variable, contexts[slot].lead = move.key, move.variable, move.lead
    contexts[slot].standing += 1
    return contexts[slot]


@inlined_step
def _learn_relations(moves: Records, known: Knowledge, event: Event, desk: Record) -> None:
    relations.keep_example(known.model, known.variables, moves[0], event.changes, event.levels)
    for m in range(len(moves)):
        v = moves[m].variable
        variable = known.variables[v]
        if variable.moves >= max(variable.next_fit, FIRST_FIT):
            variable.next_fit = variable.moves + min(variable.moves, FIT_INTERVAL * max(known.model.active, 16.0))
            if fitting.refit(desk.bench, known, v):
                trust.forget_relation(known.contexts, variable, v)


@inlined_step
def _accept(move: Record, context: Record, known: Knowledge, event: Event, trusted: bool) -> None:
    variable = known.variables[move.variable]
    known.model.active += variable.moves == 0
    amounts.learn(move, variable, context)
    echoes.learn(known.echoes, move, event.changes)
    oddities.learn(move, known.model, variable, trusted)


@inlined_step
def learn(moves: Records, known: Knowledge, event: Event, desk: Record, weight: float) -> None:
    accepted = weight == 1
    if accepted and desk.top > 0 and desk.reports[0].kind == MISSING:
        known.variables[desk.reports[0].variable].lookalikes[MISSING] += 1
    absences.learn_habits(known.variables, event, weight)
    failed = NOBODY
    for m in range(len(moves)):
        move = moves[m]
        variable, trace = known.variables[move.variable], event.traces[move.variable]
        context = _own_context(move, known.model, known.contexts, desk)
        if renewal.has_failed(move, context) and not known.model.pinned:
            failed = m
        trust.learn(move, variable, context, weight)
        company.learn_companions(move, variable, moves, event.changes, weight)
        if accepted:
            _accept(move, context, known, event, desk.trusted != 0)
        if not math.isnan(move.level):
            # Coming back from beyond a sure limit must not teach that there is none.
            returning = trace.astray and bounds.is_past_sure_limit(variable, move.before)
            trace.astray = (trace.astray or not accepted) and not bounds.within(variable, move.level)
            if accepted and not (trace.astray or returning):
                bounds.learn_level(move, variable, event.levels)
        remember(move, variable, trace, accepted or move.evidence < 0)
    company.learn_pattern(known.patterns, desk.pattern, weight)
    if accepted and not desk.partial:
        _learn_relations(moves, known, event, desk)
    if failed != NOBODY:
        renewal.forget(known, moves[failed].variable, moves[failed].lead)
    known.model.events += 1
