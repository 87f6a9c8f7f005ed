"""Finds for each variable a sparse linear relation that gives its change, such as money = income + expenses.

Fits run on a small store of example events, in which rare variables have as many rows as busy ones. Terms are
added greedily; factors come from single examples, so a relation that is exact most of the time is found exactly.
"""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.contract import Floats
from glitchwatch_detectors.surprise.layout import (
    CHANGE_OF,
    EXAMPLES,
    LEVEL_OVER_TIME,
    OWN_LEVEL,
    TERMS,
    Record,
    Records,
)

FEWEST_EXAMPLES = 4
TRIALS = 4
EXACT = 2e-3
"""A relative error below this counts as none."""
TERM_COST = 3e-6
"""A term must shrink the product of the examples' errors by this, which takes more than two exact examples."""
REFRESH = 16
"""A variable that has its share of the store still replaces an example at every so many moves."""
LARGEST_EXAMPLE = 1e30


@step
def predict(variable: Record, move: Record, changes: Floats, levels: Floats) -> float:
    total = 0.0
    for i in range(variable.term_count):
        term = variable.terms[i]
        if term.feature == CHANGE_OF:
            total += term.factor * changes[term.variable]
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
        variables[v].example_levels[row] = levels[v] if abs(levels[v]) < LARGEST_EXAMPLE else 0.0


@step
def _choose_rows(chosen: Floats, target: Record) -> None:
    """Mark one example of each change. Repeats are learned by rote, and would make any constant level fit."""
    for row in range(EXAMPLES):
        chosen[row] = target.example_changes[row] != 0
        for earlier in range(row):
            if target.example_changes[earlier] == target.example_changes[row]:
                chosen[row] = 0


@step
def _load(column: Floats, chosen: Floats, model: Record, target: Record, source: Record, feature: int) -> int:
    """Put a feature, divided by the target's change, in `column`. Returns how many examples have it."""
    count = present = 0
    for row in range(EXAMPLES):
        change = target.example_changes[row]
        if chosen[row]:
            value = float(source.example_changes[row] if feature == CHANGE_OF else source.example_levels[row])
            if feature == OWN_LEVEL:
                value -= change
            elif feature == LEVEL_OVER_TIME:
                value *= model.example_gaps[row]
            column[count] = value / change
            present += value != 0
            count += 1
    return present


@step
def _cost(errors: Floats, first: Floats, a: float, second: Floats, b: float, count: int) -> float:
    """The product of the relative errors left by two more terms, each error held between EXACT and 1."""
    cost = 1.0
    for i in range(count):
        cost *= min(abs(errors[i] - a * first[i] - b * second[i]), 1.0) + EXACT
    return cost


@step
def _best_factor(errors: Floats, column: Floats, count: int, present: int) -> tuple[float, float]:
    best, least, passed = 0.0, math.inf, 0
    stride = (present + TRIALS - 1) // TRIALS
    for i in range(count):
        if column[i] != 0 and abs(errors[i]) > EXACT:
            if passed % stride == 0:
                cost = _cost(errors, column, errors[i] / column[i], column, 0.0, count)
                if cost < least:
                    best, least = errors[i] / column[i], cost
            passed += 1
    return best, least


@step
def _best_pair(errors: Floats, first: Floats, second: Floats, count: int) -> tuple[float, float, float]:
    best_a, best_b, least = 0.0, 0.0, math.inf
    for trial in range(TRIALS):
        i = trial * count // (2 * TRIALS)
        j = i + count // 2
        determinant = first[i] * second[j] - first[j] * second[i]
        if determinant != 0:
            a, b = (second[j] - second[i]) / determinant, (first[i] - first[j]) / determinant
            cost = _cost(errors, first, a, second, b, count)
            if cost < least:
                best_a, best_b, least = a, b, cost
    return best_a, best_b, least


@step
def _set(term: Record, variable: int, feature: int, factor: float) -> None:
    term.variable, term.feature, term.factor = variable, feature, factor


@step
def _settle(terms: Records, used: int, model: Record, variables: Records, v: int, work: Floats, count: int) -> float:
    """Refine the factors by reweighted least squares. Leaves the errors in work[TERMS], and returns their cost."""
    errors = work[TERMS]
    for i in range(count):
        errors[i] = 1.0
    for t in range(used):
        _load(work[t], work[TERMS + 3], model, variables[v], variables[terms[t].variable], terms[t].feature)
        for i in range(count):
            errors[i] -= terms[t].factor * work[t, i]
    for _ in range(4):
        for t in range(used):
            pull, inertia = 0.0, 1e-300
            for i in range(count):
                weight = work[t, i] / (errors[i] * errors[i] + 1e-3 * EXACT * EXACT)
                pull += weight * errors[i]
                inertia += weight * work[t, i]
            terms[t].factor += pull / inertia
            for i in range(count):
                errors[i] -= pull / inertia * work[t, i]
    return _cost(errors, errors, 0.0, errors, 0.0, count) / TERM_COST**used


@step
def refit(model: Record, variables: Records, v: int, terms: Records, work: Floats) -> bool:
    """Search for a better relation for variable `v`. Returns whether it took one with other terms."""
    target = variables[v]
    errors, column, own = work[TERMS], work[TERMS + 1], work[TERMS + 2]
    chosen = work[TERMS + 3]
    _choose_rows(chosen, target)
    count = _load(column, chosen, model, target, target, CHANGE_OF)
    if count < FEWEST_EXAMPLES:
        return False
    has_level = _load(own, chosen, model, target, target, OWN_LEVEL) > 0
    for t in range(target.term_count):
        terms[t] = target.terms[t]
    standing = _settle(terms, target.term_count, model, variables, v, work, count)
    for t in range(target.term_count):
        target.terms[t] = terms[t]

    used = 0
    cost = _settle(terms, used, model, variables, v, work, count)
    while used < TERMS:
        added, least = 0, cost * TERM_COST**used
        for u in range(len(variables)):
            if u != v and variables[u].moves == 0:
                continue
            for feature in range(OWN_LEVEL if u == v else CHANGE_OF, (OWN_LEVEL if u == v else LEVEL_OVER_TIME) + 1):
                present = _load(column, chosen, model, target, variables[u], feature)
                if present < 3:
                    continue
                factor, single = _best_factor(errors, column, count, present)
                if single < least * TERM_COST * (1 if feature == CHANGE_OF else EXACT ** (1 + count / 16)):
                    added, least = 1, single / TERM_COST
                    _set(terms[used], u, feature, factor)
                if used == 0 and has_level and feature == CHANGE_OF:
                    factor, own_factor, pair = _best_pair(errors, column, own, count)
                    if pair < least * TERM_COST**2 * EXACT ** (1 + count / 16):
                        added, least = 2, pair / TERM_COST**2
                        _set(terms[0], u, feature, factor)
                        _set(terms[1], v, OWN_LEVEL, own_factor)
        if added == 0:
            break
        used += added
        cost = _settle(terms, used, model, variables, v, work, count)

    if not cost < standing * EXACT:
        return False
    renewed = used != target.term_count
    for t in range(used):
        renewed |= terms[t].variable != target.terms[t].variable or terms[t].feature != target.terms[t].feature
        target.terms[t] = terms[t]
    target.term_count = used
    return renewed
