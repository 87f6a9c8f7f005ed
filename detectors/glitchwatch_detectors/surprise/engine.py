"""The loop over a frame's events: judge each, then learn it."""

import math

from glitchwatch_detectors.compiled import inlined_step, lean_kernel, step
from glitchwatch_detectors.contract import Flags, Floats, Integers
from glitchwatch_detectors.surprise import (
    absences,
    eagerness,
    faults,
    learning,
    precedents,
    reports,
    rhythm,
    scaling,
    shifts,
    witnesses,
)
from glitchwatch_detectors.surprise.desk import FINDINGS, Event, Knowledge
from glitchwatch_detectors.surprise.layout import OVERFLOW, SCALED, WRONG_RATE, Record, Records
from glitchwatch_detectors.surprise.moves import collect, context_of, prepare, survey

WARM_UP = 40
"""Events that change something, before any is judged."""
INEXPERIENCE = 150
"""The same, before any but an overflow is a strong anomaly."""
CROWDED, MOST_CONTEXTS_FOR_CAUSES = 8, 256
"""Each cause needs contexts of its own. Every batch pays for their pool, so it grows only in games that have many."""


@inlined_step
def _conclude(move: Record, known: Knowledge, event: Event, desk: Record) -> None:
    """Add what only a run of changes shows, and report the move if it is suspect."""
    variable, trace = known.variables[move.variable], event.traces[move.variable]
    context = context_of(move, known.contexts, desk)
    if desk.eager and variable.moves > 0:
        move.evidence = eagerness.raised(move, variable)
    move.evidence += precedents.persistence(move, known.model, variable, context)
    factor = scaling.proven_factor(variable, move.change, move.grain)
    shifted = shifts.is_shifted(move, variable, context) and move.evidence < precedents.SURE
    if (factor != 0 or shifted) and move.kind != OVERFLOW:
        move.kind, move.evidence = SCALED, max(move.evidence, 0.0) + scaling.EVIDENCE
    desk.top = max(desk.top, move.evidence)
    if move.evidence >= precedents.NOTABLE:
        reports.describe(desk, move, variable, context, event.levels, factor)

    error = rhythm.time_move(known.model, variable.rhythm, trace, event.tick)
    if error != 0:
        report = reports.open_report(desk, move.variable, WRONG_RATE, rhythm.rate_evidence(error), move.change)
        report.detail, report.cases = math.exp(-error), math.exp(variable.rhythm.pace) / rhythm.LAP


@step
def _evidence(model: Record, desk: Record) -> float:
    """Against the event as a whole. It is squeezed to below strong while most of the game has yet to be seen."""
    evidence = max(desk.top, desk.reports[0].evidence)
    if evidence > 0 and model.events < INEXPERIENCE and not model.pinned and desk.reports[0].kind != OVERFLOW:
        return float(precedents.SURE * evidence / (precedents.SURE + evidence))
    return float(evidence)


@lean_kernel
def run(
    models: Records,
    variables: Records,
    contexts: Records,
    patterns: Records,
    echoes: Records,
    traces: Records,
    changes: Floats,
    levels: Floats,
    unknown: Flags,
    ticks: Floats,
    causes: Integers,
    entities: Integers,
    desks: Records,
    all_moves: Records,
    calls: Records,
    eager: bool,
    trusted: bool,
    scores: Floats,
    found: Records,
    first_row: int,
    count: int,
) -> tuple[int, int]:
    """From `first_row` on, fill in `scores`, and add the reports of all alarms to the `count` in `found`.

    Returns the next row and the new count. It stops early if the contexts need more room.
    """
    known, desk = Knowledge(models[0], variables, contexts, patterns, echoes), desks[0]
    desk.eager, desk.trusted = eager, trusted
    for row in range(first_row, len(ticks)):
        if known.model.crowding >= CROWDED and len(contexts) < MOST_CONTEXTS_FOR_CAUSES:
            return row, count
        event = Event(changes[row], levels[row], unknown[row], traces[entities[row]], ticks[row])
        moves = all_moves[: collect(all_moves, variables, event)]
        rhythm.follow_clock(known.model, event.tick)
        survey(desk, moves, known, event, causes[row])
        reports.clear(desk)
        for m in range(len(moves)):
            move = moves[m]
            prepare(move, moves[1 if m == 0 and len(moves) > 1 else 0], known, event, desk)
            faults.weigh(move, known.model, variables[move.variable], context_of(move, contexts, desk), event.levels)
        witnesses.hear(moves, known, event)
        for m in range(len(moves)):
            _conclude(moves[m], known, event, desk)
        absences.judge(calls, moves, known, event, desk)

        warm = known.model.events >= WARM_UP
        scores[row] = reports.score(_evidence(known.model, desk)) if warm else math.nan
        for i in range(FINDINGS):
            if warm and desk.reports[i].evidence >= 0:
                found[count] = desk.reports[i]
                found[count].row = row
                count += 1
        if len(moves) > 0:
            learning.learn(moves, known, event, desk, precedents.weight(moves, known, event, desk) if warm else 1.0)
    return len(ticks), count
