"""The HTML report: one file that needs no network, and reloads itself while the run goes on."""

import html
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

import jinja2
from plotly.offline import get_plotlyjs

from glitchwatch.lab.bench.experiments import describe
from glitchwatch.lab.bench.results import Contest, Results
from glitchwatch.lab.bench.tuning import Tuning
from glitchwatch_detectors.contract import Value

Chart = dict[str, Any]

FIGURES = {"roc_auc": "ROC AUC", "average_precision": "Average precision", "f1": "F1"}
# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")


def _line(name: str, colour: int, x: Sequence[Value], y: Sequence[float], dashed: bool = False) -> Chart:
    line = {"color": COLOURS[colour % len(COLOURS)], "dash": "dot" if dashed else "solid"}
    places = [html.escape(value) if isinstance(value, str) else value for value in x]
    return {"name": html.escape(name), "x": places, "y": y, "line": line, "mode": "lines"}


def _chart(title: str, x: str, y: str, lines: list[Chart]) -> Chart:
    """Plotly reads tags in any text, so all of it is escaped."""
    return {"title": html.escape(title), "x": html.escape(x), "y": y, "lines": lines}


def _parameter_charts(contests: Mapping[str, Contest], figures: Sequence[str]) -> Iterator[Chart]:
    """For each value of a parameter, the best that any value of the others reaches."""
    names = dict.fromkeys(name for contest in contests.values() for name in contest.grid[0][0].settings)
    for name in names:
        for figure in figures:
            lines = []
            for colour, (candidate, contest) in enumerate(contests.items()):
                best: dict[Value, float] = {}
                for experiment, result in contest.grid:
                    if (value := experiment.settings.get(name)) is not None:
                        best[value] = max(best.get(value, 0), result.figures()[figure])
                if len(best) > 1:
                    values = sorted(best, key=lambda value: (isinstance(value, str), value))
                    lines.append(
                        _line(candidate, colour, values, [best[v] for v in values]) | {"mode": "lines+markers"}
                    )
            if lines:
                yield _chart(f"{FIGURES[figure]} against {name}", name, FIGURES[figure], lines)


def _curve_charts(contests: Mapping[str, Contest]) -> Iterator[Chart]:
    for curve, figure, titles in (
        ("roc", "roc_auc", ("ROC curve", "False positive rate", "True positive rate")),
        ("precision_recall", "average_precision", ("Precision-recall curve", "Recall", "Precision")),
    ):
        lines = []
        for colour, (name, contest) in enumerate(contests.items()):
            experiment, best = contest.best(figure)
            x, y = getattr(best.ranking, curve)
            lines.append(_line(f"{name}, {describe(experiment.settings)}", colour, x, y))
            if contest.default and not experiment.is_default:
                x, y = getattr(contest.default.ranking, curve)
                lines.append(_line(f"{name}, defaults", colour, x, y, dashed=True))
        yield _chart(*titles, lines)


def kendall(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Tau-b: 1 where two lists of scores rank the candidates alike, -1 in reverse; None where one is all ties."""
    pairs = combinations(zip(first, second, strict=True), 2)
    orders = [((a > b) - (a < b), (c > d) - (c < d)) for (a, c), (b, d) in pairs]
    untied = sum(abs(one) for one, _ in orders) * sum(abs(other) for _, other in orders)
    return sum(one * other for one, other in orders) / math.sqrt(untied) if untied else None


def _agreement(contests: Mapping[str, Contest]) -> list[float | None]:
    """The four columns of Pasupathipillai's Table 5.6."""
    complete = [(contest, contest.default) for contest in contests.values() if contest.default]
    both = ("roc_auc", "average_precision")
    roc, precision = ([default.figures()[figure] for _, default in complete] for figure in both)
    best_roc, best_precision = ([contest.best(f)[1].figures()[f] for contest, _ in complete] for f in both)
    compared = (roc, best_roc), (precision, best_precision), (roc, precision), (best_roc, best_precision)
    return [kendall(*pair) for pair in compared]


def _section(contests: Mapping[str, Contest]) -> dict[str, Any]:
    measured = next(iter(contests.values())).grid[0][1].figures()
    figures = [figure for figure in FIGURES if figure in measured]
    return {
        "contests": contests,
        "figures": figures,
        "agreement": _agreement(contests),
        "charts": [*_parameter_charts(contests, figures), *_curve_charts(contests)],
    }


@cache
def _template() -> jinja2.Template:
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return environment.from_string(source, {"plotly": get_plotlyjs(), "describe": describe, "titles": FIGURES})


def render_report(results: Results, tuning: Tuning | None, running: bool) -> str:
    return _template().render(
        sections={name: _section(contests) for name, contests in results.contests().items()},
        finished=len(results.runs()),
        planned=sum(experiment.is_requested for experiment in results.experiments),
        failures=results.failed(),
        tuning=tuning,
        running=running,
    )
