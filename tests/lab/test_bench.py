import csv
import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import LocalOutlierFactor

from glitchwatch.cli import main
from glitchwatch.lab import recordings
from glitchwatch.lab.bench import pools
from glitchwatch.lab.faults import plant_faults
from glitchwatch.lab.files import LabError
from glitchwatch.lab.traces import Trace, read_trace, write_trace
from tests.servers import wait_until
from tests.web.chromium import chromium

ROWS = np.random.default_rng(0).normal(size=(300, 4)) * np.where(np.arange(300) < 15, 2.5, 1)[:, None]
OUTLIERS = np.arange(300) < 15
SCRIPT = """
import os, time
import numpy as np

class DistanceFromCentre:
    def __init__(self, **settings):
        self.mode = settings.get("mode", 0)

    def fit(self, matrix):
        self.centre = np.median(matrix, axis=0)
        if self.mode == 1:
            raise RuntimeError("<b>no</b>")
        if self.mode == 2:
            time.sleep(1)  # Dask does not restart a worker that dies as it starts
            os._exit(9)
        while self.mode == 5 and not os.path.exists("go"):
            time.sleep(0.01)
        return self

    def score(self, row):
        return np.nan if self.mode == 3 else np.linalg.norm(row - self.centre)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("table.csv", np.c_[OUTLIERS, ROWS], delimiter=",", header="outlier,a,b,c,d", comments="")
    Path("mine.py").write_text(SCRIPT)


def bench(command, params=""):
    Path("params.txt").write_text(params)
    return CliRunner().invoke(main, ["bench", "--params", "params.txt", *command.split()], catch_exceptions=False)


def results():
    return list(csv.DictReader(Path("results.csv").read_text().splitlines()))


def test_a_sweep_matches_scikit_learn_and_a_bad_value_fails_alone():
    run = bench("--data table.csv --detector lof --jobs 1", "k 0 20 5")
    assert run.exit_code == 1
    assert "lof with k=0 on table: k must be from" in run.stderr
    header = "experiment_id,execution_time_microseconds,data,candidate,roc_auc,average_precision,k\n"
    assert Path("results.csv").read_text().startswith(header)
    assert [row["k"] for row in results()] == ["5", "10", "15", "20"]
    for row in results():
        scores = -LocalOutlierFactor(int(row["k"])).fit(ROWS).negative_outlier_factor_
        assert float(row["roc_auc"]) == pytest.approx(roc_auc_score(OUTLIERS, scores), abs=1e-6)
        assert float(row["average_precision"]) == pytest.approx(average_precision_score(OUTLIERS, scores), abs=1e-6)


def test_a_users_class_that_raises_or_dies_stops_nothing_else():
    run = bench("--data table.csv --detector mine.py surprise --jobs 2", "mode 0 4 1")
    assert [(row["candidate"], row["mode"]) for row in results()] == [
        ("mine.py", "0"),
        ("mine.py", "4"),
        ("surprise", ""),
    ]
    expected = roc_auc_score(OUTLIERS, np.linalg.norm(ROWS - np.median(ROWS, axis=0), axis=1))
    assert float(results()[0]["roc_auc"]) == pytest.approx(expected, abs=1e-6)
    assert float(results()[2]["roc_auc"]) > 0.7
    for cause in ("RuntimeError: <b>no</b>", "died with exit code 9", "row 1 is not a number"):
        assert cause in run.stderr
    assert "&lt;b&gt;no" in Path("results.html").read_text()


def test_an_interrupted_run_resumes_until_the_code_changes():
    command = "--data table.csv --detector mine.py --jobs 1"
    Path("params.txt").write_text("mode 4 6 1")
    program = [Path(sys.executable).with_name("glitchwatch"), "bench", "--params", "params.txt", *command.split()]
    with subprocess.Popen(program) as process:
        try:
            wait_until(lambda: Path("results.csv").exists() and results())
            assert "this page reloads itself" in Path("results.html").read_text()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    [done] = results()
    Path("go").touch()
    with Path("results.journal").open("a") as journal:
        journal.write('\n["half a li')
    assert "Resuming: 1 " in bench(command, "mode 4 6 1").stderr
    assert [row["mode"] for row in results()] == ["4", "5", "6"]
    assert results()[0] == done
    Path("mine.py").write_text(SCRIPT.replace("median", "mean"))
    assert "Resuming" not in bench(command, "mode 4").stderr


def test_a_profile_is_tuned_on_one_session_measured_on_another_and_can_be_put(sqlite_server):
    whole = read_trace(recordings.OPENTTD)
    traces = [plant_faults(Trace("", whole.events[n : n + 2000], [""] * 2000), rate=0.02)[0] for n in (0, 2000)]
    for name, trace in zip(("a.csv", "b.jsonl"), traces, strict=True):
        write_trace(Path(name), trace)
    run = bench("--data a.csv b.jsonl --detector knn mine.py --jobs 1", "knn.k 2 8 6\nknn.charts vector\nwindow 64")
    assert run.exit_code == 0
    profile = json.loads(Path("results.profile.json").read_text())
    chosen = profile["detectors"][0]["parameters"].get("k")
    tuning = {row["k"]: float(row["f1"]) for row in results() if (row["data"], row["candidate"]) == ("a", "knn")}
    assert profile["window"] == 64
    assert chosen is None or tuning[str(chosen)] == max(tuning.values())
    assert all(float(row["roc_auc"]) > 0.6 for row in results())

    game = sqlite_server.game()
    game.ok("PUT", "/profiles/tuned", profile)
    events = [json.loads(line) for line in Path("b.jsonl").read_text().splitlines()]
    labels = [bool(event.pop("label", "")) for event in events]
    alarms = [label for label, v in zip(labels, game.send("b", events, profile="tuned"), strict=True) if v["anomalous"]]
    [held_out] = [line for line in run.stdout.splitlines() if line.startswith("Held out b:")]
    assert f"({sum(alarms)} of {sum(labels)} faults found, {alarms.count(False)} false alarms)" in held_out


def test_the_report_draws_its_charts_offline_and_shows_names_as_text():
    name = "=<b>x<i>'&"
    Path("table.csv").rename(f"{name}.csv")
    Path("mine.py").rename("<u>m.py")
    assert bench(f"--data {name}.csv --detector knn lof <u>m.py --jobs 1", "knn.k 1 9 4").exit_code == 0
    assert results()[0]["data"] == f"'{name}"
    with ThreadPoolExecutor() as thread:  # the web tests may hold this thread's one Playwright
        thread.submit(look_at_report, name).result()


def look_at_report(name):
    with chromium() as browser:
        page, problems = browser.new_page(offline=True), []
        page.on("pageerror", problems.append)
        page.goto(Path("results.html").resolve().as_uri())
        page.locator(".gtitle").nth(3).wait_for()
        assert page.locator(".gtitle").all_text_contents() == [
            "ROC AUC against k",
            "Average precision against k",
            "ROC curve",
            "Precision-recall curve",
        ]
        assert page.locator("h2").first.inner_text() == name
        assert "<u>m.py, defaults" in page.locator(".legendtext").all_text_contents()
        assert all(-1 <= float(tau) <= 1 for tau in page.locator("#agreement td").all_inner_texts())
    assert not problems


def test_no_input_is_overwritten():
    assert "would overwrite" in bench("--data table.csv --out table.csv").stderr


@pytest.fixture
def cluster():
    from distributed import LocalCluster

    with LocalCluster(host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0") as running:
        yield running


@pytest.mark.slow
def test_a_class_that_kills_the_clusters_workers_stops_nothing_else(cluster):
    run = bench(f"--data table.csv --detector mine.py --scheduler {cluster.scheduler_address}", "mode 2\nmode 6 9 1")
    assert "each worker that ran it died" in run.stderr
    assert [row["mode"] for row in results()] == ["6", "7", "8", "9"]


@pytest.mark.slow
def test_a_cluster_that_loses_its_workers_ends_the_run(cluster, monkeypatch):
    pool = pools.DaskPool(cluster.scheduler_address)
    monkeypatch.setattr(pools, "CONNECT_SECONDS", 0.1)
    monkeypatch.setattr(pools, "REPLACEMENT_SECONDS", 0.1)
    cluster.scale(0)
    wait_until(lambda: not cluster.scheduler.workers)
    with closing(pool), pytest.raises(LabError, match="the cluster is gone"):
        pool.run(abs, -1)


def test_a_dask_cluster_gives_the_same_results(cluster):
    command, params = "--data table.csv --detector partknn knn mine.py --fresh", "partknn.k 2 4 1\nmode 0 1 1"
    assert "1 of the experiments failed" in bench(f"{command} --jobs 1", params).stderr
    local = [row | {"execution_time_microseconds": ""} for row in results()]
    assert "RuntimeError" in bench(f"{command} --scheduler {cluster.scheduler_address}", params).stderr
    with cluster.get_client() as client:
        calls = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert [row | {"execution_time_microseconds": ""} for row in results()] == local
    assert len(local) == 5
    assert min(calls.values()) > 0
    assert sum(calls.values()) >= 8 + 3  # the partitions, and the other experiments
