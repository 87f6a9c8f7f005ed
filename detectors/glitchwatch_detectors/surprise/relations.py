"""Each variable's sparse linear relation, such as money = income + expenses, and the examples that it is fitted on.

Rare variables have as many of the examples as busy ones.
"""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.contract import Floats
from glitchwatch_detectors.surprise.layout import (
    CHANGE_AT_PRICE,
    CHANGE_OF,
    EXAMPLES,
    LEVEL_OVER_TIME,
    OWN_LEVEL,
    RELATION,
    Record,
    Records,
)

EXACT = 2e-3
"""A relative error below this counts as none."""
REFRESH = 16
"""A variable that has its share of the store still replaces an example at every so many moves."""
LARGEST_EXAMPLE = 1e30
LAW_CASES, LAW_SHARE = 30, 0.98
"""A relation is a law once it has been exact in this share of so many cases."""


@step
def predict(variable: Record, move: Record, changes: Floats, levels: Floats) -> float:
    total = 0.0
    for i in range(variable.term_count):
        term = variable.terms[i]
        if term.feature == CHANGE_OF:
            total += term.factor * changes[term.variable]
        elif term.feature == CHANGE_AT_PRICE:
            total += term.factor * changes[term.variable] * levels[term.price]
        elif term.feature == OWN_LEVEL:
            total += term.factor * move.before
        else:
            total += term.factor * levels[term.variable] * (move.gap if term.feature == LEVEL_OVER_TIME else 1.0)
    return total


@step
def cancels_out(variable: Record, changes: Floats) -> bool:
    """Whether other variables call for changes of this one that sum to nothing."""
    total = largest = 0.0
    for i in range(variable.term_count):
        if variable.terms[i].feature == CHANGE_OF:
            part = variable.terms[i].factor * changes[variable.terms[i].variable]
            total, largest = total + part, max(largest, abs(part))
    return abs(total) < EXACT * largest


@step
def owed(variable: Record, changes: Floats) -> float:
    """The change that a law of other changes alone calls for, as one side of a trade does for the other; else 0."""
    cases = variable.error_totals[RELATION]
    if cases < LAW_CASES or variable.errors[RELATION, 0] < LAW_SHARE * cases:
        return 0.0
    total = 0.0
    for i in range(variable.term_count):
        if variable.terms[i].feature != CHANGE_OF:
            return 0.0
        total += variable.terms[i].factor * changes[variable.terms[i].variable]
    return total if abs(total) > 0.9 * variable.grain else 0.0


@step
def keep_example(model: Record, variables: Records, rarest: Record, changes: Floats, levels: Floats) -> None:
    """Store the event on behalf of its rarest variable, in place of the oldest of whichever has most."""
    owner = variables[rarest.variable]
    if owner.examples_owned * model.active >= EXAMPLES and int(owner.moves) % REFRESH:
        return
    row, most = 0, -1
    for i in range(EXAMPLES):
        if model.example_ages[i] == 0:
            row = i
            break
        owned = variables[model.example_owners[i]].examples_owned
        if owned > most or (owned == most and model.example_ages[i] < model.example_ages[row]):
            row, most = i, owned
    if model.example_ages[row] > 0:
        variables[model.example_owners[row]].examples_owned -= 1
    owner.examples_owned += 1
    model.example_owners[row] = rarest.variable
    model.example_ages[row] = model.events + 1
    model.example_gaps[row] = min(rarest.gap, LARGEST_EXAMPLE)
    for v in range(len(variables)):
        variables[v].example_changes[row] = changes[v] if abs(changes[v]) < LARGEST_EXAMPLE else 0.0
        variables[v].example_levels[row] = levels[v] if abs(levels[v]) < LARGEST_EXAMPLE else math.nan
