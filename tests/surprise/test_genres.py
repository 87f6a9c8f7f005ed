"""Whole games: honest play stays quiet, and planted faults are found."""

import pytest

from glitchwatch.lab import recordings
from glitchwatch.lab.faults import plant_faults
from glitchwatch.lab.traces import Trace, read_trace
from tests.surprise import games
from tests.surprise.scoring import Played

SEEDS = (11, 12, 13)
MOST_FALSE_ALARMS = 0.006


def f1(events, seed):
    trace, faults = plant_faults(Trace("", events, [""] * len(events)), seed=seed)
    alarms = set(Played(trace.events).alarms)
    return 2 * len(alarms & {fault.index for fault in faults}) / (len(alarms) + len(faults))


@pytest.mark.parametrize("game", games.GAMES)
def test_honest_play_is_quiet(game):
    sessions = [Played(games.play(game, seed)) for seed in SEEDS]
    assert sum(len(played.alarms) for played in sessions) <= MOST_FALSE_ALARMS * sum(len(p.scores) for p in sessions)
    assert "fail" not in [played.verdict for played in sessions]


@pytest.mark.parametrize("game", games.GAMES)
def test_faults_are_found(game):
    assert sum(f1(games.play(game, seed), seed) for seed in SEEDS) / len(SEEDS) > 0.55


@pytest.mark.parametrize(("recording", "least"), [(recordings.OPENTTD, 0.7), (recordings.VIZDOOM, 0.5)])
def test_real_recordings(recording, least):
    events = read_trace(recording).events
    assert Played(events).verdict != "fail"
    assert sum(f1(events, seed) for seed in SEEDS) / len(SEEDS) > least
