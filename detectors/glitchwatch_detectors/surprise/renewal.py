"""Forgets a rule between two variables once it fails time after time, as when a price has changed.

Left to fade, the old rule would go on excusing changes, and the new one would never earn a clean record.
"""

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise import forecast, trust
from glitchwatch_detectors.surprise.desk import Knowledge
from glitchwatch_detectors.surprise.layout import EXAMPLES, NOBODY, RATIO, Record

FIRM = 0.9
"""A guess from another variable that is trusted this far is a rule."""
CLOSE, FAILURES = 0.03, 12
"""It has failed once it is off by one factor so many times in a row. Factors within CLOSE are the same."""
NEXT_FIT = 24
"""The moves that the new rule gets to gather examples."""


@step
def has_failed(move: Record, context: Record) -> bool:
    """Count the times in a row that the context's rule was wrong."""
    stage = move.likeliest
    if stage <= RATIO and move.lead != NOBODY and move.trust[stage] > (FIRM if context.failures == 0 else 0.0):
        factor = move.change / move.guesses[stage]
        if forecast.is_exact(move, move.guesses[stage], move.change) or abs(factor - 1) < CLOSE:
            context.failures = 0
        else:
            context.failures = context.failures + 1 if abs(factor / context.failure - 1) < CLOSE else 1
            context.failure = factor
    return bool(context.failures >= FAILURES)


@step
def _forget_examples(known: Knowledge, v: int, lead: int) -> None:
    model, variables = known.model, known.variables
    for row in range(EXAMPLES):
        if variables[v].example_changes[row] != 0 and variables[lead].example_changes[row] != 0:
            variables[model.example_owners[row]].examples_owned -= 1
            model.example_ages[row] = 0
            for u in range(len(variables)):
                variables[u].example_changes[row] = 0


@step
def _forget_side(known: Knowledge, v: int, other: int) -> None:
    """What `v` has learned from `other`."""
    for slot in range(len(known.echoes)):
        if known.echoes[slot].variable == other and known.echoes[slot].partner == v:
            known.echoes[slot].partner_change.hits = 0
    for slot in range(len(known.contexts)):
        if known.contexts[slot].variable == v and known.contexts[slot].lead == other:
            known.contexts[slot].key = known.contexts[slot].standing = 0
    variable = known.variables[v]
    for t in range(variable.term_count):
        if variable.terms[t].variable == other:
            variable.term_count, variable.next_fit = 0, variable.moves + NEXT_FIT
            trust.forget_relation(known.contexts, variable, v)


@step
def forget(known: Knowledge, v: int, lead: int) -> None:
    _forget_examples(known, v, lead)
    _forget_side(known, v, lead)
    _forget_side(known, lead, v)
