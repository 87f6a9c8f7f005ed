"""What `high` sensitivity adds. It expects faults so frequent that the model has learned some of them as normal.

A learned fault is no longer improbable, but one that inflates a change is still among the variable's largest.
"""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise import company, tallies
from glitchwatch_detectors.surprise.layout import Record

EAGER_SLOPE = 0.83
EAGER_BIAS = 1.0
"""The model's evidence counts for a little less, and less of it is needed."""
EAGER_QUANTILE = 0.8
"""A change beyond this share of the variable's others is large."""
EAGER_STEP = 2.0
EAGER_SIZE = 3.0
EAGER_CAP = 0.6
"""A large change gains the step, and so much for each e-fold beyond that quantile, up to the cap."""
EAGER_RARE = 2.0
EAGER_RAREST = 2.5
"""It gains more for each e-fold by which its variable moves less often than the average one, up to a limit."""
EAGER_PREVIOUS = 0.5
"""It must also exceed this share of the entity's previous change, or a steady run would be flagged throughout."""
EAGER_SHORT = 1.0
"""Taken off the evidence against any other change."""


@step
def raised(move: Record, model: Record, variable: Record) -> float:
    """The move's evidence at high sensitivity."""
    evidence = EAGER_SLOPE * move.evidence + EAGER_BIAS
    usual = tallies.quantile(variable.changes, EAGER_QUANTILE if move.change > 0 else 1 - EAGER_QUANTILE)
    excess = math.log((abs(move.change) - move.noise) / max(abs(usual), EAGER_PREVIOUS * abs(move.previous)))
    if excess <= 0 or usual * move.change <= 0:
        return float(evidence - EAGER_SHORT)
    rarity = min(max(-math.log(company.rate(model, variable) * model.active), 0.0), EAGER_RAREST)
    return float(evidence + EAGER_STEP + EAGER_SIZE * min(excess, EAGER_CAP) + EAGER_RARE * rarity)
