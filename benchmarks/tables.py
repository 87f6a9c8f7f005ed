"""Reruns Pasupathipillai's Tables 5.4, 5.5, 8.2 and 8.3, and prints each cell beside his, as Markdown.

    python -m benchmarks.tables FOLDER [--detector NAME]... [--data NAME]...

FOLDER holds the eight ARFF sets of his Table 5.2, which come with the `bad-framework` package.
"""

import time
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import click

from glitchwatch.lab.bench.candidates import Registered
from glitchwatch.lab.bench.grid import Settings
from glitchwatch.lab.bench.measuring import measure
from glitchwatch.lab.bench.tables import Table, read_table
from glitchwatch_detectors.windows.neighbours import MOST_RANKED

TOLERANCE = {"knn": 0.005, "lof": 0.005, "iforest": 0.005, "ocsvm": 0.005, "gravity": 0.01}
REPEATS: dict[str, list[Settings]] = {"iforest": [{"seed": n} for n in range(1, 11)], "ocsvm": [{"gamma": "auto"}]}
"""His other settings. A cell is the mean over them."""


class Published(NamedTuple):
    """A row of his tables: rule of thumb and grid search, and the settings that his search found (5.7 and 5.8)."""

    roc_auc: float
    tuned_roc_auc: float
    average_precision: float
    tuned_average_precision: float
    for_roc_auc: tuple[float, ...]
    for_average_precision: tuple[float, ...]


RULE_OF_THUMB: dict[str, Settings] = {
    "lof": {"k": 10},
    "knn": {"k": 10},
    "iforest": {"trees": 100, "samples": 256},
    "ocsvm": {"nu": 0.05},
}
PUBLISHED = {
    "lof": {
        "annthyroid": Published(0.674, 0.674, 0.124, 0.124, (11,), (11,)),
        "covertype": Published(0.567, 0.973, 0.016, 0.278, (1300,), (1500,)),
        "glass": Published(0.783, 0.824, 0.178, 0.207, (17,), (5,)),
        "kdd99": Published(0.538, 0.912, 0.006, 0.037, (322,), (350,)),
        "pendigits": Published(0.624, 0.917, 0.009, 0.015, (69,), (60,)),
        "shuttle": Published(0.989, 0.989, 0.363, 0.378, (9,), (9,)),
        "wbc": Published(0.895, 0.954, 0.267, 0.583, (66,), (97,)),
        "wine": Published(0.936, 1.0, 0.616, 1.0, (28,), (28,)),
    },
    "knn": {
        "annthyroid": Published(0.613, 0.659, 0.102, 0.121, (1,), (1,)),
        "covertype": Published(0.852, 0.905, 0.070, 0.070, (182,), (10,)),
        "glass": Published(0.869, 0.869, 0.151, 0.206, (6,), (1,)),
        "kdd99": Published(0.910, 0.990, 0.082, 0.549, (90,), (93,)),
        "pendigits": Published(0.987, 0.987, 0.065, 0.072, (13,), (13,)),
        "shuttle": Published(0.974, 0.989, 0.205, 0.386, (4,), (4,)),
        "wbc": Published(0.954, 0.954, 0.516, 0.601, (68,), (309,)),
        "wine": Published(0.999, 0.999, 0.991, 0.991, (10,), (10,)),
    },
    "iforest": {
        "annthyroid": Published(0.617, 0.661, 0.112, 0.143, (450, 100), (450, 100)),
        "covertype": Published(0.889, 0.908, 0.065, 0.075, (50, 900), (50, 900)),
        "glass": Published(0.700, 0.711, 0.097, 0.108, (50, 300), (50, 300)),
        "kdd99": Published(0.989, 0.989, 0.361, 0.446, (450, 900), (50, 500)),
        "pendigits": Published(0.738, 0.881, 0.004, 0.009, (300, 1000), (300, 1000)),
        "shuttle": Published(0.858, 0.880, 0.062, 0.099, (100, 600), (450, 700)),
        "wbc": Published(0.952, 0.952, 0.624, 0.652, (450, 100), (450, 100)),
        "wine": Published(0.775, 0.816, 0.178, 0.235, (250, 100), (500, 100)),
    },
    "ocsvm": {
        "annthyroid": Published(0.473, 0.483, 0.069, 0.071, (0.01,), (0.01,)),
        "covertype": Published(0.501, 0.501, 0.009, 0.009, (0.3,), (0.3,)),
        "glass": Published(0.456, 0.462, 0.088, 0.201, (0.3,), (0.06,)),
        "kdd99": Published(0.989, 0.989, 0.432, 0.438, (0.06,), (0.03,)),
        "pendigits": Published(0.210, 0.318, 0.001, 0.002, (0.01,), (0.02,)),
        "shuttle": Published(0.695, 0.731, 0.033, 0.048, (0.01,), (0.01,)),
        "wbc": Published(0.666, 0.920, 0.282, 0.552, (0.3,), (0.3,)),
        "wine": Published(0.519, 0.681, 0.112, 0.220, (0.04,), (0.16,)),
    },
}
GRAVITY = {
    "annthyroid": (0.646, 0.144),
    "glass": (0.726, 0.103),
    "kdd99": (0.968, None),
    "pendigits": (0.958, 0.163),
    "shuttle": (0.996, 0.586),
    "wbc": (0.932, 0.435),
    "wine": (0.976, 0.642),
}
"""ROC AUC and average precision at the best g from 1 to 100."""


