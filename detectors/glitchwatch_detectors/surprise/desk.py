"""What the kernels hand each other while they work on one event. None of it is stored."""

from typing import NamedTuple

import numpy as np

from glitchwatch_detectors.contract import Flags, Floats
from glitchwatch_detectors.surprise.layout import (
    CONTEXT,
    EXAMPLES,
    GATE,
    GUESSES,
    STAGES,
    TERM,
    TERMS,
    UNEXPECTED,
    Record,
    Records,
)

FINDINGS = 3
"""The most that one event gets."""

MOVE = np.dtype(
    [
        ("variable", "i8"),
        ("lead", "i8"),  # the rarest other variable that moved
        ("key", "i8"),  # of its context
        ("slot", "i8"),  # of its context, or NOBODY
        ("echo", "i8"),  # the slot of this exact change, or NOBODY
        ("caused", "i8"),  # whether the game named a cause
        ("lead_rate", "f8"),  # the share of events in which the lead moves; 1 without one
        ("change", "f8"),
        ("lead_change", "f8"),
        ("previous", "f8"),  # the entity's last change of this variable
        ("before", "f8"),
        ("level", "f8"),
        ("refill", "f8"),  # the change that would reach its ceiling
        ("gap", "f8"),
        ("noise", "f8"),  # differences up to this are rounding
        ("grain", "f8"),  # the distance between changes that can be told apart
        ("chance", "f8"),  # that it moves at all, given the rest of the event
        ("precedents", "f8"),  # how often the rest of the event has been seen
        ("expected", "f8"),
        ("evidence", "f8"),
        ("kind", "i8"),
        ("resemblance", "f8"),  # to that kind, from 0 to 1
        ("odds", "f8", (UNEXPECTED + 1,)),  # on each kind of fault
        ("guesses", "f8", (GUESSES,)),
        ("foreseen", "i8"),  # whether a guess got it
        ("records", GATE, (2,)),  # of the guesses RECALL and SEQUEL
        ("gates", "i8", (STAGES,)),
        ("trust", "f8", (STAGES,)),  # the chance that a stage answers once it is asked; 0 if it abstains
        ("doubt", "f8", (STAGES,)),
        ("likeliest", "i8"),  # the stage that most probably answers
        ("fits", "f8", (STAGES + 1,)),  # each stage's probability of the change, and last the tail's
    ]
)
"""One variable's change, with its forecast."""

CALL = np.dtype([("chance", "f8"), ("caller", "i8"), ("held", "f8"), ("cases", "f8"), ("exact", "i8")])
"""The strongest reason why a variable should move, and the chance that it stands still all the same."""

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

BENCH = np.dtype(
    [
        ("target", "i8"),
        ("size", "i8"),
        ("rows", "i8", (EXAMPLES,)),  # the first `size` are the examples in use
        ("trial", TERM, (TERMS,)),
        ("columns", "f8", (TERMS, EXAMPLES)),
        ("system", "f8", (TERMS, TERMS + 1)),
        ("best", TERM, (TERMS,)),
        ("terms", "i8"),
        ("least", "f8"),  # the cost of the best
    ]
)
"""A search for one variable's relation."""

DESK = np.dtype(
    [
        ("jolts", "i8"),  # the variables that left a steady course
        ("eager", "i8"),  # whether the sensitivity is high
        ("trusted", "i8"),  # whether the events are for a baseline
        ("cause", "i8"),
        ("pattern", "i8"),
        ("partial", "i8"),  # whether some change is unknown
        ("top", "f8"),  # the strongest evidence against the event's changes
        ("reports", REPORT, (FINDINGS + 1,)),
        ("blank", CONTEXT, (1,)),  # stands in for a context that has not been seen
        ("bench", BENCH),
    ]
)


class Knowledge(NamedTuple):
    model: Record
    variables: Records
    contexts: Records
    patterns: Records
    echoes: Records


class Event(NamedTuple):
    changes: Floats
    levels: Floats
    unknown: Flags
    traces: Records
    tick: float
