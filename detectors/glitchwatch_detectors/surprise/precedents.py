"""Decides whether to learn an event that raised an alarm: when like ones recur, or when the game has changed.

An alarm earns credit towards acceptance, and the less the surer it is. So a rare mechanic is soon accepted,
while a gross fault stays a fault however often it comes.
"""

import math

import numpy as np

from glitchwatch_detectors.compiled import inlined_step, step
from glitchwatch_detectors.surprise import bounds, precision
from glitchwatch_detectors.surprise.desk import Event, Knowledge
from glitchwatch_detectors.surprise.layout import (
    DOWN,
    FLIP,
    GATES,
    JUMP,
    MISSING,
    NOBODY,
    OFF_BY_ONE,
    OUT_OF_RANGE,
    OVERFLOW,
    RATIO,
    RESET,
    SCALED,
    SUSPECTS,
    UNEXPECTED,
    UP,
    Record,
    Records,
)

NOTABLE = -0.5
"""An event that raises no alarm is learned, unless it is this close to one and exactly a named fault of a relation."""
SURE = 6.0
"""From this evidence up, an event that is not accepted teaches nothing at all."""
DOUBT_WEIGHT = 0.3
"""What such an event counts for, at most, in the rates of exceptions."""
GROSS = 12.0
"""From this evidence up, recurring is no excuse, unless other variables surprise too."""

ALIKE = 0.5
"""Alarms of one kind are alike if their sizes are within so many e-folds."""
FIRST_CREDIT = 0.8
CREDIT_FALL = 0.35
"""An alarm's credit is FIRST_CREDIT at even odds, and falls by so many e-folds for each unit of evidence."""
STEEPER_FALL, STEEPER_FROM = 0.5, 4.0
"""It falls by so many more from this evidence up, so that a fault that keeps recurring stays one."""
EARLY_EVENTS, JACKPOT = 130.0, 150.0
"""A jump counts with at most (n / EARLY_EVENTS)² of evidence, if the first of its like came after n events.

What has come since early on is part of the game, as a jackpot is, if it is at most JACKPOT typical changes.
High sensitivity expects early faults instead.
"""
CREDIT_MEMORY = 4000.0
"""Credit fades over so many events: mechanics tend to come in bursts."""
NAMED_CREDIT = 0.25
"""The share of that which an exact named fault earns."""
# Further credit for what honest mechanics often look like.
RESET_CREDIT = 0.1
CROWD_CREDIT = 0.2
SMALL_STEP_CREDIT = 0.55
TRUSTED_CREDIT = 0.55
"""The least credit in the sessions of a baseline: what comes twice there is the game, however gross."""
END_STEPS, LAP_STEPS = 3.0, 24.0
"""A leap from end to end starts and lands within END_STEPS typical changes of a range of at least LAP_STEPS."""

UNREST_RATE = 0.1
LASTING = 0.6
"""When this share of the recent changes in a context, or of a variable, are alarms, the game has changed."""
PINNED_UNREST = 0.08
PINNED_CASES = 20
"""Frequent breaches of a rule that held in so many of a baseline's cases are a bug, and are never accepted."""
PINNED_EVIDENCE = 8.0
"""Added to the evidence against them, times their recent share."""
PINNED_LIMIT = 3.0
"""Added where the level passes a limit that is sure."""


@step
def _is_named(report: Record) -> bool:
    return bool(FLIP <= report.kind <= OFF_BY_ONE and report.related[0] != NOBODY)


@step
def _is_modest(report: Record, variable: Record) -> bool:
    return bool(abs(report.observed) < 4 * variable.typical or report.low < report.observed < report.high)


@step
def _crowd(moves: Records, culprit: int) -> int:
    """The other variables that surprise on their own account, as they do at a respawn."""
    crowd = 0
    for m in range(len(moves)):
        crowd += moves[m].variable != culprit and moves[m].evidence > 0 and moves[m].likeliest > RATIO
    return crowd


@step
def _credit(report: Record, variable: Record, crowd: int, most_evidence: float) -> float:
    evidence = max(min(report.evidence, most_evidence), 0.0)
    credit = FIRST_CREDIT * math.exp(-CREDIT_FALL * evidence - STEEPER_FALL * max(evidence - STEEPER_FROM, 0.0))
    if _is_named(report):
        credit *= NAMED_CREDIT
    elif report.kind == RESET:
        credit += RESET_CREDIT
    elif report.kind in (UNEXPECTED, OUT_OF_RANGE) and _is_modest(report, variable):
        credit += SMALL_STEP_CREDIT
    return float(credit + CROWD_CREDIT * crowd)


@step
def _suspect(variable: Record, kind: int, log_size: float) -> Record:
    """The note on like alarms, which takes the place of the oldest if there is none."""
    oldest = 0
    for i in range(SUSPECTS):
        suspect = variable.suspects[i]
        if suspect.credit > 0 and suspect.kind == kind and abs(suspect.log_size - log_size) < ALIKE:
            return suspect
        if suspect.seen < variable.suspects[oldest].seen:
            oldest = i
    suspect = variable.suspects[oldest]
    suspect.kind, suspect.log_size, suspect.credit, suspect.change = kind, log_size, 0.0, math.nan
    return suspect


