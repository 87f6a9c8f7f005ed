"""What a benchmark has found so far, and the journal from which an interrupted run resumes."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from glitchwatch.lab.bench.experiments import Experiment, Result
from glitchwatch.lab.files import writing
from glitchwatch.spreadsheets import inert

LEADING_COLUMNS = ("experiment_id", "execution_time_microseconds", "data", "candidate", "roc_auc", "average_precision")
TRACE_COLUMNS = ("precision", "recall", "f1", "false_alarms")

Run = tuple[Experiment, Result]


@dataclass
class Contest:
    """One candidate's finished experiments on one data set."""

    grid: list[Run] = field(default_factory=list)
    default: Result | None = None

    def best(self, figure: str) -> Run:
        return max(self.grid, key=lambda run: run[1].figures()[figure])

    @property
    def deciding_figure(self) -> str:
        return "f1" if self.grid[0][1].tally else "roc_auc"


class Results:
    def __init__(self, experiments: Sequence[Experiment], journal: Path, fresh: bool = False) -> None:
        self.experiments = experiments
        self.finished: dict[str, Result] = {}
        self.failures: dict[Experiment, str] = {}
        self._journal = journal
        with writing(journal), journal.open("w+b" if fresh else "a+b") as file:
            file.seek(0)
            for line in file:
                with suppress(msgspec.DecodeError):  # a run that was killed may have left half a line
                    name, result = msgspec.json.decode(line, type=tuple[str, Result])
                    self.finished[name] = result

    def pending(self) -> list[Experiment]:
        return [each for each in self.experiments if each.id not in self.finished and each not in self.failures]

    def record(self, experiment: Experiment, result: Result | str) -> None:
        if isinstance(result, str):
            self.failures[experiment] = result
            return
        self.finished[experiment.id] = result
        with writing(self._journal), self._journal.open("ab") as file:
            file.write(b"\n" + msgspec.json.encode((experiment.id, result)))

    def runs(self) -> list[Run]:
        """The experiments that were asked for and have finished, in the plan's order."""
        return [(e, self.finished[e.id]) for e in self.experiments if e.is_requested and e.id in self.finished]

    def failed(self) -> list[tuple[Experiment, str]]:
        return [(e, self.failures[e]) for e in self.experiments if e.is_requested and e in self.failures]

    def contests(self) -> dict[str, dict[str, Contest]]:
        """By data set, and then by candidate."""
        contests: dict[str, dict[str, Contest]] = defaultdict(lambda: defaultdict(Contest))
        for experiment, result in self.runs():
            contests[experiment.data.name][experiment.candidate.name].grid.append((experiment, result))
        for each in self.experiments:
            if each.is_default and (contest := contests.get(each.data.name, {}).get(each.candidate.name)):
                contest.default = self.finished.get(each.id)
        return contests

    def as_csv(self) -> str:
        runs = self.runs()
        of_traces = TRACE_COLUMNS if any(result.tally for _, result in runs) else ()
        parameters = list(dict.fromkeys(name for each in self.experiments for name in each.settings))
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(map(inert, (*LEADING_COLUMNS, *parameters, *of_traces)))
        for each, result in runs:
            figures = {name: round(value, 6) for name, value in result.figures().items()}
            row = [each.id, result.microseconds, each.data.name, each.candidate.name]
            row += [figures["roc_auc"], figures["average_precision"]]
            writer.writerow(map(inert, (*row, *map(each.settings.get, parameters), *map(figures.get, of_traces))))
        return text.getvalue()
