"""What `high` sensitivity adds. It expects faults so frequent that the model has learned some of them as normal.

A learned fault is no longer improbable, but one that inflates a count is still among that count's largest changes.
"""

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise import faults, tallies
from glitchwatch_detectors.surprise.layout import NOBODY, Record

BIAS = 1.5
"""Added to the evidence against every change."""
QUANTILE = 0.79
PILE = 0.12
"""A count that has PILE of its changes right at this quantile seems to have a limit there."""
MOST = 4.5
"""The evidence against passing that limit, and the most that eagerness gives: it makes nothing strong."""


@step
def _passes_limit(move: Record, variable: Record) -> bool:
    usual = tallies.quantile(variable.changes, QUANTILE if move.change > 0 else 1 - QUANTILE)
    if not (move.change - usual) * usual > move.noise * abs(usual) or abs(usual) > faults.COUNTABLE * move.grain:
        return False
    return tallies.share(variable.changes, usual, move.noise, 0.0) >= PILE


@step
def raised(move: Record, variable: Record) -> float:
    """The move's evidence at high sensitivity. Size alone counts only where no other move can speak for it."""
    most = MOST + 0.01 * max(move.evidence, -100.0)  # so that the likelier of two faults still scores higher
    past = move.lead == NOBODY and _passes_limit(move, variable)
    return float(max(move.evidence, most if past else min(move.evidence + BIAS, most)))
