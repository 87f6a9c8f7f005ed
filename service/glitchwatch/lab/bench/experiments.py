"""Plans the experiments of a benchmark: each candidate on each data set under each combination of its parameters."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec

from glitchwatch.lab.bench.candidates import PROFILE_SETTINGS, Candidate, Registered
from glitchwatch.lab.bench.data import Dataset, Session, digest
from glitchwatch.lab.bench.grid import MAX_EXPERIMENTS, Grid, Settings, combinations
from glitchwatch.lab.files import LabError
from glitchwatch.lab.metrics import Ranking, Tally


@dataclass(frozen=True, eq=False)
class Experiment:
    id: str
    """The same for the same data, code and settings, which is what lets a run resume."""
    data: Dataset
    candidate: Candidate
    settings: Settings
    is_default: bool
    """Whether the parameters that the grid varies are left at their defaults."""
    is_requested: bool
    """False for one that is only there to compare the grid with the defaults."""


class Result(msgspec.Struct):
    microseconds: int
    ranking: Ranking
    tally: Tally | None = None
    """Only traces have one, since only online detectors decide."""

    def figures(self) -> dict[str, float]:
        ranking = {"roc_auc": self.ranking.roc_auc, "average_precision": self.ranking.average_precision}
        return ranking | (self.tally.figures() if self.tally else {})


def _own_grid(grid: Grid, data: Dataset, candidate: Candidate) -> dict[str, str]:
    """The names in the file that apply, by parameter. `lof.k` is for lof alone, and overrides `k` there."""
    of_profile = PROFILE_SETTINGS if isinstance(data, Session) else ()
    own = {}
    for key in sorted(grid, key=lambda key: "." in key):
        owner, _, name = key.rpartition(".")
        if owner in ("", candidate.name) and (name in of_profile or candidate.takes(name)):
            own[name] = key
    return own


def _experiments(data: Dataset, data_digest: str, candidate: Candidate, grid: Grid) -> Iterator[Experiment]:
    fingerprint = candidate.fingerprint()
    fixed = {name: values[0] for name, values in grid.items() if len(values) == 1}
    requested = list(combinations(grid))
    for n, settings in enumerate(requested if len(requested) == 1 else [*requested, fixed]):
        identity = msgspec.json.encode([data.name, data_digest, candidate.name, fingerprint, settings], order="sorted")
        name = hashlib.sha256(identity).hexdigest()[:16]
        yield Experiment(name, data, candidate, settings, settings == fixed, n < len(requested))


def _unknown_parameter(name: str, candidates: Sequence[Candidate]) -> LabError:
    known = (
        f"{each.name} has {', '.join(parameter.name for parameter in each.detector.parameters) or 'none'}"
        for each in candidates
        if isinstance(each, Registered)
    )
    choices = "; ".join([*known, f"traces also have {' and '.join(PROFILE_SETTINGS)}"])
    return LabError(f"no candidate takes the parameter {name!r}: {choices}")


def plan(datasets: Sequence[Dataset], candidates: Sequence[Candidate], grid: Grid) -> list[Experiment]:
    pairs = [(data, candidate, _own_grid(grid, data, candidate)) for data in datasets for candidate in candidates]
    used = {name for *_, own in pairs for pair in own.items() for name in pair}
    if unknown := [key for key in grid if key not in used]:
        raise _unknown_parameter(unknown[0], candidates)
    count = sum(math.prod(len(grid[key]) for key in own.values()) for *_, own in pairs)
    if count > MAX_EXPERIMENTS:
        raise LabError(f"{count:,} experiments are over the limit of {MAX_EXPERIMENTS:,}; take larger steps")
    digests = {data.name: digest(data) for data in datasets}
    return [
        experiment
        for data, candidate, own in pairs
        for experiment in _experiments(data, digests[data.name], candidate, {n: grid[key] for n, key in own.items()})
    ]


def describe(settings: Settings) -> str:
    return " ".join(f"{name}={value}" for name, value in settings.items()) or "defaults"
