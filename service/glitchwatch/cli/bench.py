"""`glitchwatch bench`."""

import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from glitchwatch.cli.terminal import EXISTING_FILE, NEW_FILE, explaining, progress_bar, say, show_table

if TYPE_CHECKING:
    from glitchwatch.lab.bench.data import Kind
    from glitchwatch.lab.bench.outputs import Outputs
    from glitchwatch.lab.bench.pools import Pool
    from glitchwatch.lab.bench.results import Results

LISTS = ("--data", "--detector")
DEFAULT_CANDIDATES = ("surprise", "knn", "lof")
SAVE_SECONDS = 3
FAILURES_SHOWN = 10


class _TakesLists(click.Command):
    """Reads `--data a b` as `--data a --data b`, so that shell wildcards work."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        for word in args:
            if len(spelled_out) > 1 and spelled_out[-2] in LISTS and not word.startswith("-"):
                spelled_out.append(spelled_out[-2])
            spelled_out.append(word)
        return super().parse_args(ctx, spelled_out)


@click.command(cls=_TakesLists)
@click.option(
    "--data",
    "files",
    type=EXISTING_FILE,
    multiple=True,
    metavar="FILE...",
    help="Tables (ARFF, CSV) or labelled traces (CSV, JSON Lines), plain or gzipped. Default: a built-in collection.",
)
@click.option(
    "--detector",
    "names",
    multiple=True,
    default=DEFAULT_CANDIDATES,
    show_default=True,
    metavar="NAME...",
    help="Detectors, or Python files with a class that has fit(matrix) and score(row).",
)
@click.option("--params", type=EXISTING_FILE, help="Lines of `name value` or `name start end step`.")
@click.option(
    "--out",
    type=NEW_FILE,
    default="results.csv",
    show_default=True,
    help="The results. The report, the best profile and a journal to resume from go beside it.",
)
@click.option("--report", type=NEW_FILE, help="Another place for the HTML report.")
@click.option("--as", "kind", type=click.Choice(["table", "trace"]), help="What the data is. Default: by its columns.")
@click.option("--jobs", type=click.IntRange(1, 1024), help="Local cores to use. Default: all.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster and not on local cores.")
@click.option("--fresh", is_flag=True, help="Forget earlier runs, and do not resume.")
def bench(
    files: tuple[Path, ...],
    names: tuple[str, ...],
    params: Path | None,
    out: Path,
    report: Path | None,
    kind: "Kind | None",
    jobs: int | None,
    scheduler: str | None,
    fresh: bool,
) -> None:
    """Compare detectors and tune their settings on labelled data.

    Every combination of parameters is run. The same command resumes an interrupted run.
    The exit status is 1 if any experiment failed.
    """
    from glitchwatch.lab.bench.candidates import find_candidate
    from glitchwatch.lab.bench.data import built_in_collection, read_datasets
    from glitchwatch.lab.bench.experiments import plan
    from glitchwatch.lab.bench.grid import read_grid
    from glitchwatch.lab.bench.outputs import Outputs
    from glitchwatch.lab.bench.pools import DaskPool
    from glitchwatch.lab.bench.results import Results
    from glitchwatch.lab.bench.running import local_pool

    with explaining():
        outputs = Outputs(out, report)
        outputs.check_apart_from([*files, *map(Path, names), *filter(None, [params])])
        candidates, grid = list(map(find_candidate, dict.fromkeys(names))), read_grid(params) if params else {}
        datasets = read_datasets(files, kind) if files else built_in_collection(kind)
        results = Results(plan(datasets, candidates, grid), outputs.journal, fresh)
        if resumed := len(results.runs()):
            say(f"Resuming: {resumed:,} experiments are already done. --fresh starts again.", err=True)
        with closing(DaskPool(scheduler) if scheduler else local_pool(results.pending(), jobs)) as pool:
            _run(results, pool, outputs)
    _summarise(results, outputs)


def _run(results: "Results", pool: "Pool", outputs: "Outputs") -> None:
    from glitchwatch.lab.bench.running import run

    pending = results.pending()
    outputs.save(results, running=True)
    say(f"Watch the run at {outputs.report.resolve().as_uri()}", err=True)
    try:
        with progress_bar() as bar:
            task = bar.add_task("Experiments", total=len(results.experiments))
            bar.advance(task, len(results.experiments) - len(pending))
            due = 0.0
            for ended in run(pending, pool, SAVE_SECONDS):
                for experiment, result in ended:
                    results.record(experiment, result)
                bar.advance(task, len(ended))
                if (start := time.monotonic()) >= due:
                    outputs.save(results, running=True)
                    due = start + max(SAVE_SECONDS, 10 * (time.monotonic() - start))  # a tenth of the time at most
    except KeyboardInterrupt:
        say("Interrupted. The same command resumes the run.", err=True)
        raise SystemExit(130) from None
    finally:
        outputs.save(results, running=False)


def _summarise(results: "Results", outputs: "Outputs") -> None:
    from glitchwatch.lab.bench.experiments import describe
    from glitchwatch.lab.bench.tuning import tune

    rows: list[list[Any]] = []
    for data, contests in results.contests().items():
        for candidate, contest in contests.items():
            experiment, best = contest.best(contest.deciding_figure)
            figures = [best.ranking.roc_auc, best.ranking.average_precision, best.tally and best.tally.f1]
            rows.append(
                [data, candidate, *(None if x is None else f"{x:.3f}" for x in figures), describe(experiment.settings)]
            )
    show_table(["Data", "Candidate", "ROC AUC", "Avg. precision", "F1", "Best settings"], rows)
    say()
    if tuning := tune(results):
        for line in tuning.summary():
            say(line)
        say(f"Profile: {outputs.profile}")
    say(f"Results: {outputs.table}")
    say(f"Report: {outputs.report}")
    if failed := results.failed():
        for each, cause in failed[:FAILURES_SHOWN]:
            say(f"{each.candidate.name} with {describe(each.settings)} on {each.data.name}: {cause}", err=True)
        raise click.ClickException(f"{len(failed):,} of the experiments failed; the report lists them")
