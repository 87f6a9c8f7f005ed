"""Events per CPU-second of each window detector, through the service's scoring path, as Markdown.

    python -m benchmarks.detectors TRACE... [--window N]... [--batch N]
    python -m benchmarks.detectors --costs

In brackets is the ratio to scikit-learn's LOF, refitted for every event on the same window of change vectors.
`--costs` sets each detector's own estimate of its worst case beside a run in which all variables change at random.
"""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np
from sklearn.neighbors import LocalOutlierFactor
from threadpoolctl import threadpool_limits

from glitchwatch.lab.traces import read_trace
from glitchwatch.scoring.events import Event
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.profiles import BUILT_IN, Profile
from glitchwatch.scoring.saved_profiles import TYPICAL_WIDTH
from glitchwatch.scoring.scorer import Scorer
from glitchwatch.scoring.warm_up import warm_up
from glitchwatch_detectors.contract import Floats

OTHERS = ("weighted_knn", "aloci", "gravity", "iforest", "ocsvm", "feature_bagging", "zscore")
UNLIMITED = Limits(max_event_cost=10**9)
BATCH, EVENTS, PEER_EVENTS = 1000, 10_000, 200


def profiles(window: int) -> Iterator[tuple[str, Profile]]:
    """The four of the thesis as its profile sets them, their union, and the others at their defaults."""
    four = BUILT_IN["thesis"].choices
    yield from ((choice.name, Profile([choice], window=window)) for choice in four)
    yield "union of the four", Profile(list(four), window=window)
    yield from ((name, Profile([name], window=window)) for name in OTHERS)


def seconds(scorer: Scorer, events: Sequence[Event], batch: int) -> float:
    start = time.process_time()
    for at in range(0, len(events), batch):
        scorer.score(events[at : at + batch])
    return time.process_time() - start


def change_vectors(events: Sequence[Event]) -> Floats:
    """Of a trace in which every event holds readings of all variables."""
    latest: dict[str | None, Floats] = {}
    changes = []
    for event in events:
        levels = np.array(list((event.values or {}).values()), float)
        changes.append(levels - latest.get(event.entity, levels))
        latest[event.entity] = levels
    return np.array([change for change in changes if change.any()])


def peer_rate(changes: Floats, window: int) -> float:
    start = time.process_time()
    for at in np.linspace(window, len(changes) - 1, PEER_EVENTS).astype(int):
        LocalOutlierFactor(novelty=True).fit(changes[at - window : at]).score_samples(changes[at : at + 1])
    return PEER_EVENTS / (time.process_time() - start)


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_rates(path: Path, windows: Sequence[int], batch: int, most_events: int) -> None:
    events = read_trace(path).events[:most_events]
    peers = [peer_rate(change_vectors(events), window) for window in windows]
    print_row(f"{path.name}, {len(events):,} events", *(f"window {window:,}" for window in windows))
    print_row(*["---"] * (1 + len(windows)))
    print_row("scikit-learn LOF", *(f"{peer:,.0f}" for peer in peers))
    for row in zip(*map(profiles, windows), strict=True):
        rates = [len(events) / seconds(Scorer.in_memory(profile, UNLIMITED), events, batch) for _, profile in row]
        print_row(row[0][0], *(f"{rate:,.0f} ({rate / peer:,.0f}x)" for rate, peer in zip(rates, peers, strict=True)))
    print()


def print_costs(windows: Sequence[int], batch: int) -> None:
    print_row(
        f"µs an event at {TYPICAL_WIDTH} variables", *(f"window {window:,}: run / estimate" for window in windows)
    )
    print_row(*["---"] * (1 + len(windows)))
    for row in zip(*map(profiles, windows), strict=True):
        cells = []
        for _, profile in row:
            table = np.random.default_rng(0).normal(size=(2 * profile.window + 256, TYPICAL_WIDTH)).tolist()
            events = [Event(changes={f"v{at}": change for at, change in enumerate(changes)}) for changes in table]
            scorer, timed = Scorer.in_memory(profile, UNLIMITED), events[profile.window :]
            scorer.score(events[: profile.window])
            cells.append(
                f"{1e6 * seconds(scorer, timed, batch) / len(timed):,.0f} / {scorer.panel.cost(TYPICAL_WIDTH):,.0f}"
            )
        print_row(row[0][0], *cells)


def report(
    paths: Sequence[Path],
    windows: Sequence[int] = (256,),
    batch: int = BATCH,
    events: int = EVENTS,
    costs: bool = False,
) -> None:
    warm_up(profile for _, profile in profiles(64))
    with threadpool_limits(1):
        for path in paths:
            print_rates(path, windows, batch, events)
        if costs:
            print_costs(windows, batch)


@click.command(help=__doc__)
@click.argument("traces", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--window", "windows", type=int, multiple=True, default=(64, 256, 1024), show_default=True)
@click.option("--batch", default=BATCH, show_default=True, help="Events a batch.")
@click.option("--events", default=EVENTS, show_default=True, help="Events read from each trace.")
@click.option("--costs", is_flag=True, help="Check the cost estimates.")
def main(traces: tuple[Path, ...], windows: tuple[int, ...], batch: int, events: int, costs: bool) -> None:
    if not traces and not costs:
        raise click.UsageError("name a trace file, or give --costs")
    report(traces, windows, batch, events, costs)


if __name__ == "__main__":
    main()
