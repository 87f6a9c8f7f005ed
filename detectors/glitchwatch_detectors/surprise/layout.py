"""The records that hold what is learned. `desk` has those that only pass between the kernels."""

from typing import Any

import numpy as np

Record = Any
"""One element of an array of a record type. Kernels get it by reference."""
Records = Any

# The stages of a forecast, in the order in which they are asked. Each of the first GUESSES names one change.
RECALL, RELATION, RATIO = range(3)  # from other variables: by rote, by a linear relation, by the ratio to the lead
SEQUEL, REPEAT, TREND, PACED = range(3, 7)  # from the last change: by rote, as it was, extrapolated, scaled by time
GUESSES = 7
LOCAL_CHANGE, ANY_CHANGE = range(7, 9)  # a change seen in this context, or in any
REFILL, EMPTY, LOCAL_LEVEL, ANY_LEVEL = range(9, 13)  # landing on the ceiling, on zero, or on a level seen
PROPORTION, RECENT_SIZE, LOCAL_SIZE, ANY_SIZE = range(13, 17)  # a size near the lead's times a factor, or near others
STAGES = 17

# How a variable of one entity last behaved: it stood still, moved unforeseeably, or kept its course.
RESTING, ROUGH, SMOOTH = range(3)
MOODS = 3
GATES = STAGES + (MOODS - 1) * GUESSES
"""A guess is trusted apart in each of three states, such as the moods."""

DOWN, UP = range(2)
NOBODY = -1

