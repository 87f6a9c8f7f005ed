"""Measures every speed target in one run: `python -m benchmarks [RECORDING...]`."""

import platform
from pathlib import Path

import click
import psutil

from benchmarks import commands, detectors, growth, latency, queries, throughput
from glitchwatch.lab import recordings
from glitchwatch.lab.traces import read_trace

PARTS = ("throughput", "latency", "growth", "queries", "detectors", "commands")
EVENTS_NEEDED = 5100


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(PARTS), help="Run just this part; may be repeated.")
@click.option("--sessions", default=2000, show_default=True, help="Live sessions in the throughput part.")
def main(files: tuple[Path, ...], only: tuple[str, ...], sessions: int) -> None:
    """FILES are traces of readings; the default is the bundled OpenTTD recording."""
    paths = list(files or [recordings.OPENTTD])
    plays = [read_trace(path).events for path in paths]
    if min(map(len, plays)) < EVENTS_NEEDED:
        raise click.UsageError(f"each recording needs {EVENTS_NEEDED} events")
    print(f"{psutil.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    reports = {
        "throughput": lambda: throughput.report(plays, sessions),
        "latency": lambda: latency.report(plays),
        "growth": lambda: growth.report(plays),
        "queries": lambda: queries.report(plays),
        "detectors": lambda: detectors.report(paths),
        "commands": lambda: commands.report(paths, plays),
    }
    for part in only or PARTS:
        reports[part]()


main()
