"""Against a baseline: notices that from a session's start, many changes are larger than any that the baseline saw.

Damage that is twice too high is a mild surprise the first time, and would then be learned. Only the largest change
is a safe yardstick, since honest sessions differ widely in their means and quantiles.
"""

import numpy as np

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise import company
from glitchwatch_detectors.surprise.layout import Record, Records

FEWEST_CASES = 100
GROWING = 20.0
"""Where the baseline set records this many times as often as like changes do, sizes grow, and none is too large."""
LARGEST_LOG = 80.0  # of what a float32 holds
MARGIN = 1.15
SHARE = 0.35
"""This share of the session's changes must be more than MARGIN times the baseline's largest..."""
FIRST_LOOK, LAST_LOOK = 40, 200
"""...from some time between so many changes on. What comes later may be the game's own progress."""


def note_largest(extremes: Records) -> None:
    """Keep the largest changes where further learning does not reach them."""
    steady = (extremes["cases"] >= FEWEST_CASES) & (extremes["rate"] * extremes["cases"] < GROWING)
    extremes["taught"] = np.exp(np.where(steady & (extremes["log_size"] < LARGEST_LOG), extremes["log_size"], -np.inf))


@step
def watched(move: Record, variable: Record, context: Record) -> Record:
    return (context.extremes if move.caused else variable.extremes)[company.direction(move.change)]


@step
def is_shifted(move: Record, variable: Record, context: Record) -> bool:
    """Follow a change. True if it is one of too many that are too large."""
    extreme = watched(move, variable, context)
    if extreme.taught == 0:
        return False
    beyond = abs(move.change) > MARGIN * extreme.taught
    extreme.seen += 1
    extreme.beyond += beyond
    shifted = extreme.beyond >= SHARE * extreme.seen
    if extreme.seen >= LAST_LOOK and not shifted:
        extreme.taught = 0
    return bool(beyond and shifted and extreme.seen >= FIRST_LOOK)
