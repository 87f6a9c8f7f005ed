"""What `high` sensitivity adds. It expects faults so frequent that the model has learned some of them as normal.

A learned fault is no longer improbable, but one that inflates a change is still among the variable's largest.
"""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise import faults, tallies
from glitchwatch_detectors.surprise.layout import Record

EAGER_BIAS = 1.0
"""Added to the evidence against every change."""
EAGER_QUANTILE = 0.84
"""A change is large beyond this share of the variable's others."""
EAGER_STEP = 4.3
EAGER_MOVES = 60.0
EAGER_PREVIOUS = 1.4
"""The step is added for a large change that is so many times the last one, and by half after so many moves."""
EAGER_PILE = 0.24
"""A count that has this share of its changes right at that quantile seems to have a limit there."""
EAGER_MOST = 4.5
"""The evidence against passing that limit, whatever the model has learned, and the most that eagerness gives."""


@step
def raised(move: Record, variable: Record) -> float:
    """The move's evidence at high sensitivity."""
    usual = tallies.quantile(variable.changes, EAGER_QUANTILE if move.change > 0 else 1 - EAGER_QUANTILE)
    evidence = move.evidence + EAGER_BIAS
    if usual * move.change > 0 and abs(move.change) > abs(usual) + move.noise:
        if abs(move.change) > EAGER_PREVIOUS * abs(move.previous):
            evidence += EAGER_STEP * variable.moves / (variable.moves + EAGER_MOVES)
        countable = abs(usual) <= faults.COUNTABLE * move.grain
        if countable and tallies.share(variable.changes, usual, move.noise, 0.0) >= EAGER_PILE:
            evidence = max(evidence, EAGER_MOST)
    # Eagerness makes nothing strong, and the larger of two changes still scores higher.
    return float(max(move.evidence, min(evidence, EAGER_MOST + 0.01 * move.evidence)))
