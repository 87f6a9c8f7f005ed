"""Searches the examples for a variable's relation.

Factors come from solving a few single examples, and are judged by the product of all examples' relative errors.
So a relation that is exact most of the time is found exactly, whatever the rest look like.
"""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise.desk import Knowledge
from glitchwatch_detectors.surprise.layout import (
    CHANGE_OF,
    COMPANIONS,
    DOWN,
    EXAMPLES,
    LEVEL_OVER_TIME,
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
    term.variable, term.feature, present = variable, feature, 0
    for i in range(bench.size):
        row = bench.rows[i]
        value = source.example_changes[row] if feature == CHANGE_OF else source.example_levels[row]
        if feature == OWN_LEVEL:
            value -= target.example_changes[row]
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
        _load(bench, t, bench.best[t].variable, bench.best[t].feature, known)
        bench.trial[t].factor = bench.best[t].factor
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
def _search(bench: Record, known: Knowledge) -> None:
    bench.terms, bench.least = 0, _cost(bench, 0)
    _try_companions(bench, known)
    terms = 0
    while terms < TERMS:
        for u in range(len(known.variables)):
            if u == bench.target:
                _try_one_more(bench, terms, u, OWN_LEVEL, known)
            elif known.variables[u].moves > 0:
                for feature in range(CHANGE_OF, LEVEL_OVER_TIME + 1):
                    _try_one_more(bench, terms, u, feature, known)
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
        renewed |= (
            bench.best[t].variable != target.terms[t].variable or bench.best[t].feature != target.terms[t].feature
        )
        target.terms[t] = bench.best[t]
    target.term_count = bench.terms
    return bool(renewed)
