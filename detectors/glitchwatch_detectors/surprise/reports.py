"""Notes the facts of an alarm while the model still holds them; `wording` makes sentences of them."""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.contract import ALARM, Floats
from glitchwatch_detectors.surprise import bounds, forecast, precision, shifts, tallies
from glitchwatch_detectors.surprise.desk import FINDINGS
from glitchwatch_detectors.surprise.layout import (
    BROKEN,
    CHANGE_AT_PRICE,
    ERROR_BINS,
    GUESSES,
    JUMP,
    NOBODY,
    OUT_OF_RANGE,
    OVERFLOW,
    OWN_LEVEL,
    RATIO,
    RECALL,
    RELATION,
    SCALED,
    TERMS,
    UNEXPECTED,
    Record,
    Records,
)

USUAL = 0.95
"""The share of honest changes that the expected range covers."""
FEWEST_CASES = 20
"""From which a context gives the expected range, and not the variable as a whole."""
RELIABLE = 0.8
"""The trust from which a stage's guess is named as what was expected."""


@step
def score(evidence: float) -> float:
    """Even odds give ALARM and 6 gives STRONG. It nears 1 so slowly that six decimals still tell faults apart."""
    return ALARM * math.exp(evidence / 2) * (1 - 1e-9) if evidence < 0 else 1 - (1 - ALARM) / (1 + evidence / 1.5)


@step
def clear(desk: Record) -> None:
    desk.top = -math.inf
    for i in range(FINDINGS + 1):
        desk.reports[i].evidence = -math.inf


@step
def _relate(report: Record, variable: int) -> None:
    for i in range(TERMS):
        report.related[i] = variable if i == 0 else NOBODY


@step
def open_report(desk: Record, variable: int, kind: int, evidence: float, observed: float) -> Record:
    """Make room among an event's reports, which are kept strongest first. The one past the last is a spare."""
    place = FINDINGS
    while place > 0 and desk.reports[place - 1].evidence < evidence:
        desk.reports[place] = desk.reports[place - 1]
        place -= 1
    report = desk.reports[place]
    report.variable, report.kind, report.evidence, report.observed = variable, kind, evidence, observed
    report.low = report.high = report.detail = math.nan
    report.held = report.cases = 0
    _relate(report, NOBODY)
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
def _relate_terms(report: Record, variable: Record) -> None:
    """Their variables, and then as many of their prices as there is room for."""
    spare = variable.term_count
    for i in range(variable.term_count):
        term = variable.terms[i]
        report.related[i] = NOBODY if term.feature == OWN_LEVEL else term.variable
        if term.feature == CHANGE_AT_PRICE and spare < TERMS:
            report.related[spare] = term.price
            spare += 1


@step
def _expect_guess(report: Record, move: Record, variable: Record, context: Record, stage: int) -> None:
    error = _usual_error(variable, stage, move.expected)
    report.low, report.high = move.expected - error, move.expected + error
    gate = move.records[0] if stage == RECALL else context.gates[move.gates[stage]]
    report.held, report.cases = gate.hits, gate.hits + gate.misses
    if stage == RELATION:
        _relate_terms(report, variable)
    elif stage in (RATIO, RECALL):
        report.related[0] = move.lead
    if move.kind == JUMP and report.related[0] != NOBODY:
        report.kind = BROKEN


@step
def describe(desk: Record, move: Record, variable: Record, context: Record, levels: Floats, factor: float) -> None:
    report = open_report(desk, move.variable, move.kind, move.evidence, move.change)
    stage = move.likeliest
    if move.kind == SCALED and factor == 0:
        extreme = shifts.watched(move, variable, context)
        report.low, report.high = (0.0, extreme.taught) if move.change > 0 else (-extreme.taught, 0.0)
        report.held, report.cases = extreme.beyond, extreme.seen
    elif move.kind == SCALED:
        report.low = report.high = move.change / factor
        report.detail = factor
    elif move.kind == UNEXPECTED:
        report.low = report.high = 0.0
    elif stage < GUESSES and move.trust[stage] > RELIABLE:
        _expect_guess(report, move, variable, context, stage)
    elif context.leftovers >= FEWEST_CASES:
        expect_from(report, context.changes)
    else:
        expect_from(report, variable.changes)
    if report.low <= move.change <= report.high and move.expected != move.change and move.kind != SCALED:
        report.low = report.high = move.expected  # a range that holds the change would not say what is wrong with it

    if move.kind == OVERFLOW:
        report.detail = precision.wrapped_word(move, variable.typical)
    elif move.kind == OUT_OF_RANGE:
        report.detail = bounds.breach(move, variable, levels, move.level)[1]
        _relate(report, variable.ceiling if report.detail == bounds.ceiling(variable, levels) else NOBODY)
