"""Searches the examples for a variable's relation.

Factors come from solving a few single examples, and are judged by the product of all examples' relative errors.
So a relation that is exact most of the time is found exactly, whatever the rest look like.
"""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise.desk import Knowledge
from glitchwatch_detectors.surprise.layout import (
    CHANGE_AT_PRICE,
    CHANGE_OF,
    COMPANIONS,
    DOWN,
    EXAMPLES,
    LEVEL_OVER_TIME,
    NOBODY,
    OWN_LEVEL,
    TERMS,
    UP,
    Record,
)
from glitchwatch_detectors.surprise.relations import EXACT

FEWEST_EXAMPLES = 4
TRIALS = 4
TERM_COST = 3e-6
"""A term must shrink the product of the errors by this, which takes more than two exact examples."""
LEVEL_COST_ROWS = 16
"""A level fits by chance more easily, so it must also get one more example in so many right."""
PRICE_COST_ROWS = 4
"""The same again for a change times a level, of which there are many to choose from."""
REFINEMENTS = 4


@step
def _choose_examples(bench: Record, target: Record) -> None:
    """Take one example of each change. Repeats are learned by rote, and would make any constant level fit."""
    bench.size = 0
    for row in range(EXAMPLES):
        new = target.example_changes[row] != 0
        for i in range(bench.size):
            new &= target.example_changes[bench.rows[i]] != target.example_changes[row]
        if new:
            bench.rows[bench.size] = row
            bench.size += 1


@step
def _load(bench: Record, t: int, variable: int, feature: int, known: Knowledge) -> int:
    """Make a feature the trial's term `t`. Its column is divided by the change. Returns how many examples have it."""
    source, target, term = known.variables[variable], known.variables[bench.target], bench.trial[t]
    of_change = feature in (CHANGE_OF, CHANGE_AT_PRICE)
    term.variable, term.feature, present = variable, feature, 0
    for i in range(bench.size):
        row = bench.rows[i]
        value = source.example_changes[row] if of_change else source.example_levels[row]
        if feature == CHANGE_AT_PRICE:
            value *= known.variables[term.price].example_levels[row]
        if feature == OWN_LEVEL:
            value -= target.example_changes[row]
        if math.isnan(value):  # a game that sends changes has no levels
            value = 0.0
        scale = known.model.example_gaps[row] if feature == LEVEL_OVER_TIME else 1.0
        bench.columns[t, i] = scale * value / target.example_changes[row]
        present += value != 0
    return present


@step
def _error(bench: Record, terms: int, i: int) -> float:
    error = 1.0
    for t in range(terms):
        error -= bench.trial[t].factor * bench.columns[t, i]
    return error


@step
def _cost(bench: Record, terms: int) -> float:
    cost = 1.0
    for t in range(terms):
        cost /= TERM_COST * (
            1.0 if bench.trial[t].feature == CHANGE_OF else EXACT ** (1 + bench.size / LEVEL_COST_ROWS)
        )
        if bench.trial[t].feature == CHANGE_AT_PRICE:
            cost /= EXACT ** (bench.size / PRICE_COST_ROWS)
    for i in range(bench.size):
        error = abs(_error(bench, terms, i))
        cost *= (error if error < 1 else 1.0) + EXACT
    return cost


@step
def _consider(bench: Record, terms: int) -> None:
    cost = _cost(bench, terms)
    if cost < bench.least:
        bench.least, bench.terms = cost, terms
        for t in range(terms):
            bench.best[t] = bench.trial[t]


@step
def _resume(bench: Record, known: Knowledge) -> None:
    """Make the best relation so far the trial, and refine its factors by reweighted least squares."""
    for t in range(bench.terms):
        bench.trial[t] = bench.best[t]
        _load(bench, t, bench.best[t].variable, bench.best[t].feature, known)
    for turn in range(REFINEMENTS * bench.terms):
        t, pull, inertia = turn % bench.terms, 0.0, 1e-300
        for i in range(bench.size):
            error = _error(bench, bench.terms, i)
            weight = bench.columns[t, i] / (error * error + 1e-3 * EXACT * EXACT)
            pull += weight * error
            inertia += weight * bench.columns[t, i]
        bench.trial[t].factor += pull / inertia
    _consider(bench, bench.terms)


