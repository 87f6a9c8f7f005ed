"""`glitchwatch thesis`."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from glitchwatch.cli.compiling import announced_warm_up
from glitchwatch.cli.terminal import explaining, progress_bar, say, show_table

if TYPE_CHECKING:
    from glitchwatch.lab.thesis import Row

HEADER = ("Table", "Case", "Detectors", "Precision", "Recall", "F1", "TNR", "Accuracy", "His F1")


def _cells(row: "Row") -> list[object]:
    experiment = row.experiment
    figures = [
        f"{spread.mean:.3f}" + (f"±{spread.deviation:.2f}" if name == "f1" else "")
        for name, spread in row.measures.items()
    ]
    his = None if experiment.his_f1 is None else f"{experiment.his_f1:.3f}"
    return [experiment.table, experiment.case, " ".join(experiment.detectors), *figures, his]


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the standard deviation of every measure.")
def thesis(folder: Path, as_json: bool) -> None:
    """Rerun chapter 7 of Beuneker's thesis.

    FOLDER holds his games as labelled traces, named p{1,4,10}-add{1,2,10}-s{seed}.csv.gz. Each figure is the
    mean over the seeds.
    """
    import msgspec

    from glitchwatch.lab.thesis import Rerun
    from glitchwatch.lab.thesis_plan import experiments
    from glitchwatch.scoring.profiles import BUILT_IN

    rerun, plan = Rerun(folder), experiments()
    with explaining():
        for experiment in plan:  # so that a missing game is reported before the long part
            rerun.games(experiment.setting.pattern)
        announced_warm_up([BUILT_IN["thesis"]])
        with progress_bar() as progress:
            rows = [rerun.run(experiment) for experiment in progress.track(plan, description="Experiments")]

    if as_json:
        click.echo(msgspec.json.encode(rows))
        return
    for section, its_rows in groupby(rows, lambda row: row.experiment.section):
        say(section)
        show_table(HEADER, map(_cells, its_rows))
        say()
