"""Which variables move together: whole patterns of movement, and each variable's steady companions."""

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.contract import Floats
from glitchwatch_detectors.surprise import pools, tallies
from glitchwatch_detectors.surprise.layout import COMPANIONS, DOWN, NOBODY, UP, Record, Records

PATTERN_PRIOR = 0.5
STEADY_SHARE = 0.7
"""A companion that comes along less often than this gives up its place."""
ALONE_FLOOR = 0.02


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
    return float((variable.moves[DOWN] + variable.moves[UP] + 0.5) / (model.events + 1.0))


@step
def chance_to_move(move: Record, variable: Record, usual: float, patterns: Records, key: int, changes: Floats) -> float:
    way = direction(move.change)
    for i in range(COMPANIONS):
        companion = variable.companions[way, i]
        if companion.together > 0 and changes[companion.variable] == 0:
            alone = tallies.exception_rate(companion.apart, companion.apart + companion.together)
            usual *= max(alone, ALONE_FLOOR)
            break
    others = key ^ mark(move.variable, way)
    moved = seen_with(patterns, others, move.variable)
    return (moved + PATTERN_PRIOR) / (moved + seen(patterns, others) + PATTERN_PRIOR / min(usual, 0.5))


@step
def learn_pattern(patterns: Records, key: int, weight: float) -> None:
    slot = pools.find(patterns, key)
    if slot == NOBODY:
        slot = pools.lightest(patterns, key)
        patterns[slot].key, patterns[slot].weight, patterns[slot].standing = key, 0.0, 0.0
    patterns[slot].weight += weight
    patterns[slot].standing += weight
    if patterns[slot].weight > 4 * tallies.MEMORY:
        for i in range(len(patterns)):
            patterns[i].weight *= 0.5


@step
def learn_companions(move: Record, variable: Record, moves: Records, changes: Floats, weight: float) -> None:
    """`moves` come rarest first, and so are adopted: a rare companion says most."""
    companions = variable.companions[direction(move.change)]
    candidate = 0
    for i in range(COMPANIONS):
        companion = companions[i]
        if companion.together > 0:
            if changes[companion.variable] != 0:
                companion.together += weight
            else:
                companion.apart += weight
            cases = companion.together + companion.apart
            if cases > tallies.MEMORY:
                companion.together *= 0.5
                companion.apart *= 0.5
            if companion.together + 1 >= STEADY_SHARE * cases or cases > tallies.MEMORY:
                continue
            companion.together = 0
        while candidate < min(len(moves), 2 * COMPANIONS) and companion.together == 0:
            other = moves[candidate].variable
            candidate += 1
            known = other == move.variable
            for j in range(COMPANIONS):
                known |= companions[j].together > 0 and companions[j].variable == other
            if not known:
                companion.variable, companion.together, companion.apart = other, weight, 0.0
