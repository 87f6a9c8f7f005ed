"""Decides when an alarm has recurred enough to be taken for the game's own behaviour, and learned."""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise.layout import MOODS, OVERFLOW, RESET, STAGES, SUSPECTS, Record

LEARNED_BELOW = 1.0
"""Evidence below this is too weak to keep a change from being learned."""
ALIKE = 1.0
PATIENCE = 1.0
RESET_PATIENCE = 0.3
CROWD_PATIENCE = 0.3
GROSS = 5.0
"""A change so many e-folds above the typical one is never accepted merely for recurring."""
UNREST_RATE = 0.1
LASTING = 0.6
"""When this share of a context's recent changes are alarms, the game has changed."""
DOUBT_WEIGHT = 0.2


@step
def recurs(variable: Record, key: int, kind: int, change: float, evidence: float, crowd: int, events: float) -> bool:
    """Note an alarm, and say whether like ones have been frequent enough to accept it."""
    log_size = math.log(abs(change)) if change != 0 else 0.0
    if kind == OVERFLOW or (change != 0 and kind != RESET and crowd == 0 and log_size - variable.log_size > GROSS):
        return False
    oldest, found = 0, -1
    for i in range(SUSPECTS):
        suspect = variable.suspects[i]
        if (
            suspect.context == key
            and suspect.kind == kind
            and (kind == RESET or crowd > 0 or abs(suspect.log_size - log_size) < ALIKE)
        ):
            found = i
        if suspect.seen < variable.suspects[oldest].seen:
            oldest = i
    suspect = variable.suspects[found if found >= 0 else oldest]
    if found < 0:
        suspect.context, suspect.kind, suspect.log_size, suspect.credit = key, kind, log_size, 0.0
    patience = PATIENCE * min(evidence, 8.0) * (RESET_PATIENCE if kind == RESET else 1.0) * CROWD_PATIENCE**crowd
    suspect.credit += 1.0 / patience
    suspect.seen = events
    return bool(suspect.credit >= 1)


@step
def lasts(context: Record, alarming: bool) -> bool:
    """Follow a context's share of alarms. Once they are the rule, unlearn its certainties and say so."""
    context.unrest += UNREST_RATE * (alarming - context.unrest)
    if not (alarming and context.unrest > LASTING):
        return False
    for mood in range(MOODS):
        for stage in range(STAGES):
            context.gates[mood, stage].hits = context.gates[mood, stage].misses = 0
    context.ratio_votes = min(context.ratio_votes, 1)
    return True
