"""The records that hold what is learned, and those that pass between the kernels."""

from typing import Any

import numpy as np

Record = Any
"""One element of an array of a type below. Kernels get it by reference."""
Records = Any

# The stages of a forecast, in the order in which they are asked. The first GUESSES each name one change.
RATIO, RELATION, REPEAT, TREND, PACED, REFILL, EMPTY = range(7)
GUESSES = 7
LOCAL_LEVEL, LOCAL_CHANGE, ANY_LEVEL, ANY_CHANGE, LOCAL_SIZE, ANY_SIZE = range(GUESSES, GUESSES + 6)
STAGES = 13

# How a variable of one entity last behaved: it stood still, moved unforeseeably, or kept its course.
RESTING, ROUGH, SMOOTH = range(3)
MOODS = 3

DOWN, UP = range(2)
NOBODY = -1

KINDS = (
    "jump",
    "sign_flip",
    "doubled",
    "reset",
    "overflow",
    "out_of_range",
    "unexpected_change",
    "broken_relation",
    "missing_change",
    "stuck",
    "wrong_rate",
    "scaled",
)
JUMP, FLIP, DOUBLED, RESET, OVERFLOW, OUT_OF_RANGE, UNEXPECTED, BROKEN, MISSING, STUCK, WRONG_RATE, SCALED = range(12)

ERROR_BINS = 14
TERMS = 3
COMPANIONS = 5
EXAMPLES = 80
SUSPECTS = 4

ENTRY = np.dtype(
    [
        ("value", "f8"),
        ("log_size", "f4"),
        ("count", "f4"),  # of this very value
        ("mass", "f4"),  # the count, and that of forgotten values nearby
    ]
)

GATE = np.dtype([("hits", "f4"), ("misses", "f4")])

CONTEXT = np.dtype(
    [
        ("key", "i8"),
        ("ratio", "f8"),  # of the change to the lead's
        ("ratio_votes", "f4"),
        ("weight", "f4"),  # moves learned, fading
        ("standing", "f4"),  # its claim to a slot
        ("unrest", "f4"),  # the recent share of alarms
        ("variable", "i4"),
        ("gates", GATE, (MOODS, STAGES)),
        ("changes", ENTRY, (6,)),
        ("levels", ENTRY, (2,)),
    ]
)

PATTERN = np.dtype([("key", "i8"), ("weight", "f4"), ("standing", "f4")])

COMPANION = np.dtype([("variable", "i4"), ("together", "f4"), ("apart", "f4")])

BOUND = np.dtype([("level", "f8"), ("touches", "f4"), ("breaks", "f4")])

RELATION_TERM = np.dtype([("factor", "f8"), ("variable", "i2"), ("feature", "i2")])
CHANGE_OF, LEVEL_OF, LEVEL_OVER_TIME, OWN_LEVEL = range(4)

SUSPECT = np.dtype([("context", "i8"), ("kind", "i4"), ("log_size", "f4"), ("credit", "f4"), ("seen", "f4")])

RHYTHM = np.dtype(
    [
        ("gaps", "f8"),
        ("longest_gap", "f8"),
        ("longest_rest", "f8"),
        ("laps", "f8"),
        ("pace", "f8"),  # the mean log of a lap's length
        ("spread", "f8"),
        ("fastest", "f8"),
        ("slowest", "f8"),
    ]
)

VARIABLE = np.dtype(
    [
        ("moves", "f8", (2,)),  # DOWN and UP
        ("born", "f8"),  # the model's event count when it first moved
        ("grain", "f8"),  # every change has been a multiple of it
        ("log_size", "f8"),  # the recent mean of log |change|
        ("log_spread", "f8"),
        ("typical", "f8"),  # exp(log_size)
        ("next_fit", "f8"),
        ("bounds", BOUND, (2,)),
        ("near_zero", "f4"),
        ("known_landings", "f4"),  # since the last new level
        ("ceiling", "i4"),
        ("ceiling_touches", "f4"),
        ("examples_owned", "i4"),
        ("term_count", "i4"),
        ("rhythm", RHYTHM),
        ("terms", RELATION_TERM, (TERMS,)),
        ("habits", GATE, (MOODS, 2)),  # whether it moves, by mood and by whether it is at an edge
        ("companions", COMPANION, (2, COMPANIONS)),
        ("suspects", SUSPECT, (SUSPECTS,)),
        ("gates", GATE, (MOODS, STAGES)),
        ("errors", "f4", (GUESSES, ERROR_BINS)),
        ("error_totals", "f4", (GUESSES,)),
        ("changes", ENTRY, (24,)),
        ("levels", ENTRY, (10,)),
        ("example_changes", "f4", (EXAMPLES,)),
        ("example_levels", "f4", (EXAMPLES,)),
    ]
)

MODEL = np.dtype(
    [
        ("events", "f8"),
        ("active", "f8"),  # variables that have moved
        ("baseline_events", "f8"),
        ("example_owners", "i4", (EXAMPLES,)),
        ("example_ages", "f4", (EXAMPLES,)),
        ("example_gaps", "f4", (EXAMPLES,)),
    ]
)

TRACE = np.dtype(
    [
        ("change", "f8"),  # the last one that was not zero
        ("earlier", "f8"),
        ("tick", "f8"),
        ("gap", "f4"),
        ("lap_ticks", "f4"),
        ("rest", "u2"),  # the entity's events since
        ("lap_moves", "u1"),
        ("odd_laps", "i1"),
        ("mood", "u1"),
        ("timed", "u1"),  # whether `tick` holds
        ("astray", "u1"),  # whether an alarm left it beyond its bounds
        ("silenced", "u1"),  # whether this rest has been reported
    ]
)
"""What is remembered of one variable of one entity; a view of the service's `memory`."""

MOVE = np.dtype(
    [
        ("variable", "i8"),
        ("lead", "i8"),  # the rarest other variable that moved
        ("key", "i8"),
        ("slot", "i8"),  # of its context, or NOBODY
        ("mood", "i8"),
        ("change", "f8"),
        ("lead_change", "f8"),
        ("before", "f8"),
        ("level", "f8"),
        ("gap", "f8"),
        ("noise", "f8"),  # differences up to this are rounding
        ("cell", "f8"),  # the distance between changes that can be told apart
        ("chance", "f8"),  # that it moves at all, given the rest of the event
        ("evidence", "f8"),
        ("kind", "i8"),
        ("guesses", "f8", (GUESSES,)),
        ("trust", "f8", (STAGES,)),  # the chance that a stage answers once it is asked; 0 if it abstains
        ("doubt", "f8", (STAGES,)),
        ("fits", "f8", (STAGES + 1,)),  # each stage's probability of the change last asked about
        ("exact", "u1", (STAGES,)),
    ],
    align=True,
)
"""One variable's change in the event at hand, with its forecast."""

REPORT = np.dtype(
    [
        ("row", "i8"),
        ("variable", "i8"),
        ("kind", "i8"),
        ("evidence", "f8"),
        ("observed", "f8"),
        ("low", "f8"),
        ("high", "f8"),
        ("held", "f8"),  # in so many of the cases the expectation was met
        ("cases", "f8"),
        ("detail", "f8"),  # a number that the kind's sentence needs
        ("related", "i8", (TERMS,)),
    ]
)

STILL = np.dtype([("chance", "f8"), ("evidence", "f8"), ("caller", "i8"), ("held", "f8"), ("cases", "f8")])
"""A variable that did not move in the event at hand: the chance of that, and the move that called for it."""
