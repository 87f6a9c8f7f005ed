"""Reruns Beuneker's experiments on his games, through the service's scoring path."""

from functools import cache
from pathlib import Path
from statistics import fmean, pstdev
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from glitchwatch.lab.files import InputError
from glitchwatch.lab.metrics import Tally
from glitchwatch.lab.replay import scored
from glitchwatch.lab.thesis_plan import Experiment, Setting
from glitchwatch.lab.traces import Chunk, read_chunks
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.panel import join_scores
from glitchwatch.scoring.profiles import DetectorChoice, Profile
from glitchwatch.scoring.scorer import Scorer
from glitchwatch_detectors.contract import ALARM, Flags, Floats, Value

FIRST_TICK = 1000  # he reports nothing before it
LONGEST_GAME = 2048  # events; a window of this size holds all of any game of his
MEASURES = ("precision", "recall", "f1", "tnr", "accuracy")

_ANY_COST = Limits(max_event_cost=2**62)  # the limit protects a shared server, and assumes the worst of the data


class Spread(Struct):
    mean: float
    deviation: float


class Row(Struct):
    """An experiment's measures, over its games."""

    experiment: Experiment
    games: int
    measures: dict[str, Spread]


class _Game(NamedTuple):
    path: Path
    chunks: list[Chunk]
    judged: Flags
    faulty: Flags
    """Of the judged events."""


def profile_for(setting: Setting, detector: str) -> Profile:
    values: dict[str, Value] = {"slope": setting.slope, "scale": setting.scale, "refit": setting.refit}
    if detector in ("knn", "lof"):
        values["k"] = setting.k
    window = LONGEST_GAME if setting.window == "all" else setting.window
    return Profile([DetectorChoice(detector, values)], window=window, scope=setting.scope)


def measures(alarms: Flags, faulty: Flags) -> tuple[float, ...]:
    """In the order of MEASURES."""
    tally = Tally.of(alarms, faulty)
    tnr = 1 - tally.false_alarms / max(len(faulty) - tally.faults, 1)
    return tally.precision, tally.recall, tally.f1, tnr, float(np.mean(alarms == faulty))


def _read(path: Path) -> _Game:
    chunks = list(read_chunks(path))
    judged = np.array([(event.tick or 0) >= FIRST_TICK for chunk in chunks for event in chunk.events])
    if not judged.any():
        raise InputError(path, f"it has no event from tick {FIRST_TICK} on")
    if len(judged) > LONGEST_GAME:
        raise InputError(path, f"it has {len(judged)} events, and the window 'all' holds {LONGEST_GAME}")
    return _Game(path, chunks, judged, np.array([bool(label) for chunk in chunks for label in chunk.labels])[judged])


class Rerun:
    """Runs experiments on one folder. Each detector scores each game once under each setting."""

    def __init__(self, folder: Path):
        self.folder = folder
        self.games = cache(self._games)
        self._scores = cache(self._score_games)

    def run(self, experiment: Experiment) -> Row:
        games = self.games(experiment.setting.pattern)
        by_game = zip(*(self._scores(experiment.setting, name) for name in experiment.detectors), strict=True)
        figures = [
            measures(join_scores(scores, experiment.ensemble) >= ALARM, game.faulty)
            for game, scores in zip(games, by_game, strict=True)
        ]
        spreads = (Spread(fmean(values), pstdev(values)) for values in zip(*figures, strict=True))
        return Row(experiment, len(games), dict(zip(MEASURES, spreads, strict=True)))

    def _games(self, pattern: str) -> list[_Game]:
        games = [_read(path) for path in sorted(self.folder.glob(pattern))]
        if not games:
            raise InputError(self.folder, f"it holds no games named {pattern}")
        if not any(game.faulty.any() for game in games):
            raise InputError(self.folder, f"no fault is labelled in {pattern}; the games need a label column")
        return games

    def _score_games(self, setting: Setting, detector: str) -> list[Floats]:
        scores = []
        for game in self.games(setting.pattern):
            scorer = Scorer.in_memory(profile_for(setting, detector), _ANY_COST)
            outcomes = [outcome.scores for _, outcome in scored(game.path, game.chunks, scorer.score)]
            scores.append(np.concatenate(outcomes)[game.judged])
        return scores
