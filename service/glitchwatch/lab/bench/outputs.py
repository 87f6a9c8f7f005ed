"""The files that a benchmark writes."""

from collections.abc import Iterable
from pathlib import Path

from glitchwatch.lab.bench.report import render_report
from glitchwatch.lab.bench.results import Results
from glitchwatch.lab.bench.tuning import tune
from glitchwatch.lab.files import InputError, bare_name, write_text


class Outputs:
    def __init__(self, table: Path, report: Path | None = None) -> None:
        self.table = table
        self.report = report or table.with_name(f"{bare_name(table)}.html")
        self.profile = table.with_name(f"{bare_name(table)}.profile.json")
        self.journal = table.with_name(f"{bare_name(table)}.journal")

    def check_apart_from(self, inputs: Iterable[Path]) -> None:
        taken = {path.resolve() for path in inputs}
        for path in (self.table, self.report, self.profile, self.journal):
            if path.resolve() in taken:
                raise InputError(path, "this run would overwrite it with something else; choose another --out")
            taken.add(path.resolve())

    def save(self, results: Results, running: bool) -> None:
        """The profile waits for the end, since a half-finished grid would choose differently."""
        tuning = None if results.pending() else tune(results)
        write_text(self.table, results.as_csv())
        write_text(self.report, render_report(results, tuning, running))
        if tuning:
            write_text(self.profile, tuning.profile_json())
