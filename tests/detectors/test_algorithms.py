"""Each algorithm against its twin, against scikit-learn, and against figures worked out by hand."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors
from sklearn.svm import OneClassSVM

from glitchwatch_detectors.contract import ParameterError
from glitchwatch_detectors.registry import BUILT_IN, detector_class
from glitchwatch_detectors.windows import Window, neighbours
from glitchwatch_detectors.windows.bagging import subsets
from glitchwatch_detectors.windows.hull import convex_hull, distances_outside
from glitchwatch_detectors.windows.nominees import nominator
from tests.detectors import twins

CLOSE = {"rtol": 1e-7, "atol": 1e-7}
SINGLE = {"rtol": 1e-5}
ALGORITHMS = [name for name, path in BUILT_IN.items() if path.startswith("windows.")]

seeded = settings(max_examples=15, deadline=None, derandomize=True)
seeds = st.integers(0, 2**32 - 1)


def scattered(count, width, seed=0):
    return np.random.default_rng(seed).standard_t(3, (count, width))


def tied(count, width, seed=0):
    """Whole numbers, most of them small: many copies and many equal distances."""
    return np.round(scattered(count, width, seed))


def repeated(count, width, seed=0):
    """Many copies, but no equal distances between different points."""
    return np.random.default_rng(seed).choice(scattered(count // 2, width, seed), count)


def score_new(name, values, rows, points):
    detector, window = detector_class(name)(values), Window(rows)
    return detector.score(window, detector.fit(window), points)


def score_table(name, values, rows):
    return detector_class(name)(values).score_table(rows)


@pytest.mark.parametrize(
    ("name", "values", "make"),
    [
        ("knn", {"k": 7}, tied),
        ("weighted_knn", {"k": 7}, tied),
        ("lof", {"k": 1}, tied),
        ("lof", {"k": 7}, tied),
        ("loci", {"radii": 6}, tied),
        ("loci", {"radii": 10}, repeated),
        ("aloci", {"grids": 3, "levels": 6, "zoom": 2}, repeated),
        ("gravity", {"g": 7}, repeated),
        ("som", {"side": 3, "epochs": 4, "radius": 0.7}, repeated),
    ],
)
@seeded
@given(seed=seeds, width=st.integers(1, 3))
def test_matches_its_twin(name, values, make, seed, width):
    twin, rows = getattr(twins, name), make(48, width, seed)
    points = np.vstack([make(4, width, seed + 1), rows[:1], 40 + rows[:1]])
    assert_allclose(score_new(name, values, rows, points), [twin(rows, point, **values) for point in points], **CLOSE)
    members = [twin(rows, rows[i], member=i, **values) for i in range(5)]
    assert_allclose(score_table(name, values, rows)[:5], members, **CLOSE)


@seeded
@given(seed=seeds, width=st.integers(1, 4))
def test_a_window_holds_each_distinct_row_once(seed, width):
    rows = tied(60, width, seed)  # rounding leaves both 0.0 and -0.0
    window = Window(rows)
    assert_array_equal(window.rows, rows)
    assert len(window.points) == len(set(map(tuple, rows)))
    assert_array_equal(window.weights, np.bincount(window.point_of_row))


@seeded
@given(seed=seeds, count=st.integers(2, 12))
def test_hull_distances_with_repeated_and_collinear_corners(seed, count):
    nodes, points = tied(count, 2, seed), tied(20, 2, seed + 1) / 2
    hull = convex_hull(nodes)
    assert_allclose(distances_outside(hull, points), [twins.hull_distance(nodes, each) for each in points], **CLOSE)


def test_three_points_by_hand():
    rows = [[0.0], [1.0], [4.0]]
    assert_array_equal(score_table("knn", {"k": 2}, rows), [4, 3, 4])
    assert_array_equal(score_table("weighted_knn", {"k": 2}, rows), [5, 4, 7])
    assert_allclose(score_table("lof", {"k": 1}, rows), [1, 1, 3])


def test_lof_stays_moderate_beside_many_copies():
    rows = np.array([[0.0]] * 200 + [[1.0]] * 3)
    assert_allclose(score_new("lof", {}, rows, np.array([[0.0], [1.0], [11.0]])), [1, 1, 11], rtol=0.01)


def test_k_below_one_is_a_share_and_k_is_at_most_all_other_rows():
    rows = scattered(40, 2)
    assert_array_equal(score_table("knn", {"k": 0.25}, rows), score_table("knn", {"k": 10}, rows))
    assert_array_equal(score_table("knn", {"k": 500}, rows), score_table("knn", {"k": 39}, rows))


@pytest.mark.parametrize(("count", "width"), [(200, 2), (1600, 3), (1600, 20)], ids=["scan", "tree", "blas"])
def test_knn_and_lof_match_scikit_learn_without_ties(count, width):
    rows, points = scattered(count, width), scattered(30, width, seed=1)
    search = NearestNeighbors(n_neighbors=10).fit(rows)
    assert_allclose(score_table("knn", {}, rows), search.kneighbors()[0][:, -1], **CLOSE)
    assert_allclose(score_new("knn", {}, rows, points), search.kneighbors(points)[0][:, -1], **CLOSE)
    peer = LocalOutlierFactor(10, novelty=True).fit(rows)
    assert_allclose(score_table("lof", {}, rows), -peer.negative_outlier_factor_, **CLOSE)
    assert_allclose(score_new("lof", {}, rows, points), -peer.score_samples(points), **CLOSE)


@pytest.mark.parametrize("width", [2, 18])
@pytest.mark.parametrize("name", ["knn", "weighted_knn", "lof"])
def test_a_grid_shares_one_search_and_scores_as_single_runs_do(name, width, monkeypatch):
    rows = 1e9 + np.sign(tied(300, width)) * (tied(300, 1, seed=1) ** 2)
    grid = [{"k": k} for k in (1, 2, 9, 30, 3)]
    expected = [score_table(name, values, rows) for values in grid]
    searches = []
    monkeypatch.setattr(neighbours, "nominator", lambda points: searches.append(1) or nominator(points))
    assert_allclose(list(detector_class(name).score_grid(rows, grid)), expected, **CLOSE)
    assert len(searches) == 1


def test_many_new_points_are_scored_in_blocks():
    rows, points = scattered(1000, 2), scattered(5000, 2, seed=1)
    expected = NearestNeighbors(n_neighbors=10).fit(rows).kneighbors(points)[0][:, -1]
    assert_allclose(score_new("knn", {}, rows, points), expected, **CLOSE)


def test_both_searches_find_the_same_nearest_point(monkeypatch):
    points, queries = np.unique(tied(200, 2), axis=0), tied(300, 2, seed=1) / 2
    scanned = neighbours.nearest(points, queries)
    monkeypatch.setattr(neighbours, "MOST_PAIRS_SCANNED", 0)
    assert_array_equal(neighbours.nearest(points, queries), scanned)


def test_too_many_neighbours_are_refused():
    with pytest.raises(ParameterError, match="lower k"):
        score_table("knn", {"k": 0.5}, scattered(30_000, 1))


def test_iforest_matches_scikit_learn():
    rows, points = tied(300, 3) / 10, np.vstack([scattered(50, 3, seed=1), tied(50, 3) / 20])
    peer = IsolationForest(n_estimators=20, random_state=3).fit(rows)
    assert_allclose(score_new("iforest", {"trees": 20, "seed": 3}, rows, points), -peer.score_samples(points), **SINGLE)


@pytest.mark.parametrize("gamma", ["scale", "auto"])
def test_ocsvm_matches_scikit_learn(gamma):
    rows, points = repeated(200, 3), scattered(50, 3, seed=1)
    peer = OneClassSVM(nu=0.2, gamma=gamma).fit(rows)
    expected = 1 - peer.score_samples(points) / peer.dual_coef_.sum()
    assert_allclose(score_new("ocsvm", {"nu": 0.2, "gamma": gamma}, rows, points), expected, atol=1e-3)


def test_feature_bagging_is_the_mean_of_lof_on_subsets():
    rows, points, chosen = scattered(100, 6), scattered(10, 6, seed=1), subsets(6, 10, 0)
    assert {len(subset) for subset in chosen} == {3, 4, 5}
    peers = [LocalOutlierFactor(10, novelty=True).fit(rows[:, subset]) for subset in chosen]
    own = -np.mean([peer.negative_outlier_factor_ for peer in peers], axis=0)
    new = -np.mean([peer.score_samples(points[:, subset]) for peer, subset in zip(peers, chosen, strict=True)], axis=0)
    assert_allclose(score_table("feature_bagging", {}, rows), own, **CLOSE)
    assert_allclose(score_new("feature_bagging", {}, rows, points), new, **CLOSE)


@pytest.mark.parametrize("sample", [None, 150])
@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_far_row_of_a_table_scores_high(name, sample, monkeypatch):
    monkeypatch.setattr(detector_class(name), "most_rows_fitted", sample)
    rows = np.random.default_rng(0).normal(size=(400, 3))
    rows[123] = 12
    scores = score_table(name, {}, rows)
    assert scores[123] >= np.quantile(scores, 0.95) and scores[123] > np.median(scores)


@pytest.mark.parametrize("name", ALGORITHMS)
@pytest.mark.parametrize("rows", [np.ones((30, 2)), [[0.0], [1.0]]], ids=["constant", "two rows"])
def test_degenerate_tables_get_finite_scores(name, rows):
    assert np.isfinite(score_table(name, {}, rows)).all()


@pytest.mark.parametrize(
    ("table", "cause"),
    [([[1.0, 2.0]], "at least two rows"), ([1.0, 2.0], "shape"), ([[1, 2], [3, np.nan]], "row 2, column 2 holds nan")],
)
def test_a_bad_table_is_refused(table, cause):
    with pytest.raises(ValueError, match=cause):
        score_table("knn", {}, table)