def load(folder: Path, name: str) -> Table:
    for path in folder.glob(f"{name}.arff*"):
        return read_table(path)
    raise click.ClickException(f"{folder} has no {name}.arff")


def _cell(detector: str, ours: float | None, his: float | None) -> str:
    if ours is None:
        return f"not run ({his:.3f})"
    missed = his is not None and abs(ours - his) > TOLERANCE[detector]
    return f"{'**' * missed}{ours:.3f}{'**' * missed} ({'none' if his is None else f'{his:.3f}'})"


def _row(table: Table, detector: str, his: Published) -> list[str]:
    default = tuple(RULE_OF_THUMB[detector].values())
    cells = [
        (default, "roc_auc", his.roc_auc),
        (his.for_roc_auc, "roc_auc", his.tuned_roc_auc),
        (default, "average_precision", his.average_precision),
        (his.for_average_precision, "average_precision", his.tuned_average_precision),
    ]
    too_deep = detector in ("knn", "lof") and his.for_roc_auc[0] * len(table.features) > MOST_RANKED
    wanted = [default] if too_deep else sorted({values for values, _, _ in cells})
    repeats = REPEATS.get(detector, [{}])
    grid = [dict(zip(RULE_OF_THUMB[detector], values, strict=True)) | rest for values in wanted for rest in repeats]
    results = iter(measure(table, Registered(detector), grid))
    runs = {values: [next(results).figures() for _ in repeats] for values in wanted}
    return [
        _cell(detector, fmean(run[figure] for run in runs[values]) if values in runs else None, published)
        for values, figure, published in cells
    ]


def _gravity_row(table: Table) -> list[str]:
    runs = [result.figures() for result in measure(table, Registered("gravity"), [{"g": g} for g in range(1, 101)])]
    best = (max(run[figure] for run in runs) for figure in ("roc_auc", "average_precision"))
    roc_auc, average_precision = (_cell("gravity", *pair) for pair in zip(best, GRAVITY[table.name], strict=True))
    return ["", roc_auc, "", average_precision]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--detector", "detectors", type=click.Choice(TOLERANCE), multiple=True, default=list(TOLERANCE))
@click.option("--data", "names", type=click.Choice(PUBLISHED["lof"]), multiple=True, default=list(PUBLISHED["lof"]))
def main(folder: Path, detectors: tuple[str, ...], names: tuple[str, ...]) -> None:
    tables = [load(folder, name) for name in names]
    print("| Detector | Data | ROC AUC, rule of thumb | ROC AUC, tuned | AP, rule of thumb | AP, tuned |")
    print("|---|---|---|---|---|---|")
    for detector in detectors:
        for table in tables:
            if detector != "gravity" or table.name in GRAVITY:
                start = time.process_time()
                row = (
                    _gravity_row(table)
                    if detector == "gravity"
                    else _row(table, detector, PUBLISHED[detector][table.name])
                )
                print("|", " | ".join([detector, table.name, *row]), "|", flush=True)
                click.echo(f"{time.process_time() - start:.1f} CPU-seconds", err=True)


if __name__ == "__main__":
    main()
