"""Which variables move together: whole patterns of movement, and each variable's steady companions."""

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.contract import Floats
from glitchwatch_detectors.surprise import pools, tallies
from glitchwatch_detectors.surprise.layout import COMPANIONS, DOWN, NOBODY, UP, Record, Records

PATTERN_PRIOR = 0.5
"""The cases that a variable's overall rate of moving counts for within a pattern."""
STEADY_SHARE = 0.7
"""A companion that comes along less often than this gives up its place."""
LEAST_ALONE = 0.02
"""Moving without a steady companion makes a move at most so much rarer: the companion may be the one at fault."""
CANDIDATES = 2 * COMPANIONS


@step
def direction(change: float) -> int:
    return UP if change > 0 else DOWN


@step
def mark(variable: int, way: int) -> int:
    """A pattern's key is its cause's, XORed with the mark of each move. Marks are even, so that keys stay odd."""
    return pools.mix(0x5BD1E995, 2 * variable + way) - 1


@step
def seen(patterns: Records, key: int) -> float:
    slot = pools.find(patterns, key)
    return 0.0 if slot == NOBODY else float(patterns[slot].weight)


@step
def seen_with(patterns: Records, key: int, variable: int) -> float:
    return seen(patterns, key ^ mark(variable, DOWN)) + seen(patterns, key ^ mark(variable, UP))


@step
def rate(model: Record, variable: Record) -> float:
    """The share of events in which a variable moves."""
    return float((variable.moves + 0.5) / (model.events + 1.0))


@step
def weigh_moving(move: Record, model: Record, variable: Record, patterns: Records, key: int, changes: Floats) -> None:
    way, alone = direction(move.change), 1.0
    for i in range(COMPANIONS):
        companion = variable.companions[way, i]
        if companion.together > 0 and changes[companion.variable] == 0:
            alone = min(alone, tallies.exception_rate(companion.apart, companion.apart + companion.together))
    usual = min(rate(model, variable) * max(alone, LEAST_ALONE), 0.5)
    others = key ^ mark(move.variable, way)
    moved = seen_with(patterns, others, move.variable)
    move.precedents = moved + seen(patterns, others)
    move.chance = (moved + PATTERN_PRIOR) / (move.precedents + PATTERN_PRIOR / usual)


@step
def learn_pattern(patterns: Records, key: int, weight: float) -> None:
    slot, new = pools.claim(patterns, key)
    pattern = patterns[slot]
    pattern.weight = weight if new else pattern.weight + weight
    pattern.standing += 1
    if pattern.weight > 4 * tallies.MEMORY:
        for i in range(len(patterns)):
            patterns[i].weight *= 0.5


@step
def _stays(companion: Record, came: bool, weight: float) -> bool:
    companion.together += weight if came else 0.0
    companion.apart += 0.0 if came else weight
    if companion.together + companion.apart > tallies.MEMORY:
        companion.together *= 0.5
        companion.apart *= 0.5
    return bool(companion.together + 1 >= STEADY_SHARE * (companion.together + companion.apart))


@step
def learn_companions(move: Record, variable: Record, moves: Records, changes: Floats, weight: float) -> None:
    """`moves` come rarest first, and so are adopted: a rare companion says most."""
    way, candidate = direction(move.change), 0
    for i in range(COMPANIONS):
        companion = variable.companions[way, i]
        if companion.together > 0 and not _stays(companion, changes[companion.variable] != 0, weight):
            companion.together = 0
        while companion.together == 0 and weight > 0 and candidate < min(len(moves), CANDIDATES):
            other = moves[candidate].variable
            candidate += 1
            known = other == move.variable
            for j in range(COMPANIONS):
                known |= variable.companions[way, j].together > 0 and variable.companions[way, j].variable == other
            if not known:
                companion.variable, companion.together, companion.apart = other, weight, 0.0
