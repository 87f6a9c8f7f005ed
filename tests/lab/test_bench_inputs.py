import gzip

import numpy as np
import pytest

from glitchwatch.lab.bench.candidates import find_candidate
from glitchwatch.lab.bench.data import Session, built_in_collection, read_datasets
from glitchwatch.lab.bench.experiments import plan
from glitchwatch.lab.bench.grid import read_grid
from glitchwatch.lab.bench.tables import Table
from glitchwatch.lab.files import LabError

ARFF = """@RELATION 'a quote that never closes\r
% a comment
@ATTRIBUTE 'id' integer
@attribute 'outlier' {'yes','no'}
@ATTRIBUTE "first one" real
@ATTRIBUTE b real\r

@DATA
7,'no',1.5,2\r
% another
8,'yes',7.5E-5,-4
"""
CSV = "ID;a;b;Outlier\n7;1,5;2;0\n\n8;0,000075;-4;1,0\n"
TABLE = Table("t", np.eye(3), np.array([True, False, False]))


@pytest.fixture
def file(tmp_path):
    def file(name, text):
        (path := tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return path

    return file


@pytest.mark.parametrize(("name", "text"), [("t.arff", ARFF), ("t.ARFF.gz", ARFF), ("t.csv", CSV), ("t.csv.gz", CSV)])
def test_tables_leave_out_the_id_and_the_label(file, name, text):
    [table] = read_datasets([file(name, text)])
    assert (table.name, table.features.tolist(), table.outliers.tolist()) == ("t", [[1.5, 2], [7.5e-5, -4]], [0, 1])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.arff", ARFF + "9,'no',?,1\n", r"line 12: first one is '\?'"),
        ("t.arff", "@RELATION x\n", "no @DATA"),
        ("t.csv", "a,outlier\n1,0\n,1\n", "line 3: a is '', and a table needs a finite number"),
        ("t.csv", "a,outlier\n1,0\nnan,1\n", "line 3: a is 'nan'"),
        ("t.csv", "a,outlier\n1,1\n2,-1\n", "line 3: outlier is '-1'"),
        ("t.csv", "a,b\n1,1\n", "no column marks the outliers"),
        ("t.csv", "a,outlier\n1,1\n", "every row is labelled"),
        ("t.csv", "tick,a\n1,1\n", "inject"),
    ],
)
def test_bad_data_is_named(file, name, text, message):
    with pytest.raises(LabError, match=message):
        read_datasets([file(name, text)])


def test_columns_tell_a_trace_from_a_table_unless_the_user_does(file):
    bare, timed = file("a.csv", "x,label\n1,0\n2,1\n"), file("b.csv", "tick,x,label\n1,1,0\n2,2,1\n")
    assert list(map(type, read_datasets([bare, timed]))) == [Table, Session]
    assert list(map(type, read_datasets([bare], "trace"))) == [Session]


def test_the_built_in_collection_has_tables_and_traces_with_rare_faults():
    wine, cancer, *sessions = built_in_collection()
    assert (wine.features.shape, wine.outliers.sum(), cancer.outliers.sum()) == ((129, 13), 10, 21)
    assert len(sessions) == 4
    for session in sessions:
        assert 0.005 < np.mean([bool(label) for chunk in session.chunks() for label in chunk.labels]) < 0.015


def test_a_range_includes_its_end(file):
    text = "# tuning\nk 1 5 2  # odd\nk 100\nk 5\n\nnu\t0.1 0.3 0.1\ng 3 1 -1\nscale robust\nexact true\n"
    grid = {"k": [1, 3, 5, 100], "nu": [0.1, 0.2, 0.3], "g": [3, 2, 1], "scale": ["robust"], "exact": [True]}
    assert read_grid(file("p.txt", text)) == grid


@pytest.mark.parametrize(
    "line", ["k", "k 1 2", "k 1 2 0", "k 2 1 1", "k a b c", "k 1 1e99 1", "k 1 nan 1", "k 1 2 inf", "k 5 10 20"]
)
def test_a_wrong_line_is_named(file, line):
    with pytest.raises(LabError, match="line 2"):
        read_grid(file("p.txt", f"g 1\n{line}\n"))


def test_each_candidate_gets_all_combinations_of_its_own_parameters():
    grid = {"k": [1, 2], "lof.k": [7], "trees": [5, 6], "seed": [1, 2]}
    experiments = plan([TABLE], list(map(find_candidate, ["knn", "lof", "iforest"])), grid)
    assert [(each.candidate.name, each.settings) for each in experiments if each.is_requested] == [
        ("knn", {"k": 1}),
        ("knn", {"k": 2}),
        ("lof", {"k": 7}),
        *[("iforest", {"trees": trees, "seed": seed}) for trees in (5, 6) for seed in (1, 2)],
    ]
    assert [each.settings for each in experiments if each.is_default] == [{}, {"k": 7}, {}]


@pytest.mark.parametrize(
    ("grid", "message"),
    [({"kay": [1]}, "'kay': knn has k, "), ({"k": [*range(400)], "slope": [*range(400)]}, "160,000 experiments")],
)
def test_a_plan_that_cannot_be_meant_is_refused(grid, message):
    with pytest.raises(LabError, match=message):
        plan([TABLE], [find_candidate("knn")], grid)


@pytest.mark.parametrize(
    ("source", "message"), [("1 / 0", "ZeroDivisionError"), ("class A: ...", "one class with fit")]
)
def test_a_file_without_a_candidate_is_refused(file, source, message):
    with pytest.raises(LabError, match=message):
        find_candidate(str(file("mine.py", source)))