@step
def _try_together(bench: Record, terms: int) -> None:
    """Solve for all the trial's factors on as many examples, by Gauss-Jordan elimination, a few times over."""
    system = bench.system
    for trial in range(TRIALS):
        for e in range(terms):
            for t in range(terms):
                system[e, t] = bench.columns[t, (trial + e * TRIALS) * bench.size // (terms * TRIALS)]
            system[e, terms] = 1.0
        for pivot in range(terms):
            for e in range(pivot + 1, terms):
                if abs(system[e, pivot]) > abs(system[pivot, pivot]):
                    for t in range(terms + 1):
                        system[e, t], system[pivot, t] = system[pivot, t], system[e, t]
            for e in range(terms):
                multiple = system[e, pivot] / system[pivot, pivot] if e != pivot else 0.0
                for t in range(terms + 1):
                    system[e, t] -= multiple * system[pivot, t]
        for t in range(terms):
            bench.trial[t].factor = system[t, terms] / system[t, t]
        _consider(bench, terms)


@step
def _try_companions(bench: Record, known: Knowledge) -> None:
    """Terms that are all present in the same examples cannot be found one by one."""
    target = known.variables[bench.target]
    companions = target.companions[UP if 2 * target.rises > target.moves else DOWN]
    for subset in range(1, 1 << COMPANIONS):
        terms, complete = 0, True
        for i in range(COMPANIONS):
            if subset >> i & 1:
                complete &= companions[i].together > 0 and terms < TERMS
                if complete:
                    _load(bench, terms, companions[i].variable, CHANGE_OF, known)
                terms += 1
        if complete and terms == 1:
            _load(bench, 1, bench.target, OWN_LEVEL, known)
        if complete:
            _try_together(bench, max(terms, 2))


@step
def _try_one_more(bench: Record, terms: int, variable: int, feature: int, known: Knowledge) -> None:
    """Add a term to the trial's first `terms`, with the factors that put single examples right."""
    present, passed = _load(bench, terms, variable, feature, known), 0
    stride = (present + TRIALS - 1) // TRIALS
    for i in range(bench.size if present > 2 else 0):
        error = _error(bench, terms, i)
        if bench.columns[terms, i] != 0 and abs(error) > EXACT:
            if passed % stride == 0:
                bench.trial[terms].factor = error / bench.columns[terms, i]
                _consider(bench, terms + 1)
            passed += 1


@step
def _commonest_in_errors(bench: Record, terms: int, known: Knowledge) -> int:
    """The variable that moves in most of the examples that are still wrong. Only it is tried at every price."""
    best, most = NOBODY, 0
    for u in range(len(known.variables)):
        present = 0
        for i in range(bench.size):
            present += known.variables[u].example_changes[bench.rows[i]] != 0 and abs(_error(bench, terms, i)) > EXACT
        if present > most and u != bench.target:
            best, most = u, present
    return best


@step
def _search(bench: Record, known: Knowledge) -> None:
    bench.terms, bench.least = 0, _cost(bench, 0)
    _try_companions(bench, known)
    terms = 0
    while terms < TERMS:
        goods = _commonest_in_errors(bench, terms, known)
        for u in range(len(known.variables)):
            if u == bench.target:
                _try_one_more(bench, terms, u, OWN_LEVEL, known)
            elif known.variables[u].moves > 0:
                for feature in range(CHANGE_OF, LEVEL_OVER_TIME + 1):
                    _try_one_more(bench, terms, u, feature, known)
                if goods not in (u, NOBODY):
                    bench.trial[terms].price = u
                    _try_one_more(bench, terms, goods, CHANGE_AT_PRICE, known)
        if bench.terms == terms:
            return
        _resume(bench, known)
        terms = bench.terms


@step
def refit(bench: Record, known: Knowledge, v: int) -> bool:
    """Refine variable `v`'s relation, or replace it by a clearly better one. Returns whether its terms changed."""
    target = known.variables[v]
    bench.target, bench.terms, bench.least = v, target.term_count, math.inf
    _choose_examples(bench, target)
    if bench.size < FEWEST_EXAMPLES:
        return False
    for t in range(target.term_count):
        bench.best[t] = target.terms[t]
    _resume(bench, known)
    for t in range(target.term_count):
        target.terms[t] = bench.best[t]
    to_beat = bench.least * EXACT

    _search(bench, known)
    if not bench.least < to_beat:
        return False
    renewed = bench.terms != target.term_count
    for t in range(bench.terms):
        new, old = bench.best[t], target.terms[t]
        renewed |= new.variable != old.variable or new.feature != old.feature
        renewed |= new.feature == CHANGE_AT_PRICE and new.price != old.price
        target.terms[t] = new
    target.term_count = bench.terms
    return bool(renewed)
