"""`glitchwatch inject`."""

from collections import Counter
from pathlib import Path

import click

from glitchwatch.cli.terminal import EXISTING_FILE, NEW_FILE, explaining, say


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option("-o", "--out", type=NEW_FILE, help="A .csv or .jsonl file, or either with .gz. Default: standard output.")
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    help="extrapolation, reset, function_failure, scale, double, offset, flip, drop, phantom or overflow. "
    "May be repeated. Default: all.",
)
@click.option("--variable", "variables", multiple=True, help="A variable to corrupt. May be repeated. Default: all.")
@click.option(
    "--rate",
    type=click.FloatRange(0, 0.5, min_open=True),
    default=0.01,
    show_default=True,
    help="Share of the changing events to corrupt.",
)
@click.option("--count", type=click.IntRange(1), help="Number of faults, in place of --rate.")
@click.option("--warm-up", type=click.IntRange(0), default=100, show_default=True, help="First changes left honest.")
@click.option("--seed", default=0, show_default=True, help="The same seed plants the same faults.")
def inject(
    file: Path,
    out: Path | None,
    kinds: tuple[str, ...],
    variables: tuple[str, ...],
    rate: float,
    count: int | None,
    warm_up: int,
    seed: int,
) -> None:
    """Plant labelled faults in a recording of honest play.

    `replay` and `bench` then measure how many of them are found.
    """
    from glitchwatch.lab.faults import plant_faults
    from glitchwatch.lab.traces import as_csv, as_json_lines, fits_csv, is_json_lines, read_trace, write_trace

    if out and out.exists() and out.samefile(file):
        raise click.UsageError("--out would overwrite the honest recording; name another file")
    with explaining():
        trace, faults = plant_faults(
            read_trace(file), seed=seed, rate=rate, count=count, kinds=kinds, variables=variables, warm_up=warm_up
        )
        if out:
            write_trace(out, trace)
        else:
            render = as_csv if fits_csv(trace.events) and not is_json_lines(file) else as_json_lines
            click.echo(render(trace).encode(), nl=False)
    tally = ", ".join(f"{n} {kind}" for kind, n in Counter(fault.kind for fault in faults).most_common())
    say(f"Planted {len(faults):,} faults in {len(trace.events):,} events: {tally}", err=True)
