"""Small tables of the values seen most, which also give a smooth density of their sizes."""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise.layout import Record, Records

LAW_CASES = 8.0
"""After so many cases without exception, a regularity is as likely a law of the game as luck."""
MEMORY = 4000.0
"""Counts are halved at this total, so that old play fades."""
BANDWIDTH = 0.4
YOUNG_BANDWIDTH = 0.6
"""The kernel's width in e-folds, and what is added to it over the root of the number of cases."""
OTHER_SIGN_DISTANCE = 1000
"""So large that changes of opposite signs are never merged."""


@step
def exception_rate(exceptions: float, cases: float) -> float:
    """The chance that the next case is an exception. With none so far it falls as 1 / cases², not 1 / cases."""
    return (exceptions + 0.5 * LAW_CASES / (LAW_CASES + cases)) / (cases + 1.0)


@step
def count_outcome(gate: Record, hits: float, misses: float) -> None:
    gate.hits += hits
    gate.misses += misses
    if gate.hits + gate.misses > MEMORY:
        gate.hits *= 0.5
        gate.misses *= 0.5


@step
def share(table: Records, value: float, noise: float, excluded: float) -> float:
    """The share of `value` among the table's values other than `excluded`."""
    found = total = 0.0
    for i in range(len(table)):
        entry = table[i]
        if abs(entry.value - value) <= noise:
            found += entry.count
        if entry.value != excluded:
            total += entry.count
    return min(found / total, 1.0) if found > 0 else 0.0


@step
def student(z: float) -> float:
    """Student's density with 7 degrees of freedom: its tails are heavy, and it needs no exp."""
    base = (1.0 + z * z * (1 / 7)) ** 2
    return 0.385 / (base * base)


@step
def density(table: Records, value: float, log_size: float, cases: float) -> float:
    """The density of log |value| among values of its sign."""
    width = BANDWIDTH + YOUNG_BANDWIDTH / math.sqrt(1.0 + cases)
    found = total = 0.0
    for i in range(len(table)):
        entry = table[i]
        total += entry.mass
        if entry.value * value > 0:
            found += entry.mass * student((entry.log_size - log_size) * (1 / width))
    return found / (width * total) if found > 0 else 0.0


@step
def distance(entry: Record, value: float, log_size: float) -> float:
    apart: float = abs(entry.log_size - log_size)
    return apart if entry.value * value > 0 else apart + OTHER_SIGN_DISTANCE


@step
def nearest(table: Records, value: float, log_size: float) -> int:
    best, least = 0, math.inf
    for i in range(len(table)):
        apart = distance(table[i], value, log_size)
        if apart < least and table[i].mass > 0:
            best, least = i, apart
    return best


@step
def commonest(table: Records) -> float:
    best = 0
    for i in range(len(table)):
        if table[i].mass > table[best].mass:
            best = i
    return float(table[best].value)


@step
def _fade(table: Records) -> None:
    for i in range(len(table)):
        table[i].count *= 0.5
        table[i].mass *= 0.5


@step
def _count_known(table: Records, value: float, noise: float) -> bool:
    for i in range(len(table)):
        entry = table[i]
        if entry.mass > 0 and abs(entry.value - value) <= noise:
            entry.count += 1
            entry.mass += 1
            if entry.mass > MEMORY:
                _fade(table)
            return True
    return False


@step
def _enter(entry: Record, value: float, log_size: float, mass: float) -> None:
    entry.value = value
    entry.log_size = log_size
    entry.count = 1
    entry.mass = mass


@step
def add_level(table: Records, level: float, noise: float) -> bool:
    """Count a level, in place of the rarest if it is new. Returns whether it was known."""
    if _count_known(table, level, noise):
        return True
    rarest = 0
    for i in range(len(table)):
        if table[i].mass < table[rarest].mass:
            rarest = i
    _enter(table[rarest], level, 0.0, 1.0)
    return False


@step
def add_change(table: Records, change: float, log_size: float, noise: float) -> None:
    """Count a change. The table is kept in order, and makes room by merging the neighbours that differ least."""
    if _count_known(table, change, noise):
        return
    last = len(table) - 1
    if table[last].mass > 0:
        near = table[nearest(table, change, log_size)]
        pair, least = -1, distance(near, change, log_size)
        for i in range(last):
            loss = distance(table[i], table[i + 1].value, table[i + 1].log_size)
            loss *= math.sqrt(min(table[i].mass, table[i + 1].mass))
            if loss < least:
                pair, least = i, loss
        if pair < 0:
            near.mass += 1
            if near.count <= 1 and least < BANDWIDTH / 4:
                _enter(near, change, log_size, near.mass)
            if near.mass > MEMORY:
                _fade(table)
            return
        mass = table[pair].mass + table[pair + 1].mass
        if table[pair + 1].mass > table[pair].mass:
            table[pair] = table[pair + 1]
        table[pair].mass = mass
        for i in range(pair + 1, last):
            table[i] = table[i + 1]
    place = last
    while place > 0 and (table[place - 1].mass == 0 or table[place - 1].value > change):
        table[place] = table[place - 1]
        place -= 1
    _enter(table[place], change, log_size, 1.0)


@step
def quantile(table: Records, fraction: float) -> float:
    """Of a table of changes."""
    wanted = 0.0
    for i in range(len(table)):
        wanted += fraction * table[i].mass
    for i in range(len(table)):
        wanted -= table[i].mass
        if wanted <= 0:
            return float(table[i].value)
    return 0.0
