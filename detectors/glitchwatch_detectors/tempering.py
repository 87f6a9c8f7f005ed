"""For detectors that measure only how rare a change is."""

import numpy as np

from glitchwatch_detectors.contract import ALARM, STRONG, Floats

HIGHEST = STRONG - 0.01


def tempered(scores: Floats) -> Floats:
    """Squeeze the scores above ALARM to below STRONG, in the same order.

    Honest play is full of changes many standard deviations out, such as a loan or a respawn, so no distance
    alone may fail a session.
    """
    return np.minimum(scores, ALARM + (scores - ALARM) * (HIGHEST - ALARM) / (1 - ALARM))
