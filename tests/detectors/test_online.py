"""The online framework: charts, windows, scopes and findings; and zscore."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from glitchwatch_detectors.conformance import Session, frame_of
from glitchwatch_detectors.conformance.session import part_of
from glitchwatch_detectors.contract import ALARM, STRONG, ParameterError
from glitchwatch_detectors.registry import detector_class
from glitchwatch_detectors.tempering import tempered
from glitchwatch_detectors.windows import WindowDetector
from glitchwatch_detectors.windows.knn import KNN
from glitchwatch_detectors.zscore import ZScore
from tests.detectors import twins
from tests.detectors.test_algorithms import ALGORITHMS


def observe(detector, changes):
    return Session(detector).observe(frame_of(changes))


def sparse(count, width, seed=0):
    random = np.random.default_rng(seed)
    return random.integers(1, 30, (count, width)) * (random.random((count, width)) < 0.4).astype(float)


def purchases(count):
    """v1 falls by 20 for each unit that v0 rises; v2 moves on its own."""
    bought = np.random.default_rng(0).integers(1, 10, count)
    return np.column_stack([bought, -20.0 * bought, sparse(count, 1)])


@pytest.mark.parametrize("width", [1, 2, 4])
def test_refitting_for_every_event_is_beunekers_framework(width):
    changes = sparse(90, width)
    changes[:30, 2:] = 0
    scores = observe(KNN({"k": 0.5, "refit": 0, "warm_up": 8}, window=16), changes).scores
    moved = changes.any(axis=1)
    assert_allclose(scores[moved], tempered(twins.sliding_knn(changes, 16, 0.5, 8))[moved], rtol=1e-9)


def test_models_are_refitted_by_event_count_on_the_latest_window():
    windows = []

    class Spy(KNN):
        def fit(self, window):
            windows.append(window.rows.ravel().tolist())
            return super().fit(window)

    observe(Spy({"refit": 0.5, "warm_up": 4}, window=8), np.arange(1.0, 19).reshape(-1, 1))
    assert [(rows[0], rows[-1]) for rows in windows] == [(1, 4), (1, 6), (2, 9), (6, 13), (10, 17)]


def test_it_is_learning_until_warm_and_idle_events_then_score_zero():
    scores = observe(KNN(), [[0.0]] + [[1.0]] * 21 + [[0.0]]).scores
    assert np.isnan(scores[:21]).all()
    assert scores[21] < ALARM and scores[22] == 0


def test_it_makes_no_difference_when_a_still_variable_is_announced():
    changes = sparse(200, 4)
    changes[:100, 2:] = 0
    frame, session = frame_of(changes), Session(KNN())
    late = [session.observe(part_of(frame, 0, 100, width=2)).scores, session.observe(part_of(frame, 100, 200)).scores]
    assert_array_equal(np.concatenate(late), observe(KNN(), changes).scores)


@pytest.mark.parametrize("name", [*ALGORITHMS, "zscore"])
def test_a_huge_change_is_found_and_blamed(name):
    changes = np.random.default_rng(0).normal([5, -100, 20], [1, 10, 2], (300, 3))
    changes[-1] = 30, 50_000, 90
    judgement = observe(detector_class(name)({"trees": 30} if name == "iforest" else {}), changes)
    finding = judgement.findings[299][0]
    assert ALARM <= judgement.scores[-1] < STRONG
    assert (finding.variable, finding.kind, finding.observed) == ("v1", "outlier", 50_000)
    assert -140 < finding.expected[0] < -110 < -90 < finding.expected[1] < -60


def test_a_finding_says_what_was_usual():
    finding = observe(KNN(), [[0.07]] * 30 + [[9.5]]).findings[30][0]
    assert finding.message == "v0 changed by +9.5; most of its last 30 changes were from +0.07 to +0.07"


def test_two_usual_changes_that_do_not_belong_together():
    changes = purchases(300)[:, :2]
    changes[-1] = 9, -20
    finding = observe(KNN(), changes).findings[299][0]
    assert finding.kind == "rare_combination"
    assert {finding.variable, *finding.related} == {"v0", "v1"}


def test_rounding_noise_in_differences_is_no_anomaly():
    changes = np.diff(np.round(np.arange(600) * 0.07, 2)).reshape(-1, 1)
    assert len(np.unique(changes)) > 5
    assert not observe(detector_class("lof")(), changes).findings


def test_robust_scaling_makes_units_irrelevant():
    changes = purchases(300)
    restated = changes * [1, 1024, 1 / 64]
    assert_array_equal(*(observe(KNN({"scale": "robust"}), each).scores for each in (changes, restated)))
    assert not np.allclose(*(observe(KNN(), each).scores for each in (changes, restated)), equal_nan=True)


def test_the_sum_scope_judges_the_running_sum_of_each_period():
    changes = 1 + sparse(300, 2)
    sums = changes.reshape(-1, 5, 2).cumsum(axis=1).reshape(-1, 2)
    summed = Session(KNN({"period": 5}, scope="sum")).observe(frame_of(changes, entities=5))
    assert_array_equal(summed.scores, observe(KNN(), sums).scores)


def test_the_sum_scope_blames_only_the_event_that_changed_the_variable():
    changes = np.tile([[1.0, 0], [0, 1.0]], (100, 1))
    changes[-2, 0] = 500
    judgement = observe(KNN({"period": 2}, scope="sum"), changes)
    assert {finding.variable for finding in judgement.findings[198]} == {"v0"}
    assert "v0" not in {finding.variable for finding in judgement.findings.get(199, ())}


def test_a_baseline_judges_from_the_first_event():
    teacher = Session(KNN())
    teacher.observe(frame_of(purchases(300)))
    pupil = Session(KNN(), KNN().freeze(teacher.state), width=3)
    assert list(pupil.observe(frame_of([[2, 900, 0], [2, -40, 0]])).findings) == [0]


def test_tempering_moves_no_score_across_the_alarm():
    assert_allclose(tempered(np.array([0, 0.49, 0.5, 0.75, 1, np.nan])), [0, 0.49, 0.5, 0.695, 0.89, np.nan])


@pytest.mark.parametrize("name", ["knn", "feature_bagging"])
def test_more_neighbours_than_a_worker_can_list_are_refused(name):
    with pytest.raises(ParameterError, match="256 neighbours at most"):
        detector_class(name)({"k": 0.5}, window=16_384)


def test_too_few_scores_from_an_algorithm_are_an_error():
    class Short(WindowDetector):
        name = "short"

        def score(self, window, model, points):
            return np.zeros(1)

    with pytest.raises(ValueError, match="need one score each"):
        observe(Short(), purchases(30))


@pytest.mark.parametrize("of", ["changes", "levels"])
def test_zscore_keeps_a_gaussian_for_each_entity_and_slot(of):
    frame = frame_of(np.random.default_rng(0).normal(size=(600, 1)), entities=2)
    scores = Session(ZScore({"slots": 3, "slot_ticks": 10, "of": of})).observe(frame).scores
    values, groups = getattr(frame, of)[:, 0], frame.entities * 3 + frame.ticks // 10 % 3
    for row, score in enumerate(scores):
        before = values[:row][groups[:row] == groups[row]]
        if len(before) < 20:
            assert np.isnan(score)
        else:
            z = abs(values[row] - before.mean()) / before.std(ddof=1)
            assert score == pytest.approx(tempered(z / (z + 3)))


def test_zscore_flags_only_beyond_three_sigmas():
    before = [[9.0], [10.0], [11.0]]  # mean 10, standard deviation 1
    at, beyond = (observe(ZScore({"warm_up": 3}), [*before, [last]]) for last in (13.0, 13.1))
    assert not at.findings
    assert beyond.findings[3][0].expected == pytest.approx((7, 13))


def test_zscore_skips_levels_that_are_not_known():
    frame = frame_of(np.ones((40, 1)))
    unknown = replace(frame, levels=np.full((40, 1), np.nan))
    assert np.isnan(Session(ZScore({"of": "levels"})).observe(unknown).scores).all()
