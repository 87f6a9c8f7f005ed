"""What a benchmark compares: registered detectors, and classes with BAD's `fit` and `score` in a user's file."""

import hashlib
import inspect
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
import numpy as np

from glitchwatch.lab.bench.grid import Settings
from glitchwatch.lab.files import InputError, LabError, open_text
from glitchwatch.scoring.limits import DEFAULT_LIMITS
from glitchwatch.scoring.panel import Panel
from glitchwatch.scoring.parts import Parts
from glitchwatch.scoring.profiles import Profile
from glitchwatch.scoring.scorer import Scorer
from glitchwatch.scoring.totals import Totals
from glitchwatch_detectors.contract import Detector, Floats, Frame, ParameterError
from glitchwatch_detectors.registry import detector_class
from glitchwatch_detectors.windows import Model, Window, WindowDetector

PROFILE_SETTINGS = ("window", "scope")
"""Parameters of a trace's profile, and not of its detector."""


def _split(settings: Settings) -> tuple[dict[str, Any], Settings]:
    """The settings of the profile, and those of the detector."""
    of_profile = {name: value for name, value in settings.items() if name in PROFILE_SETTINGS}
    return of_profile, {name: value for name, value in settings.items() if name not in PROFILE_SETTINGS}


@dataclass(frozen=True)
class Registered:
    """A built-in detector or a plug-in."""

    name: str

    @property
    def detector(self) -> type[Detector]:
        return detector_class(self.name)

    def fingerprint(self) -> str:
        """Changes when earlier results no longer hold."""
        source = inspect.getsourcefile(self.detector)
        code = hashlib.sha256(Path(source).read_bytes()).hexdigest() if source else ""
        return f"{version('glitchwatch')} {self.detector.version} {code}"

    def takes(self, parameter: str) -> bool:
        return any(parameter == own.name for own in self.detector.parameters)

    def profile(self, settings: Settings) -> Profile:
        of_profile, parameters = _split(settings)
        return msgspec.convert({"detectors": [{"name": self.name, "parameters": parameters}], **of_profile}, Profile)

    def scorer(self, settings: Settings) -> Scorer:
        return Scorer.in_memory(self.profile(settings))

    def score_table(self, features: Floats, grid: Sequence[Settings]) -> Iterator[Floats]:
        detector = self.detector
        if issubclass(detector, WindowDetector):
            return detector.score_grid(features, grid)
        return (_score_as_stream(detector(settings), features) for settings in grid)


def _score_as_stream(detector: Detector, features: Floats) -> Floats:
    """A table for a detector that only works online: its rows are the changes of one entity, in a shuffled order.

    A second pass in reverse order scores the first half, so that half of the table is learned before any row counts.
    """
    count, width = features.shape
    names, order = [f"column {n + 1}" for n in range(width)], np.random.default_rng(0).permutation(count)
    scores, zeros = np.zeros(count), np.zeros(count, np.int64)
    no_levels, unknown = np.full(features.shape, np.nan), np.zeros(features.shape, bool)
    for rows in (order, order[::-1]):
        frame = Frame(names, features[rows], no_levels, unknown, np.arange(count, dtype=float), zeros, zeros)
        judgement = detector.observe(detector.new_state(width), frame, np.zeros((1, width, detector.memory_slots)))
        scores[rows[count // 2 :]] = np.nan_to_num(judgement.scores[count // 2 :])
    return scores


@cache
def _load_class(file: str, source: str) -> Any:
    module = ModuleType(name := f"candidate_{len(sys.modules)}")
    module.__file__, sys.modules[name] = file, module
    sys.path.append(str(Path(file).parent))
    try:
        exec(compile(source, file, "exec"), vars(module))
    except Exception as error:
        raise InputError(file, f"importing it failed: {type(error).__name__}: {error}") from None
    own = [found for found in vars(module).values() if inspect.isclass(found) and found.__module__ == name]
    fitting = [found for found in own if hasattr(found, "fit") and hasattr(found, "score")]
    leaves = [found for found in fitting if not any(found in other.__mro__[1:] for other in fitting)]
    if len(leaves) != 1:
        raise InputError(file, f"it must define one class with fit(matrix) and score(row), and has {len(leaves)}")
    return leaves[0]


@dataclass(frozen=True)
class Script:
    """A user's class. Its source travels with it, so a cluster's workers need no copy of the file."""

    name: str
    file: str
    source: str

    def fingerprint(self) -> str:
        return self.source

    def takes(self, parameter: str) -> bool:
        arguments = inspect.signature(_load_class(self.file, self.source)).parameters
        return parameter in arguments or any(each.kind is each.VAR_KEYWORD for each in arguments.values())

    def fitted(self, settings: Settings, rows: Floats) -> Any:
        candidate = _load_class(self.file, self.source)(**settings)
        candidate.fit(rows.copy())
        return candidate

    def scorer(self, settings: Settings) -> Scorer:
        of_profile, parameters = _split(settings)
        profile = msgspec.convert({"detectors": [], **of_profile}, Profile)
        panel = Panel(profile, [_OnWindow(self, parameters, profile)])
        return Scorer(panel, DEFAULT_LIMITS, Parts(), Totals())

    def score_table(self, features: Floats, grid: Sequence[Settings]) -> Iterator[Floats]:
        return (_scores(self.fitted(settings, features), features) for settings in grid)


def _scores(candidate: Any, rows: Floats) -> Floats:
    return np.array([candidate.score(row) for row in rows.copy()], np.float64).reshape(len(rows))


class _OnWindow(WindowDetector):
    """A user's class as an online detector, refitted on a sliding window of whole change vectors."""

    name = "script"

    def __init__(self, script: Script, settings: Settings, profile: Profile) -> None:
        super().__init__({"charts": "vector"}, profile.window, profile.scope)
        self._fitted = lru_cache(maxsize=1)(lambda window: script.fitted(settings, window.rows))

    def score(self, window: Window, model: Model, points: Floats) -> Floats:
        return _scores(self._fitted(window), points)


Candidate = Registered | Script


def find_candidate(name: str) -> Candidate:
    """A detector's name, or the path of a Python file."""
    if not name.lower().endswith(".py"):
        try:
            detector_class(name)
        except ParameterError as error:
            raise LabError(f"{error}, or name a .py file") from None
        return Registered(name)
    with open_text(Path(name)) as file:
        script = Script(name, str(Path(name).resolve()), file.lines.read())
    _load_class(script.file, script.source)
    return script
