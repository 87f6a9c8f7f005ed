"""Notes the facts of an alarm while the model still holds them; `wording` makes sentences of them."""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.contract import Floats
from glitchwatch_detectors.surprise import bounds, faults, forecast, tallies
from glitchwatch_detectors.surprise.layout import (
    BROKEN,
    ERROR_BINS,
    GUESSES,
    JUMP,
    NOBODY,
    OUT_OF_RANGE,
    OVERFLOW,
    OWN_LEVEL,
    RATIO,
    RELATION,
    TERMS,
    UNEXPECTED,
    Record,
    Records,
)

FINDINGS = 3
"""The most that one event gets."""
USUAL = 0.95
"""The share of honest changes that the expected range covers."""
RELIABLE = 0.8


@step
def open_report(reports: Records, variable: int, kind: int, evidence: float, observed: float) -> Record:
    """Make room among an event's reports, which are kept strongest first. The one past the last is a spare."""
    place = FINDINGS
    while place > 0 and reports[place - 1].evidence < evidence:
        reports[place] = reports[place - 1]
        place -= 1
    report = reports[place]
    report.variable, report.kind, report.evidence, report.observed = variable, kind, evidence, observed
    report.low = report.high = report.detail = math.nan
    report.held = report.cases = 0
    for i in range(TERMS):
        report.related[i] = NOBODY
    return report


@step
def expect_from(report: Record, table: Records) -> None:
    report.low = tallies.quantile(table, (1 - USUAL) / 2)
    report.high = tallies.quantile(table, (1 + USUAL) / 2)


@step
def _usual_error(variable: Record, stage: int, guess: float) -> float:
    beyond = (1 - USUAL) * variable.error_totals[stage]
    for index in range(1, ERROR_BINS):
        beyond -= variable.errors[stage, index]
        if beyond < 0:
            return 2 * forecast.error_scale(variable, guess) / (1 << index)
    return 0.0


@step
def describe(report: Record, move: Record, variable: Record, context: Record, levels: Floats) -> None:
    stage = forecast.likeliest_stage(move)
    if stage < GUESSES and move.trust[stage] > RELIABLE and move.kind != UNEXPECTED:
        guess = move.guesses[stage]
        error = _usual_error(variable, stage, guess)
        report.low, report.high = guess - error, guess + error
        gate = context.gates[move.mood, stage]
        report.held, report.cases = gate.hits, gate.hits + gate.misses
        if stage == RATIO:
            report.related[0] = move.lead
        elif stage == RELATION:
            for i in range(variable.term_count):
                if variable.terms[i].feature != OWN_LEVEL:
                    report.related[i] = variable.terms[i].variable
        if move.kind == JUMP and report.related[0] != NOBODY:
            report.kind = BROKEN
    elif context.weight >= forecast.YOUNG_CONTEXT:
        expect_from(report, context.changes)
    else:
        expect_from(report, variable.changes)

    if move.kind == OVERFLOW:
        report.detail = faults.wrapped_word(move, variable)
    elif move.kind == OUT_OF_RANGE:
        report.detail = bounds.breach(move, variable, levels, move.level)[1]
        report.related[0] = variable.ceiling if report.detail == bounds.ceiling(variable, levels) else NOBODY
    elif move.kind == UNEXPECTED:
        report.low = report.high = 0.0
