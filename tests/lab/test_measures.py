import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau
from sklearn.metrics import average_precision_score, roc_auc_score

from glitchwatch.lab.bench.report import kendall
from glitchwatch.lab.metrics import rank
from glitchwatch_detectors.partknn import PartKNN
from glitchwatch_detectors.windows.knn import KNN

tied_scores = st.integers(0, 5).map(float)


@given(st.lists(tied_scores, min_size=1, max_size=20), st.lists(tied_scores, min_size=1, max_size=20))
def test_both_measures_are_scikit_learns(of_faulty, of_honest):
    scores, faulty = np.array(of_faulty + of_honest), np.arange(len(of_faulty + of_honest)) < len(of_faulty)
    ranking = rank(scores, faulty)
    assert ranking.roc_auc == pytest.approx(roc_auc_score(faulty, scores))
    assert ranking.average_precision == pytest.approx(average_precision_score(faulty, scores))
    assert np.trapezoid(*ranking.roc[::-1]) == pytest.approx(ranking.roc_auc, abs=1e-3)


@given(st.lists(st.tuples(tied_scores, tied_scores), min_size=2, max_size=8))
def test_rank_agreement_is_scipys(pairs):
    first, second = zip(*pairs, strict=True)
    expected = kendalltau(first, second).statistic
    assert kendall(first, second) == (None if np.isnan(expected) else pytest.approx(expected))


def test_partknn_scores_each_row_within_its_own_partition():
    rows, seen = np.random.default_rng(1).normal(size=(203, 3)), []

    def watched(function, partitions):
        seen.extend(partitions)
        return map(function, seen)

    [second, fifth] = PartKNN.score_grid(rows, [{"k": 2, "partitions": 4}, {"k": 5, "partitions": 4}], watched)
    assert sorted(map(len, seen)) == [50, 51, 51, 51]
    for at, row in enumerate(rows):
        [own] = [partition for partition in seen if (partition == row).all(axis=1).any()]
        assert (second[at], fifth[at]) == pytest.approx(np.sort(np.linalg.norm(own - row, axis=1))[[2, 5]])


def test_partknn_with_one_partition_is_knn_and_no_row_is_left_alone():
    rows = np.random.default_rng(1).normal(size=(21, 2))
    assert PartKNN({"partitions": 1}).score_table(rows) == pytest.approx(KNN().score_table(rows))
    assert (PartKNN({"partitions": 1000}).score_table(rows) > 0).all()
