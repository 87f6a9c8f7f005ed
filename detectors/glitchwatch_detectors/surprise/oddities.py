"""Calibrates each variable by the surprises that it has sprung and that were accepted as honest."""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise import echoes, forecast, tallies
from glitchwatch_detectors.surprise.layout import FINGERPRINTS, MISSING, RESET, Record

ODD = -3.0
"""An accepted change with more evidence than this is an oddity."""
MATURE = 20
"""Before so many moves everything is odd, and says nothing of the variable."""

# What past oddities count for. Less than 1, since some were faults that went unnoticed, unless in a baseline.
ODDITY_WEIGHT = 0.15
LOOKALIKE_WEIGHT = 0.12
RESET_LOOKALIKE = 0.3
MISSING_LOOKALIKE = 1.5

SPECIAL = 0.1
"""Oddities gather in events in which a variable moves that does so less often than this, such as respawns."""
SPECIAL_WEIGHT = 0.5

QUIET_RATE = 0.0025
"""A variable with more oddities an event than this needs more evidence, so that none raises most of the alarms."""
QUIET_EVENTS = 130.0
RESTLESS = 2.0
FAMILIAR = 1.0
"""Taken off the evidence where this very change has been accepted before in place of this very expectation."""


@step
def probability(move: Record, variable: Record) -> float:
    """The probability of the change as one more oddity of about the known sizes."""
    density = tallies.density(variable.oddities, move.change, math.log(abs(move.change)), float(variable.oddity_count))
    rate = variable.oddity_weight / variable.moves
    if move.lead_rate < SPECIAL:
        rate += SPECIAL_WEIGHT * variable.special.hits / (variable.special.hits + variable.special.misses + 2.0)
    return float(rate * density * forecast.log_cell(move, move.change))


@step
def lookalike_rate(variable: Record, kind: int) -> float:
    """How often honest play looks like this kind of fault, as a bounce looks like a sign flip."""
    weight = RESET_LOOKALIKE if kind == RESET else MISSING_LOOKALIKE if kind == MISSING else LOOKALIKE_WEIGHT
    return float(weight * variable.lookalikes[kind] / variable.moves)


@step
def _fingerprint(move: Record) -> tuple[int, int]:
    key = echoes.value_key(echoes.value_key(move.variable, move.change), move.expected)
    return (key >> 16) % FINGERPRINTS, key & 0xFFFF


@step
def allowance(move: Record, model: Record, variable: Record) -> float:
    """What to take off the evidence."""
    restless = RESTLESS * math.log1p(variable.oddity_count / (QUIET_RATE * (model.events + QUIET_EVENTS)))
    if move.evidence - restless < ODD:
        return restless
    slot, mark = _fingerprint(move)
    return restless + (FAMILIAR if model.fingerprints[slot] == mark else 0.0)


@step
def learn(move: Record, model: Record, variable: Record, trusted: bool) -> None:
    odd = move.evidence >= ODD
    if move.lead_rate < SPECIAL and variable.moves > MATURE:
        tallies.count_outcome(variable.special, 1.0 if odd else 0.0, 0.0 if odd else 1.0)
    if not odd:
        return
    slot, mark = _fingerprint(move)
    model.fingerprints[slot] = mark
    if variable.moves > MATURE:
        variable.lookalikes[move.kind] += move.resemblance
        variable.oddity_count += 1
        variable.oddity_weight += 1.0 if trusted else ODDITY_WEIGHT
        tallies.add_change(variable.oddities, move.change, math.log(abs(move.change)), move.noise)
