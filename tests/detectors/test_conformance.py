"""Every registered detector keeps the contract, and the suite notices one that does not."""

from dataclasses import replace

import numpy as np
import pytest

from glitchwatch_detectors.conformance import CHECKS, ConformanceError, check_detector
from glitchwatch_detectors.registry import detector_class, detector_names
from glitchwatch_detectors.windows import WindowDetector
from glitchwatch_detectors.zscore import ZScore

WINDOW = 32
CHEAPER = {"iforest": {"trees": 4}, "feature_bagging": {"members": 3}, "ocsvm": {"refit": 0.5}}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("name", detector_names())
def test_every_detector_conforms(name, check):
    check(detector_class(name)(CHEAPER.get(name), WINDOW))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "values", "scope"),
    [
        ("knn", {"k": 0.5, "refit": 0}, "population"),
        ("knn", {"period": 3}, "sum"),
        ("lof", {"scale": "robust", "k": 0.5}, "population"),
        ("lof", {"charts": "vector", "refit": 1}, "sum"),
        ("loci", {"charts": "vector", "scale": "robust"}, "population"),
        ("som", {"charts": "vector"}, "population"),
        ("ocsvm", {"gamma": "auto", "scale": "robust", "refit": 1}, "population"),
        ("zscore", {"slots": 2, "slot_ticks": 3, "of": "levels", "warm_up": 5}, "population"),
    ],
)
def test_other_settings_conform(name, values, scope):
    check_detector(detector_class(name)(values, WINDOW, scope))


class Hoards(ZScore):
    def observe(self, state, frame, memory):
        state["all"] = np.append(state.get("all", []), frame.changes)
        return super().observe(state, frame, memory)


class ScoresByBatch(ZScore):
    def observe(self, state, frame, memory):
        judgement = super().observe(state, frame, memory)
        return replace(judgement, scores=judgement.scores * (0.1 if len(frame.ticks) == 1 else 1))


class Unexplained(ZScore):
    def observe(self, state, frame, memory):
        return replace(super().observe(state, frame, memory), findings={})


class KeepsObjects(ZScore):
    def new_state(self, width):
        return super().new_state(width) | {"model": np.array([object()])}


class ScoresInPlace(WindowDetector):
    name = "in_place"

    def score(self, window, model, points):
        points -= 1
        return np.zeros(len(points))


@pytest.mark.parametrize(
    ("broken", "rule"),
    [
        (Hoards, "stop growing"),
        (ScoresByBatch, "batches of 1"),
        (Unexplained, "needs a finding"),
        (KeepsObjects, "must hold numbers"),
        (ScoresInPlace, "must not write"),
    ],
)
def test_a_broken_detector_fails(broken, rule):
    with pytest.raises(ConformanceError, match=rule):
        check_detector(broken(window=WINDOW))
