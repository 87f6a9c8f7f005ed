"""How well `surprise` finds faults and keeps quiet, with and without a baseline and beside its peers, as Markdown.

    python -m benchmarks.quality [FOLDER]... [--profile NAME] [--seeds N] [--peers]

A FOLDER holds recordings of one game; with none, the simulated games of the tests are played. Faults are planted
in recordings that have no labels. Each session's baseline is made of the next three. Peers get the threshold
and the scale (raw or logarithmic) that are best in hindsight, and `surprise` keeps its own.
"""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path

import click
import numpy as np
from river import anomaly, preprocessing
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors
from threadpoolctl import threadpool_limits

from glitchwatch.lab.faults import plant_faults
from glitchwatch.lab.metrics import Tally
from glitchwatch.lab.traces import Trace, read_trace
from glitchwatch.scoring.baselines import runs_of
from glitchwatch.scoring.events import Anomaly, Batch
from glitchwatch.scoring.service import Service
from glitchwatch.scoring.verdicts import session_ruling
from glitchwatch.store import open_store
from glitchwatch_detectors.contract import Floats
from tests.surprise import games

SESSIONS, TEACHERS, BATCH = 6, 3, 5000
WARM_UP = 100  # events that carry no planted fault and are not judged
WINDOW, REFIT, NEIGHBOURS = 1024, 128, 10
_names = (f"s{number}" for number in count())


def play(service: Service, trace: Trace, profile: str, baseline: str | None) -> tuple[list[Anomaly], bool]:
    """The anomalies after the warm-up, and whether the session fails."""
    name, anomalies = next(_names), []
    for start in range(0, len(trace.events), BATCH):
        batch = Batch(trace.events[start : start + BATCH], profile=profile, baseline=baseline)
        anomalies += service.sessions.post("game", name, batch).outcome.anomalies
    verdict = session_ruling(service.sessions.summary("game", name).totals).verdict
    return [found for found in anomalies if found.seq >= WARM_UP], verdict == "fail"


def faulty(trace: Trace, seeds: int) -> list[Trace]:
    return [trace] if any(trace.labels) else [plant_faults(trace, seed=seed)[0] for seed in range(seeds)]


def measure(service: Service, traces: Sequence[Trace], profile: str, seeds: int, taught: bool) -> list[str]:
    tally, counts, baseline = Tally(), Counter[str](), "good" if taught else None
    for i, trace in enumerate(traces):
        if baseline:
            teachers = [*traces[i + 1 :], *traces[:i]][:TEACHERS]
            service.baselines.put("game", baseline, (run for t in teachers for run in runs_of(t.name, t.events)))
        anomalies, failed = play(service, trace, profile, baseline)
        honest = sum(not trace.labels[found.seq] for found in anomalies)
        counts.update(events=len(trace.events) - WARM_UP, alarms=honest, failed=failed)
        for planted in faulty(trace, seeds):
            anomalies = play(service, planted, profile, baseline)[0]
            hits = [found for found in anomalies if planted.labels[found.seq]]
            tally += Tally(len(hits), len(anomalies) - len(hits), sum(map(bool, planted.labels[WARM_UP:])) - len(hits))
            counts["blamed"] += sum(planted.labels[hit.seq].endswith(f":{hit.findings[0].variable}") for hit in hits)
    shares = (tally.precision, tally.recall, tally.f1, counts["blamed"] / max(tally.hits, 1))
    alarms = 1000 * counts["alarms"] / counts["events"]
    return [*(f"{share:.2f}" for share in shares), f"{alarms:.1f}", f"{counts['failed']} of {len(traces)}"]


