"""Carries out experiments. This is what runs in a worker."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from glitchwatch.lab.bench.candidates import Candidate, Registered
from glitchwatch.lab.bench.data import Dataset, Session
from glitchwatch.lab.bench.experiments import Result
from glitchwatch.lab.bench.grid import Settings
from glitchwatch.lab.files import LabError
from glitchwatch.lab.metrics import Tally, rank
from glitchwatch.lab.replay import scored
from glitchwatch.scoring.events import Event
from glitchwatch_detectors.contract import ALARM, Flags, Floats

WARM_UP_ROWS = 40  # enough for every detector to have begun judging


def _microseconds() -> int:
    return time.perf_counter_ns() // 1000


@cache
def _warm_up(candidate: Candidate, online: bool) -> None:
    """Import and compile before the clock starts, or a worker's first experiment would look slow."""
    rows = np.random.default_rng(0).random((WARM_UP_ROWS, 3))
    if isinstance(candidate, Registered) and online:
        candidate.scorer({}).score([Event(changes=dict(zip("abc", row, strict=True))) for row in rows.tolist()])
    elif isinstance(candidate, Registered):
        list(candidate.score_table(rows, [{}, {}]))


def measure(data: Dataset, candidate: Candidate, grid: Sequence[Settings]) -> list[Result]:
    _warm_up(candidate, isinstance(data, Session))
    if isinstance(data, Session):
        return [_measure_session(data, candidate, settings) for settings in grid]
    return measure_sweep(lambda: candidate.score_table(data.features, grid), data.outliers)


def measure_sweep(sweep: Callable[[], Iterator[Floats]], outliers: Flags) -> list[Result]:
    """The experiments of one sweep share their work, so they share its time evenly."""
    rankings, spent, start = [], 0, _microseconds()
    for scores in sweep():
        spent += _microseconds() - start
        if np.isnan(scores).any():
            raise LabError(f"the score of row {np.isnan(scores).argmax() + 1} is not a number")
        rankings.append(rank(scores, outliers))
        start = _microseconds()
    return [Result(spent // len(rankings), ranking) for ranking in rankings]


def _measure_session(session: Session, candidate: Candidate, settings: Settings) -> Result:
    """A fault that comes while the detector is still learning is a fault missed."""
    faulty: list[bool] = []
    scores, start = [], _microseconds()
    for chunk, outcome in scored(session.name, session.chunks(), candidate.scorer(settings).score):
        scores.append(outcome.scores)
        faulty.extend(map(bool, chunk.labels))
    spent, all_scores, labels = _microseconds() - start, np.nan_to_num(np.concatenate(scores)), np.array(faulty)
    return Result(spent, rank(all_scores, labels), Tally.of(all_scores >= ALARM, labels))
