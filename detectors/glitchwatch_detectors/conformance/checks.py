"""The checks. Each takes a configured detector, and raises ConformanceError with the rule that it breaks."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import astuple, replace
from itertools import pairwise

import numpy as np

from glitchwatch_detectors.conformance.session import Session, frame_of, joined, part_of, require, same
from glitchwatch_detectors.contract import ALARM, LARGEST, Detector, Floats, Frame
from glitchwatch_detectors.windows import Window, WindowDetector

_WIDTH = 4
_ENTITIES = 2


def _length(detector: Detector) -> int:
    """Enough events to fill the window and slide it."""
    return 2 * detector.window + 100


def _changes(count: int, seed: int = 0) -> Floats:
    """Like a game's: mostly repeats and zeros, one continuous variable, idle events and a few spikes."""
    random = np.random.default_rng(seed)
    changes = random.choice([0.0, 0.0, 1.0, 1.0, -2.0], (count, _WIDTH))
    changes[:, 1] = -3 * changes[:, 0]
    changes[:, 2] *= random.normal(5, 1, count)
    changes[random.random(changes.shape) < 0.01] = 400.0
    return changes


def _play(detector: Detector, seed: int = 0) -> Frame:
    return frame_of(_changes(_length(detector), seed), _ENTITIES)


def check_empty_frame(detector: Detector) -> None:
    play, session = _play(detector), Session(detector)
    cuts = pairwise([0, 0, 50, 50, len(play.ticks)])
    judgement = joined(session.observe(part_of(play, *cut)) for cut in cuts)
    require(same(judgement, Session(detector).observe(play)), "a frame without rows must change nothing")


def check_empty_window(detector: Detector) -> None:
    score = Session(detector).observe(frame_of([[5.0, -1.0]])).scores[0]
    require(not score >= ALARM, "the first change has nothing to be compared with, and must raise no alarm")


def check_idle_events(detector: Detector) -> None:
    session = Session(detector)
    scores = session.observe(frame_of(np.zeros((_length(detector), _WIDTH)))).scores
    require(not (scores >= ALARM).any(), "events that change nothing must raise no alarm")
    scores = session.observe(frame_of(np.ones((1, _WIDTH)))).scores
    require(not scores[0] >= ALARM, "events that change nothing must not be learned")


def check_constant_window(detector: Detector) -> None:
    if detector.scope == "sum":
        return  # running sums of a constant are not constant
    for change in ([3.0], [0.1, -7.0, 0.0]):
        scores = Session(detector).observe(frame_of([change] * _length(detector))).scores
        require(not (scores >= ALARM).any(), "a change that is always the same must raise no alarm")