@step
def _comes_round(report: Record, variable: Record, suspect: Record, level: float) -> bool:
    """Whether the variable has leapt from one end of its range to the other twice, as on a lap or a round world."""
    low, high, near = variable.bounds[DOWN].level, variable.bounds[UP].level, END_STEPS * variable.typical
    before = level - report.observed
    ends = abs(min(level, before) - low) < near and abs(max(level, before) - high) < near
    return bool(ends and abs(suspect.change - report.observed) < near and high - low > LAP_STEPS * variable.typical)


@step
def _recurs(report: Record, variable: Record, crowd: int, events: float, level: float, desk: Record) -> bool:
    sized = report.observed != 0 and report.kind != RESET and crowd == 0
    suspect = _suspect(variable, report.kind, math.log(abs(report.observed)) if sized else 0.0)
    if suspect.credit == 0:
        suspect.first = events
    suspect.credit *= math.exp((suspect.seen - events) / CREDIT_MEMORY) if suspect.credit < 1 else 1.0
    plausible = report.kind == JUMP and abs(report.observed) < JACKPOT * variable.typical and not desk.eager
    most_evidence = (suspect.first / EARLY_EVENTS) ** 2 if plausible else math.inf
    suspect.credit += max(_credit(report, variable, crowd, most_evidence), TRUSTED_CREDIT * desk.trusted)
    clock = report.kind == RESET and suspect.change == np.float32(report.observed)  # from the same level twice
    if clock or _comes_round(report, variable, suspect, level):
        suspect.credit += 1
    suspect.change, suspect.seen = report.observed, events
    return bool(suspect.credit >= 1)


@step
def _note_cycle(report: Record, variable: Record, level: float) -> None:
    """A variable that has come all the way round its word is a cycle, like a sequence number, from then on."""
    word = report.detail
    if precision.fits_word(level, level - report.observed, word) and variable.moves * variable.typical > word:
        variable.period = word


@step
def follows_another(model: Record, variable: Record, trace: Record, tick: float) -> bool:
    """What strikes several entities in one tick is probably the game's doing, such as the end of a quarter."""
    return bool(variable.alarm_tick == tick != 0 and model.clocked and not trace.doubted)


@step
def _excused(report: Record, moves: Records, known: Knowledge, event: Event, desk: Record) -> bool:
    variable, trace = known.variables[report.variable], event.traces[report.variable]
    crowd = _crowd(moves, report.variable)
    together = follows_another(known.model, variable, trace, event.tick)
    variable.alarm_tick = event.tick
    # A variable that goes on from an unbelieved change has a new course, as after a start from rest.
    goes_on = trace.doubted and report.related[0] == NOBODY and (variable.repeating < 0.5 or report.evidence < SURE)
    if goes_on and report.kind != MISSING and (not known.model.pinned or _is_modest(report, variable)):
        return True
    if report.evidence > GROSS * (1 + crowd / 3) and not desk.trusted:
        return False
    return _recurs(report, variable, crowd, known.model.events, event.levels[report.variable], desk) or together


@step
def _lasts(learner: Record, alarming: bool, pinned: bool) -> bool:
    """Follow a context's or a variable's share of alarms. Once they are the rule, unlearn its certainties."""
    learner.unrest += UNREST_RATE * (alarming - learner.unrest)
    if pinned or not (alarming and learner.unrest > LASTING):
        return False
    for gate in range(GATES):
        learner.gates[gate].hits = learner.gates[gate].misses = 0
    return True


@step
def persistence(move: Record, model: Record, variable: Record, context: Record) -> float:
    """The further evidence against a change that passes a limit of the baseline, or keeps breaking one of its rules."""
    if not (model.pinned and move.evidence > 0):
        return 0.0
    if bounds.is_past_sure_limit(variable, move.level):
        return PINNED_LIMIT
    return float(PINNED_EVIDENCE * context.unrest) if move.likeliest <= RATIO else 0.0


@inlined_step
def weight(moves: Records, known: Knowledge, event: Event, desk: Record) -> float:
    """1 for an event that is accepted. Any other only casts a slight doubt on the rules that it broke."""
    first, pinned = desk.reports[0], known.model.pinned != 0
    accepted = desk.top < 0 and not (first.evidence >= NOTABLE and _is_named(first))
    if not accepted and first.kind == OVERFLOW:
        _note_cycle(first, known.variables[first.variable], event.levels[first.variable])
    elif not accepted and first.kind != SCALED:
        accepted = _excused(first, moves, known, event, desk)
    lasting, persistent = False, False
    # A missing or flipped change makes a context of its own, which then holds nothing but alarms.
    apart = first.kind in (MISSING, FLIP) and first.evidence >= SURE
    for m in range(len(moves)):
        suspect = moves[m].evidence > 0 or apart
        lasting |= _lasts(known.variables[moves[m].variable], suspect and not accepted, pinned)
        if moves[m].slot != NOBODY:
            context = known.contexts[moves[m].slot]
            persistent |= context.unrest > PINNED_UNREST
            lasting |= _lasts(context, desk.top > 0 if pinned else not (accepted or apart), pinned)
    if pinned and desk.top > 0:
        past_limit = bounds.is_past_sure_limit(known.variables[first.variable], event.levels[first.variable])
        if past_limit or (first.cases >= PINNED_CASES and (persistent or not accepted)):
            return 0.0
    return 1.0 if accepted or lasting else DOUBT_WEIGHT * max(1 - max(desk.top, 0.0) / SURE, 0.0) ** 2