def change_vectors(trace: Trace) -> tuple[Floats, Floats]:
    """The changes of the events that changed something, and whether each is faulty."""
    names = list(dict.fromkeys(name for event in trace.events for name in event.values or event.changes or {}))
    latest: dict[tuple[str | None, str], float] = {}
    rows = np.zeros((len(trace.events), len(names)))
    for row, event in zip(rows, trace.events, strict=True):
        for name, value in (event.values or event.changes or {}).items():
            before = 0 if event.changes else latest.get((event.entity, name), value)
            row[names.index(name)] = 0 if event.resync else float(value) - float(before)
            latest[event.entity, name] = float(value)
    moved = rows.any(axis=1)
    return rows[moved], np.array(list(map(bool, trace.labels)))[moved]


def refitted(score: Callable[[Floats, Floats], Floats]) -> Callable[[Floats], Floats]:
    def scores(rows: Floats) -> Floats:
        starts = range(WARM_UP, len(rows), REFIT)
        return np.concatenate([score(rows[max(at - WINDOW, 0) : at], rows[at : at + REFIT]) for at in starts])

    return scores


def half_space_trees(rows: Floats) -> Floats:
    model, scores = preprocessing.MinMaxScaler() | anomaly.HalfSpaceTrees(seed=1), []
    for row in map(dict, map(enumerate, rows.tolist())):
        scores.append(model.score_one(row))
        model.learn_one(row)
    return np.array(scores[WARM_UP:])


PEERS = {
    "KNN": refitted(lambda old, new: NearestNeighbors(n_neighbors=NEIGHBOURS).fit(old).kneighbors(new)[0].mean(axis=1)),
    "LOF": refitted(lambda old, new: -LocalOutlierFactor(novelty=True).fit(old).score_samples(new)),
    "IForest": refitted(lambda old, new: -IsolationForest(n_estimators=25, random_state=0).fit(old).score_samples(new)),
    "HalfSpaceTrees": half_space_trees,
}


def peers(traces: Sequence[Trace], seeds: int) -> Iterator[str]:
    vectors = [change_vectors(planted) for trace in traces for planted in faulty(trace, seeds)]
    labels = np.concatenate([labels[WARM_UP:] for _, labels in vectors])
    for scores in PEERS.values():
        rankings = (np.concatenate([scores(scale(rows)) for rows, _ in vectors]) for scale in (np.asarray, np.arcsinh))
        hits = np.array([labels[np.argsort(-ranking, kind="stable")].cumsum() for ranking in rankings])
        yield f"{(2 * hits / (labels.sum() + np.arange(1, len(labels) + 1))).max():.2f}"


def suites(folders: Sequence[Path], pattern: str) -> Iterator[tuple[str, list[Trace]]]:
    for folder in folders:
        if not (paths := sorted(folder.glob(pattern))[:SESSIONS]):
            raise click.ClickException(f"{folder} has no {pattern}")
        yield folder.name, list(map(read_trace, paths))
    for game in () if folders else games.GAMES:
        sessions = {f"seed{seed}": games.play(game, seed, 5000) for seed in range(100, 100 + SESSIONS)}
        yield game.__name__, [Trace(name, events, [""] * len(events)) for name, events in sessions.items()]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--files", default="*.csv*", show_default=True, help="Which files of each folder to take.")
@click.option("--profile", default="default", show_default=True)
@click.option("--seeds", default=2, show_default=True, help="How many times faults are planted in each recording.")
@click.option("--peers", "with_peers", is_flag=True, help="Print the peers' F1 instead.")
def main(folders: tuple[Path, ...], files: str, profile: str, seeds: int, with_peers: bool) -> None:
    own = ("Baseline", "Precision", "Recall", "F1", "Blame", "False alarms in 1,000", "Sessions failed")
    print_row("Game", *(columns := list(PEERS if with_peers else own)))
    print("|---" * (1 + len(columns)) + "|")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        service = Service(open_store(f"sqlite:///{folder}/store.db"))
        for name, traces in suites(folders, files):
            if with_peers:
                print_row(name, *peers(traces, seeds))
                continue
            for taught in (False,) if any(traces[0].labels) else (False, True):
                print_row(name, "yes" if taught else "no", *measure(service, traces, profile, seeds, taught))


if __name__ == "__main__":
    main()
