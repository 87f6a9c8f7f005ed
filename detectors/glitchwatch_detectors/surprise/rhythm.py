"""When a variable moves: notices a regular one that goes silent, or that moves at the wrong rate."""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise.layout import Record

LAP = 8
"""Rates are measured over laps of so many moves of one entity."""
FEWEST_LAPS = 12
FEWEST_GAPS = 60
LEAST_RATE_ERROR = 0.4
"""In log units: half as fast again."""
RATE_SPREADS = 6.0
REPORTED_LAPS = 5
"""After so many odd laps in a row, the new rate is accepted."""
SILENCE = 4.0
"""A rest is suspect from so many times the longest one known."""
REGULAR_SPREAD = 0.3
LONGEST_REST = 65535


@step
def gap(trace: Record, tick: float) -> float:
    """The ticks since the variable last moved, or 0 if that is not known."""
    return float(tick - trace.tick) if trace.timed and tick > trace.tick else 0.0


@step
def restart(trace: Record) -> None:
    trace.timed = trace.rest = trace.lap_moves = trace.odd_laps = trace.lap_ticks = 0


@step
def overdue(rhythm: Record, trace: Record, tick: float) -> bool:
    """Whether a regular variable has rested far too long, both in game time and in its entity's events."""
    if trace.silenced or rhythm.gaps < FEWEST_GAPS or trace.rest < SILENCE * (rhythm.longest_rest + 1):
        return False
    return bool(rhythm.spread < REGULAR_SPREAD and gap(trace, tick) > SILENCE * rhythm.longest_gap > 0)


@step
def _learn_lap(rhythm: Record, pace: float) -> None:
    rhythm.laps += 1
    if rhythm.laps == 1:
        rhythm.pace = rhythm.fastest = rhythm.slowest = pace
    rate = 1.0 / min(rhythm.laps, 64.0)
    rhythm.spread += rate * (abs(pace - rhythm.pace) - rhythm.spread)
    rhythm.pace += rate * (pace - rhythm.pace)
    rhythm.fastest = min(rhythm.fastest, pace)
    rhythm.slowest = max(rhythm.slowest, pace)


@step
def time_move(rhythm: Record, trace: Record, tick: float, pinned: bool) -> float:
    """Learn when a move came. If it ends a second odd lap, returns log(lap's length / usual length), else 0."""
    if not trace.timed or tick < trace.tick:
        restart(trace)
        return 0.0
    rhythm.gaps += 1
    rhythm.longest_gap = max(rhythm.longest_gap, tick - trace.tick)
    rhythm.longest_rest = max(rhythm.longest_rest, trace.rest)
    trace.lap_ticks = min(trace.lap_ticks + (tick - trace.tick), 1e30)
    trace.lap_moves += 1
    if trace.lap_moves < LAP:
        return 0.0
    ticks = trace.lap_ticks
    trace.lap_moves = trace.lap_ticks = 0
    if ticks == 0:
        return 0.0
    pace = math.log(ticks)
    error = pace - rhythm.pace
    unseen = max(rhythm.fastest - pace, pace - rhythm.slowest) > LEAST_RATE_ERROR / 2 + rhythm.spread
    if rhythm.laps < FEWEST_LAPS or not unseen or abs(error) < max(LEAST_RATE_ERROR, RATE_SPREADS * rhythm.spread):
        trace.odd_laps = 0
    else:
        trace.odd_laps = min(trace.odd_laps + 1, REPORTED_LAPS + 1)
    if trace.odd_laps == 0 or (trace.odd_laps > REPORTED_LAPS and not pinned):
        _learn_lap(rhythm, pace)
        return 0.0
    return float(error) if trace.odd_laps > 1 else 0.0
