"""When a variable moves: notices a regular one that goes silent, or that moves at the wrong rate."""

import math

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise.layout import Record

STOPPED, RUNNING, REPORTED = range(3)
"""A trace's clock: there is no last move to measure from; there is; there is, and the silence since is reported."""

LAP = 8
"""Rates are measured over laps of so many moves of one entity."""
FEWEST_LAPS = 40
REGULAR_SPREAD = 0.4
"""Of log lap lengths. Moves at random moments give 0.3; bursts give more, and are not judged."""
TIMER_LAPS, TIMER_SPREAD, RACING = 10, 0.02, 2.0
"""A variable that keeps time this well is judged sooner, if it stops or gets faster by RACING e-folds."""
LEAST_RATE_ERROR = 0.4
"""In log units: half as fast again."""
RATE_SPREADS = 6.0
REPORTED_LAPS = 6
"""After so many odd laps in a row, the new rate is accepted."""
SILENCE = 4.0
"""A rest is suspect from so many times the longest one known."""
SHORTEST_SILENCE = 12
SILENCE_EVIDENCE = 4.0
LONGEST_REST = 2**30


@step
def follow_clock(model: Record, tick: float) -> None:
    elapsed, model.tick = tick - model.tick, tick
    model.clocked |= model.events > 0 and 0 <= elapsed < 1
    model.counting += ((elapsed == 1) - model.counting) / min(model.events + 1, 256.0)


@step
def gap(model: Record, trace: Record, tick: float) -> float:
    """The ticks since the variable last moved, or 0 if that is not known.

    Where ticks only count arrivals, they depend on how many entities there are; the entity's own events stand in.
    """
    if trace.clock == STOPPED or tick < trace.tick:
        return 0.0
    return float(trace.rest + 1) if model.counting > 0.5 and not model.clocked else float(tick - trace.tick)


@step
def restart(trace: Record) -> None:
    trace.clock = STOPPED
    trace.rest = trace.lap_moves = trace.odd_laps = trace.lap_ticks = 0


@step
def _is_regular(rhythm: Record) -> bool:
    return bool(rhythm.laps >= FEWEST_LAPS and rhythm.spread < REGULAR_SPREAD)


@step
def _keeps_time(rhythm: Record) -> bool:
    return bool(rhythm.laps >= TIMER_LAPS and rhythm.spread < TIMER_SPREAD)


@step
def overdue(model: Record, rhythm: Record, trace: Record, tick: float) -> bool:
    """Count an event of rest. True once, when it is far too long both in game time and in the entity's events."""
    trace.rest = min(trace.rest + 1, LONGEST_REST)
    if trace.clock != RUNNING or trace.rest < SILENCE * rhythm.longest_rest + SHORTEST_SILENCE:
        return False
    timer = _keeps_time(rhythm) and rhythm.longest_rest > 0  # `absences` minds one that moves in every event
    if not ((timer or _is_regular(rhythm)) and gap(model, trace, tick) > SILENCE * rhythm.longest_gap):
        return False
    trace.clock = REPORTED
    return True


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
def _end_lap(rhythm: Record, trace: Record, pace: float, pinned: bool) -> float:
    error = pace - rhythm.pace
    unseen = max(rhythm.fastest - pace, pace - rhythm.slowest) > LEAST_RATE_ERROR / 2 + rhythm.spread
    racing = _keeps_time(rhythm) and -error > RACING
    if unseen and (racing or _is_regular(rhythm)) and abs(error) > max(LEAST_RATE_ERROR, RATE_SPREADS * rhythm.spread):
        run = min(abs(trace.odd_laps) + 1, REPORTED_LAPS + 1) if trace.odd_laps * error > 0 else 1
        trace.odd_laps = run if error > 0 else -run
        if run <= REPORTED_LAPS or pinned:
            return float(error) if run > 2 else 0.0
    trace.odd_laps = 0
    _learn_lap(rhythm, pace)
    return 0.0


@step
def rate_evidence(error: float) -> float:
    """Honest rates do change, so only one that is wrong many times over is strong evidence."""
    return 2.0 + 1.5 * abs(error)


@step
def time_move(model: Record, rhythm: Record, trace: Record, tick: float) -> float:
    """Learn when a move came. If it ends a third odd lap, returns log(lap's length / usual length), else 0."""
    error = 0.0
    if trace.clock == STOPPED or tick < trace.tick:
        restart(trace)
    else:
        elapsed = gap(model, trace, tick)
        rhythm.longest_gap = max(rhythm.longest_gap, elapsed)
        rhythm.longest_rest = max(rhythm.longest_rest, trace.rest)
        trace.lap_ticks = min(trace.lap_ticks + elapsed, 1e30)
        trace.lap_moves += 1
        if trace.lap_moves == LAP:
            if trace.lap_ticks > 0:
                error = _end_lap(rhythm, trace, math.log(float(trace.lap_ticks)), model.pinned != 0)
            trace.lap_moves = trace.lap_ticks = 0
    trace.tick, trace.clock, trace.rest = tick, RUNNING, 0
    return error
