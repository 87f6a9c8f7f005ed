"""How `bench` scales: sweeps over k, PartKNN and Dask; and what a billion events cost.

python -m benchmarks.scale sweep FOLDER
python -m benchmarks.scale partknn FOLDER
python -m benchmarks.scale million
python -m benchmarks.scale dask
python -m benchmarks.scale cost

FOLDER is as for benchmarks.tables.
"""

import gc
import resource
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import click
import numpy as np
import psutil
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import LocalOutlierFactor
from threadpoolctl import threadpool_limits

from benchmarks.load import deployed
from benchmarks.tables import load
from benchmarks.throughput import WARM_EVENTS, Crowd, peer_rate
from glitchwatch.lab.bench.candidates import Registered
from glitchwatch.lab.bench.experiments import plan
from glitchwatch.lab.bench.measuring import measure
from glitchwatch.lab.bench.pools import DaskPool
from glitchwatch.lab.bench.running import run
from glitchwatch.lab.bench.tables import Table
from glitchwatch.lab.recordings import OPENTTD
from glitchwatch.lab.replay import Player
from glitchwatch.lab.traces import read_chunks, read_trace

Result = TypeVar("Result")

KS = range(1, 101)
folder_argument = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))


def timed(work: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def roc_aucs(table: Table, detector: str, ks: range = KS, **settings: int) -> list[float]:
    return [each.ranking.roc_auc for each in measure(table, Registered(detector), [{"k": k, **settings} for k in ks])]


def clusters(rows: int, width: int = 10) -> Table:
    """As in his section 7.4: Gaussian clusters in a cube of side 50, and 5% of outliers spread evenly over it."""
    dice = np.random.default_rng(0)
    centres, shapes = dice.uniform(-25, 25, (8, width)), dice.uniform(-1, 1, (8, width, width))
    features = np.concatenate(
        [c + dice.normal(size=(rows // 8, width)) @ s for c, s in zip(centres, shapes, strict=True)]
    )
    outliers = dice.random(len(features)) < 0.05
    features[outliers] = dice.uniform(-25, 25, (outliers.sum(), width))
    return Table(f"clusters-{rows}", features, outliers)


@click.group(help=__doc__)
def main() -> None:
    threadpool_limits(1)
    for detector in ("lof", "knn", "partknn"):
        roc_aucs(clusters(8000), detector, range(1, 3))  # compiles and imports


@main.command()
@folder_argument
def sweep(folder: Path) -> None:
    """LOF for k = 1..100 on annthyroid with both measures, against scikit-learn refitted for each k."""
    table = load(folder, "annthyroid")

    def refit(k: int) -> float:
        scores = -LocalOutlierFactor(k).fit(table.features).negative_outlier_factor_
        average_precision_score(table.outliers, scores)
        return float(roc_auc_score(table.outliers, scores))

    ours, our_time = timed(roc_aucs, table, "lof")
    theirs, their_time = timed(lambda: list(map(refit, KS)))
    print(f"bench {our_time:.2f} s, scikit-learn {their_time:.1f} s: {their_time / our_time:.0f} times as fast")
    print(f"best ROC AUC {max(ours):.4f} and {max(theirs):.4f}")


@main.command()
@folder_argument
def partknn(folder: Path) -> None:
    """PartKNN with 8 partitions against exact KNN on kdd99, both on one core."""
    table = load(folder, "kdd99")
    for ks in (KS, range(10, 11)):
        exact, exact_time = timed(roc_aucs, table, "knn", ks)
        parted, parted_time = timed(roc_aucs, table, "partknn", ks)
        print(
            f"k = {ks[0]}..{ks[-1]}: best ROC AUC {max(parted):.4f} against {max(exact):.4f}; "
            f"{parted_time:.2f} s against {exact_time:.2f} s, {exact_time / parted_time:.1f} times as fast"
        )


@main.command()
def million() -> None:
    """PartKNN with 8 partitions on a million rows."""
    [roc_auc], seconds = timed(roc_aucs, clusters(1_000_000), "partknn", range(10, 11))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10  # Linux counts in KiB
    print(f"ROC AUC {roc_auc:.4f} in {seconds:.0f} s, at most {peak:.0f} MiB")


@main.command()
def dask() -> None:
    """What PartKNN costs on a running cluster beyond its own work, counting client, scheduler and workers."""
    from distributed import LocalCluster

    def cpu_seconds() -> float:
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())

    def on_cluster(table: Table) -> float:
        start = cpu_seconds()
        with closing(DaskPool(cluster.scheduler_address)) as pool:
            for ended in run(plan([table], [Registered("partknn")], {}), pool):
                if causes := [result for _, result in ended if isinstance(result, str)]:
                    raise click.ClickException(causes[0])
        return cpu_seconds() - start

    with LocalCluster(host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster:
        print(f"The first job loads the libraries in each worker: {on_cluster(clusters(20_000)):.1f} s\n")
        print("| Rows | One process | Cluster, all processes | Overhead |\n|---|---|---|---|")
        for table in map(clusters, (1000, 10_000, 30_000, 100_000, 300_000)):
            alone, spread = timed(roc_aucs, table, "partknn", range(10, 11))[1], on_cluster(table)
            print(f"| {len(table.features):,} | {alone:.2f} s | {spread:.2f} s | {spread - alone:.2f} s |")


@main.command()
def cost() -> None:
    """CPU-hours for a billion events of the bundled OpenTTD recording, beside River's HalfSpaceTrees."""
    events, player = read_trace(OPENTTD).events, Player("default")

    def replayed() -> int:
        return sum(player.play(OPENTTD, "", read_chunks(OPENTTD)).events for _ in range(20))

    replayed()
    gc.freeze()  # as `replay` does
    count, seconds = timed(replayed)
    rates = {"One process: `replay`, reading gzipped CSV": count / seconds}
    with deployed("redis") as deployment:
        crowd = Crowd(deployment, [events], sessions=100)
        crowd.rate(WARM_EVENTS, 1)
        for size, rounds in ((1000, 3), (100, 10)):
            rates[f"Two workers and Redis, over HTTP, batches of {size:,}"] = crowd.rate(size, rounds)
    rates["HalfSpaceTrees in-process, for comparison"] = peer_rate([events])
    for name, rate in rates.items():
        print(f"| {name} | {rate:,.0f} | {1e9 / rate / 3600:.1f} |")


if __name__ == "__main__":
    main()
