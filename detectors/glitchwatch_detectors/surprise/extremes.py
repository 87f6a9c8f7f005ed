"""The largest changes so far. Smoothing sizes blurs a sharp upper edge, and this puts it back.

Of n like changes, the next is the largest with a chance of about 1 / n. An economy that grows sets records more
often, so their recent rate counts as much.
"""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise import company, tallies
from glitchwatch_detectors.surprise.layout import Records

FEWEST_CASES = 8
SAME_SIZE = 1e-3
RECENCY = 3.0
"""The rate of records follows about the last 1 / RECENCY of the cases."""


@step
def most_density(extremes: Records, change: float, log_size: float, width: float) -> float:
    """The highest density of log |change| that honest play has at this size, if records fall off over `width`."""
    extreme = extremes[company.direction(change)]
    excess = log_size - extreme.log_size
    if excess <= 0 or extreme.cases < FEWEST_CASES:
        return math.inf
    chance = (1 / extreme.cases + extreme.rate) / 2
    # Where sizes have a limit, records beat each other by next to nothing.
    return float(chance * math.exp(-min(excess / width, 200.0)) / min(width, excess))


@step
def learn(extremes: Records, change: float, log_size: float) -> None:
    extreme = extremes[company.direction(change)]
    record = extreme.cases == 0 or log_size > extreme.log_size + SAME_SIZE
    extreme.cases = min(extreme.cases + 1, tallies.MEMORY)
    extreme.rate += RECENCY / (extreme.cases + RECENCY - 1) * (record - extreme.rate)
    if record:
        extreme.log_size = log_size
