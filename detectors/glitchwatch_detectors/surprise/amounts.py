"""Learns the amounts by which a variable changes, for the stages of `forecast` to draw on."""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise import echoes, extremes, tallies
from glitchwatch_detectors.surprise.layout import (
    NOBODY,
    RATIO,
    Record,
)

SIZE_MEMORY = 64.0
"""Means and spreads of sizes follow about so many changes."""
RECENT_RATE = 0.3
"""The recent size follows much faster, to keep up with an economy that grows."""
RATIO_VOTES = 8.0
"""The most misses in a row that an elected ratio survives."""
SAME_RATIO = 1e-3


@step
def _follow(drift: Record, value: float, cases: float, rate: float) -> None:
    if cases > 1:
        drift.spread += (abs(value - drift.mean) - drift.spread) / min(cases, SIZE_MEMORY)
    drift.mean += max(rate, 1 / cases) * (value - drift.mean)


@step
def _learn_ratio(move: Record, context: Record, log_size: float) -> None:
    """The exact ratio is elected by a running majority; the rough one is a running mean."""
    _follow(context.proportion, log_size - math.log(abs(move.lead_change)), float(context.weight), 1 / SIZE_MEMORY)
    if context.ratio_votes > 0 and abs(move.guesses[RATIO] / move.change - 1) < SAME_RATIO:
        context.ratio_votes = min(context.ratio_votes + 1, RATIO_VOTES)
    elif context.ratio_votes > 1:
        context.ratio_votes -= 1
    else:
        context.ratio, context.ratio_votes = move.change / move.lead_change, 1


@step
def learn(move: Record, variable: Record, context: Record) -> None:
    log_size = math.log(abs(move.change))
    tallies.add_change(variable.changes, move.change, log_size, move.noise)
    if not move.foreseen or context.weight == 0:
        tallies.add_change(context.changes, move.change, log_size, move.noise)
        context.leftovers += 1
        if not math.isnan(move.level):
            tallies.add_level(context.levels, move.level, move.noise)
    context.weight += 1
    extremes.learn(context.extremes, move.change, log_size)
    extremes.learn(variable.extremes, move.change, log_size)
    echoes.vote(context.usual, move.change)
    _follow(context.recent, log_size, float(context.weight), RECENT_RATE)
    context.rising += max(RECENT_RATE, 1 / context.weight) * ((move.change > 0) - context.rising)
    if move.lead_change != 0:
        _learn_ratio(move, context, log_size)

    variable.moves += 1
    variable.rises += move.change > 0
    rate = 1.0 / min(variable.moves, SIZE_MEMORY)
    if variable.moves > 1:
        variable.log_spread += rate * (abs(log_size - variable.log_size) - variable.log_spread)
    variable.repeating += rate * ((move.echo != NOBODY) - variable.repeating)
    variable.log_size += rate * (log_size - variable.log_size)
    variable.typical = math.exp(variable.log_size)
    variable.grain = move.grain