KINDS = (
    "jump",
    "sign_flip",
    "doubled",
    "off_by_one",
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
JUMP, FLIP, DOUBLED, OFF_BY_ONE, RESET, OVERFLOW, OUT_OF_RANGE, UNEXPECTED = range(8)
BROKEN, MISSING, STUCK, WRONG_RATE, SCALED = range(8, 13)

CHANGE_OF, LEVEL_OF, LEVEL_OVER_TIME, OWN_LEVEL, CHANGE_AT_PRICE = range(5)
"""What a relation's term multiplies. The last is a change times the level of the term's `price`."""

ERROR_BINS = 14
TERMS = 5
COMPANIONS = 5
EXAMPLES = 80
SUSPECTS = 6
SCALINGS = 3
FINGERPRINTS = 1024

# `mass` is the count of this very value, plus that of forgotten values nearby.
ENTRY = np.dtype([("value", "f8"), ("log_size", "f4"), ("count", "f4"), ("mass", "f4")])
DRIFT = np.dtype([("mean", "f4"), ("spread", "f4")])
BALLOT = np.dtype([("value", "f4"), ("hits", "u2"), ("misses", "u2")])
GATE = np.dtype([("hits", "f4"), ("misses", "f4")])
COMPANION = np.dtype([("variable", "i4"), ("together", "f4"), ("apart", "f4")])
BOUND = np.dtype([("level", "f8"), ("touches", "f4"), ("breaks", "f4")])
TERM = np.dtype([("factor", "f8"), ("variable", "i4"), ("feature", "i2"), ("price", "i2")])
SUSPECT = np.dtype(
    [("kind", "i4"), ("log_size", "f4"), ("credit", "f4"), ("seen", "f4"), ("change", "f4"), ("first", "f4")]
)
SCALING = np.dtype([("factor", "f8"), ("evidence", "f4"), ("matched", "u4"), ("run", "f4")])
USUAL = np.dtype([("value", "f8"), ("share", "f4")])

_POOLED = [("key", "i4"), ("standing", "f4")]

EXTREME = np.dtype(
    [
        ("log_size", "f4"),
        ("cases", "f4"),
        ("rate", "f4"),  # the recent share of records
        ("taught", "f4"),  # a baseline's largest size, or 0
        ("seen", "f4"),  # the changes since
        ("beyond", "f4"),  # of them, those that were larger
    ]
)
"""The largest change in one direction."""

PATTERN = np.dtype([*_POOLED, ("weight", "f4")])
"""One set of variables moving together, each its way, under one cause."""

CONTEXT = np.dtype(
    [
        *_POOLED,
        ("variable", "i2"),
        ("lead", "i2"),
        ("failures", "f4"),  # of its rule, in a row
        ("failure", "f4"),  # the last one's change over its guess
        ("weight", "f4"),  # moves learned
        ("leftovers", "f4"),  # of them, those that no guess foresaw; only they enter the tables
        ("usual", BALLOT),  # the change, where it is mostly the same
        ("ratio", "f8"),  # of the change to the lead's
        ("ratio_votes", "f4"),
        ("proportion", DRIFT),  # of log |change / lead's change|
        ("recent", DRIFT),  # of log |change|
        ("rising", "f4"),  # the recent share of rises
        ("unrest", "f4"),  # the recent share of alarms
        ("extremes", EXTREME, (2,)),
        ("gates", GATE, (GATES,)),
        ("changes", ENTRY, (6,)),
        ("levels", ENTRY, (2,)),
    ]
)
"""One variable's moves under one cause, beside one lead, from one edge or none."""

ECHO = np.dtype(
    [
        *_POOLED,
        ("sequel", BALLOT),
        ("partner_change", BALLOT),
        ("variable", "i2"),
        ("partner", "i2"),
        ("together", "u2"),
        ("apart", "u2"),
    ]
)
"""What goes with one exact change of one variable: its next change, and a partner's change in the same event."""

RHYTHM = np.dtype(
    [
        ("longest_gap", "f8"),
        ("longest_rest", "f4"),
        ("laps", "f4"),
        ("pace", "f4"),  # the mean log of a lap's length
        ("spread", "f4"),
        ("fastest", "f4"),
        ("slowest", "f4"),
    ]
)

VARIABLE = np.dtype(
    [
        ("moves", "f8"),
        ("rises", "f8"),
        ("grain", "f8"),  # every change has been a multiple of it
        ("log_size", "f8"),  # the recent mean of log |change|
        ("log_spread", "f8"),
        ("typical", "f8"),  # exp(log_size); 0 until a change is learned
        ("period", "f8"),  # after which it starts again, or 0
        ("alarm_tick", "f8"),
        ("next_fit", "f8"),
        ("bounds", BOUND, (2,)),
        ("extremes", EXTREME, (2,)),
        ("near_zero", "f4"),  # falls that stopped within a step of zero
        ("known_landings", "f4"),  # since the last new level
        ("new_landings", "f4"),
        ("ceiling", "i4"),
        ("ceiling_touches", "f4"),
        ("examples_owned", "i4"),
        ("term_count", "i4"),
        ("terms", TERM, (TERMS,)),
        ("rhythm", RHYTHM),
        ("lookalikes", "f4", (MISSING + 1,)),  # accepted events that looked like each kind of fault
        ("oddities", ENTRY, (8,)),  # accepted changes that came as a surprise
        ("oddity_count", "f4"),
        ("oddity_weight", "f4"),
        ("special", GATE),  # whether it was odd, beside a lead that seldom moves
        ("repeating", "f4"),  # the recent share of changes that had been seen before
        ("unrest", "f4"),
        ("habits", GATE, (MOODS,)),  # whether it moves again in the next event
        ("companions", COMPANION, (2, COMPANIONS)),
        ("suspects", SUSPECT, (SUSPECTS,)),
        ("session_moves", "f4"),  # since the baseline
        ("scalings", SCALING, (SCALINGS,)),
        ("usual", USUAL, (8,)),  # a baseline's commonest changes
        ("gates", GATE, (GATES,)),
        ("errors", "f4", (GUESSES, ERROR_BINS)),
        ("error_totals", "f4", (GUESSES,)),
        ("changes", ENTRY, (24,)),
        ("levels", ENTRY, (12,)),
        ("example_changes", "f4", (EXAMPLES,)),
        ("example_levels", "f4", (EXAMPLES,)),
    ]
)

MODEL = np.dtype(
    [
        ("events", "f8"),  # that changed something
        ("active", "f8"),  # variables that have moved
        ("tick", "f8"),
        ("counting", "f4"),  # the recent share of ticks that were one more than the last
        ("crowding", "f4"),  # the contexts of causes that have pushed out others, since their pool last grew
        ("clocked", "u2"),  # whether a tick has been seen that arrival order cannot give
        ("pinned", "u2"),  # whether it started from a baseline
        ("example_owners", "i4", (EXAMPLES,)),
        ("example_ages", "f4", (EXAMPLES,)),
        ("example_gaps", "f4", (EXAMPLES,)),
        ("fingerprints", "u2", (FINGERPRINTS,)),
    ]
)

TRACE = np.dtype(
    [
        ("change", "f8"),  # the last one that was not zero
        ("tick", "f8"),
        ("bend", "f4"),  # how much it differed from the one before, as a share of itself
        ("gap", "f4"),
        ("lap_ticks", "f4"),
        ("rest", "u4"),  # the entity's events since
        ("lap_moves", "u1"),
        ("odd_laps", "i1"),
        ("mood", "u2"),
        ("related", "u1"),  # whether its relation held
        ("clock", "u1"),
        ("astray", "u1"),  # whether an alarm left it beyond its bounds
        ("doubted", "u1"),  # whether its last change was not believed
    ]
)
"""What is remembered of one variable of one entity; a view of the service's `memory`."""
