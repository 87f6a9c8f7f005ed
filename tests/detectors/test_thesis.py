"""`glitchwatch thesis`, on small made-up games."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from glitchwatch.cli import main
from glitchwatch.lab.thesis import MEASURES, Rerun, measures, profile_for
from glitchwatch.lab.thesis_plan import FOUR, Experiment, Setting, experiments
from glitchwatch.scoring.limits import DEFAULT_LIMITS
from glitchwatch.scoring.panel import Panel
from glitchwatch.scoring.profiles import BUILT_IN


def write_game(folder, players, added, seed=0):
    """Each player builds 1 to 3 roads in turn. Faults come at tick 900, which is not judged, and twice later."""
    random, roads = np.random.default_rng(seed), [0] * players
    lines = ["tick,entity,road,label", *(f"0,c{player},0," for player in range(players))]
    for turn in range(120):
        faulty = turn in (10, 80, 119)
        roads[turn % players] += random.integers(1, 4) + added * faulty
        lines.append(f"{700 + 20 * turn},c{turn % players},{roads[turn % players]},{'add:road' * faulty}")
    (folder / f"p{players}-add{added}-s{seed}.csv").write_text("\n".join(lines))


@pytest.fixture
def folder(tmp_path):
    for players in (1, 4, 10):
        for added in (1, 2, 10):
            write_game(tmp_path, players, added)
    return tmp_path


def thesis(*arguments):
    return CliRunner().invoke(main, ["thesis", *map(str, arguments)])


def test_measures_by_hand():
    alarms, faulty = np.array([[1, 1, 1, 0, 0, 0, 0, 0, 0, 0], [1, 0, 0, 1, 0, 0, 0, 0, 0, 0]], bool)
    expected = {"precision": 1 / 3, "recall": 1 / 2, "f1": 0.4, "tnr": 6 / 8, "accuracy": 0.7}
    assert dict(zip(MEASURES, measures(alarms, faulty), strict=True)) == pytest.approx(expected)


def test_the_plan_covers_his_tables():
    plan = experiments()
    assert {experiment.table for experiment in plan} == {*range(4, 27), None}
    assert [(each.setting, each.detectors) for each in plan if each.table == 15] == [(Setting(), (n,)) for n in FOUR]


def test_the_rerun_starts_from_the_thesis_profile():
    for built_in in Panel(BUILT_IN["thesis"]).detectors:
        (rerun,) = Panel(profile_for(Setting(window=built_in.window), built_in.name)).detectors
        assert rerun.values == built_in.values


def test_the_thesis_profile_is_affordable_with_many_variables():
    assert Panel(BUILT_IN["thesis"]).cost(40) <= DEFAULT_LIMITS.max_event_cost


def test_large_faults_are_found_and_early_ones_do_not_count(folder):
    write_game(folder, 10, 10, seed=1)
    row = Rerun(folder).run(Experiment("", "", Setting(), ("knn", "lof"), "intersection"))
    assert row.games == 2
    assert row.measures["recall"].mean == 1
    assert row.measures["tnr"].mean > 0.9


def test_the_command_prints_every_experiment(folder):
    rows = json.loads(thesis(folder, "--json").stdout)
    assert len(rows) == len(experiments())
    union = next(row for row in rows if row["experiment"]["table"] == 25 and len(row["experiment"]["detectors"]) == 4)
    line = next(line for line in thesis(folder).stdout.splitlines() if "union" in line and " ".join(FOUR) in line)
    assert f"{union['measures']['f1']['mean']:.3f}±" in line and "0.272" in line


def test_missing_games_are_named(folder):
    (folder / "p4-add2-s0.csv").unlink()
    result = thesis(folder)
    assert result.exit_code == 1 and "no games named p4-add2-s*.csv*" in result.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tick,road\n1000,1\n1001,2\n", "need a label column"),
        ("tick,road,label\n1,1,\n2,2,x\n", "no event from tick 1000"),
        ("tick,road,label\n" + "1000,1,x\n" * 3000, "3000 events"),
    ],
    ids=["unlabelled", "early", "long"],
)
def test_a_game_that_cannot_be_used_is_refused(folder, text, cause):
    (folder / "p1-add1-s0.csv").write_text(text)
    result = thesis(folder)
    assert result.exit_code == 1 and cause in result.stderr