def check_duplicates(detector: Detector) -> None:
    if detector.scope == "sum":
        return
    changes = np.random.default_rng(0).permutation([[1.0, -5.0], [2.0, -10.0]] * (_length(detector) // 2))
    scores = Session(detector).observe(frame_of(changes)).scores[-50:]
    require(np.count_nonzero(scores >= ALARM) <= 5, "two equally common changes must not keep raising alarms")


def check_extreme_values(detector: Detector) -> None:
    changes, random = _changes(_length(detector)), np.random.default_rng(1)
    extreme = random.random(changes.shape) < 0.05
    changes[extreme] = random.choice([LARGEST, -LARGEST, 1e-300, 5e-324, 2.0**63], np.count_nonzero(extreme))
    frame = replace(frame_of(changes), ticks=random.choice([0.0, 1.0, -5.0, LARGEST], len(changes)))
    Session(detector).observe(frame)


def check_frame_is_left_alone(detector: Detector) -> None:
    frame = _play(detector)
    Session(detector).observe(frame)
    unchanged = all(map(np.array_equal, astuple(frame), astuple(_play(detector))))
    require(unchanged, "observe must not write to the frame")


def check_scoring_leaves_the_model_alone(detector: Detector) -> None:
    if not isinstance(detector, WindowDetector):
        return
    rows, queries = _changes(detector.window), _changes(20, seed=1)
    window = Window(rows)
    model = detector.fit(window)
    before = model.tobytes(), window.points.tobytes(), window.weights.tobytes(), queries.tobytes()
    together = detector.score(window, model, queries)
    detector.score_members(window, model)
    after = model.tobytes(), window.points.tobytes(), window.weights.tobytes(), queries.tobytes()
    require(before == after, "score must not write to the model, the window or the points")
    alone = [detector.score(Window(rows), model, query[np.newaxis])[0] for query in queries]
    require(np.array_equal(together, alone), "a point's score must depend only on the window, the model and itself")


def check_sessions_are_apart(detector: Detector) -> None:
    play, other = _play(detector), _play(detector, seed=1)
    expected = Session(detector).observe(play)
    first, second, parts = Session(detector), Session(detector), []
    for at in range(0, len(play.ticks), 40):
        second.observe(part_of(other, at, at + 40))
        parts.append(first.observe(part_of(play, at, at + 40)))
    require(same(joined(parts), expected), "all that is learned must be in the state and memory, not in the detector")


def check_save_and_load(detector: Detector) -> None:
    play, session, parts = _play(detector), Session(detector), []
    for at in range(0, len(play.ticks), 17):
        session.save_and_load()
        parts.append(session.observe(part_of(play, at, at + 17)))
    require(same(joined(parts), Session(detector).observe(play)), "a saved and loaded state must score the same")


def check_any_batching(detector: Detector) -> None:
    play = _play(detector)
    whole = Session(detector).observe(play)
    for size in (1, 7):
        require(same(Session(detector).observe_in_batches(play, size), whole), f"batches of {size} must score as one")


def check_late_variables(detector: Detector) -> None:
    changes = _changes(_length(detector))
    arrivals = [0, 3, 40, 70]
    for column, arrival in enumerate(arrivals):
        changes[:arrival, column] = 0
    play, judgements = frame_of(changes, _ENTITIES), []
    for size in (5, len(changes)):
        session, parts = Session(detector), []
        for width, (start, stop) in enumerate(pairwise([*arrivals, len(changes)]), 1):
            parts.append(session.observe_in_batches(part_of(play, start, stop, width), size))
            session.save_and_load()
        judgements.append(joined(parts))
    require(same(*judgements), "variables that appear later must score the same in any batching")


def check_baseline(detector: Detector) -> None:
    teacher = Session(detector)
    teacher.observe(_play(detector))
    baseline, play = detector.freeze(teacher.state), _play(detector, seed=1)
    first, second = (Session(detector, deepcopy(baseline), _WIDTH) for _ in range(2))
    second.save_and_load()
    require(same(first.observe(play), second.observe(play)), "sessions from one baseline must score the same")


def check_bounded_memory(detector: Detector) -> None:
    session, sizes = Session(detector), []
    for seed in range(6):
        session.observe(frame_of(np.random.default_rng(seed).normal(size=(_length(detector), _WIDTH))))
        sizes.append(session.stored_bytes)
    require(sizes[-1] <= 1.5 * max(sizes[:2]), "the state must stop growing")
    require(0 < detector.cost(1) <= detector.cost(256) < np.inf, "cost must be positive, and not fall with the width")


CHECKS: tuple[Callable[[Detector], None], ...] = (
    check_empty_frame,
    check_empty_window,
    check_idle_events,
    check_constant_window,
    check_duplicates,
    check_extreme_values,
    check_frame_is_left_alone,
    check_scoring_leaves_the_model_alone,
    check_sessions_are_apart,
    check_save_and_load,
    check_any_batching,
    check_late_variables,
    check_baseline,
    check_bounded_memory,
)


def check_detector(detector: Detector) -> None:
    """Run all the checks."""
    for check in CHECKS:
        check(detector)
