"""The detectors of a profile, judging together."""

import hashlib
import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import ParamSpec, TypeVar

import msgspec
import numpy as np

from glitchwatch.scoring.errors import DetectorFailed, Invalid
from glitchwatch.scoring.events import Finding
from glitchwatch.scoring.profiles import Ensemble, Profile
from glitchwatch_detectors import contract
from glitchwatch_detectors.contract import ALARM, Detector, Floats, Frame, Judgement, ParameterError, State
from glitchwatch_detectors.registry import detector_class
from glitchwatch_detectors.rules import Rule, Rules

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MAX_FINDINGS = 5  # more than a tester reads


def join_scores(scores: Sequence[Floats], ensemble: Ensemble) -> Floats:
    """One score an event; NaN while too few of the detectors have finished learning to decide."""
    if len(scores) == 1:
        return scores[0]
    if ensemble == "mean":
        mean: Floats = sum(scores[1:], scores[0]) / len(scores)
        return mean
    highest_first = -np.sort(-np.array(scores), axis=0)  # NaN stays last
    deciding: Floats = highest_first[{"union": 0, "vote": len(scores) // 2, "intersection": -1}[ensemble]]
    return deciding


def _plain(number: float) -> int | float:
    """As a game would write it: 20 and not 20.0, 0.3 and not 0.30000000000000004."""
    if not math.isfinite(number):
        raise ValueError("a finding's numbers must be finite")
    return int(number) if abs(number) < 2**53 and number == int(number) else float(f"{number:.12g}")


def _signed(detector: Detector, finding: contract.Finding) -> Finding:
    expected = None if finding.expected is None else (_plain(finding.expected[0]), _plain(finding.expected[1]))
    words = (str(finding.variable), str(finding.kind), detector.name)
    return Finding(*words, _plain(finding.observed), expected, str(finding.message), tuple(map(str, finding.related)))


def _observe(detector: Detector, state: State, frame: Frame, memory: Floats) -> tuple[Floats, dict[int, list[Finding]]]:
    """Run a detector, and hold it to its contract."""
    own_memory = np.ascontiguousarray(memory)
    judgement: Judgement = detector.observe(state, frame, own_memory)
    memory[...] = own_memory
    scores = np.asarray(judgement.scores, dtype=np.float64)
    if scores.shape != frame.ticks.shape or np.count_nonzero(np.abs(scores - 0.5) > 0.5):
        raise ValueError("it must give one score in [0, 1], or NaN, for each event")
    findings = {}
    for row in (scores >= ALARM).nonzero()[0].tolist():
        if not judgement.findings.get(row):
            raise ValueError(f"it gave no finding for a score of {ALARM} or more")
        findings[row] = [_signed(detector, finding) for finding in judgement.findings[row][:MAX_FINDINGS]]
    return scores, findings


def _guarded(
    name: str, action: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    try:
        return action(*args, **kwargs)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise DetectorFailed(f"detector {name} failed, so the batch was not stored: {cause}", detector=name) from error


def _detectors(profile: Profile) -> list[Detector]:
    detectors = []
    for index, choice in enumerate(profile.choices):
        try:
            detectors.append(detector_class(choice.name)(choice.parameters, profile.window, profile.scope))
        except ParameterError as error:
            raise Invalid(f"detectors[{index}]: {error}", field=f"detectors[{index}]") from None
    return detectors


class Panel:
    """Holds nothing that is learned, so sessions with equal profiles share one."""

    def __init__(self, profile: Profile, unregistered: Sequence[Detector] = ()) -> None:
        self.profile = profile
        self.detectors = [*_detectors(profile), *unregistered]
        self.ignored = frozenset(profile.ignore)
        self._rules = lru_cache(maxsize=256)(self._rules_for)
        slots = [detector.memory_slots for detector in (*self.detectors, self._rules(None))]
        self._slots = [slice(*bounds) for bounds in pairwise([0, *accumulate(slots)])]
        self.memory_slots = sum(slots)
        versions = [detector.version for detector in self.detectors]
        self.fingerprint = hashlib.sha256(msgspec.json.encode([profile, versions])).hexdigest()[:16]
        """Differs wherever stored models would not fit this panel."""

    def _rules_for(self, entity_type: str | None) -> Rules:
        """The rules for one type, or all rules for None."""
        rules = []
        for rule in self.profile.rules:
            limits = msgspec.structs.asdict(rule)
            if limits.pop("type") in (None, entity_type) or entity_type is None:
                rules.append(Rule(**limits))
        return Rules(rules)

    def cost(self, width: int) -> float:
        return sum(detector.cost(width) for detector in (*self.detectors, self._rules(None)))

    def new_states(self, width: int) -> list[State]:
        return [_guarded(detector.name, detector.new_state, width) for detector in self.detectors]

    def widen(self, states: list[State], width: int) -> list[State]:
        pairs = zip(self.detectors, states, strict=True)
        return [_guarded(detector.name, detector.widen, state, width) for detector, state in pairs]

    def freeze(self, states: list[State]) -> list[State]:
        pairs = zip(self.detectors, states, strict=True)
        return [_guarded(detector.name, detector.freeze, state) for detector, state in pairs]

    def judge(
        self, entity_type: str, states: list[State], frame: Frame, memory: Floats
    ) -> tuple[Floats, dict[int, list[Finding]]]:
        """Score and learn a frame. Returns its scores, and the findings of its anomalous rows."""
        opinions = [
            _guarded(detector.name, _observe, detector, state, frame, memory[:, :, slots])
            for detector, state, slots in zip(self.detectors, states, self._slots, strict=False)
        ]
        scores = join_scores([own for own, _ in opinions] or [np.zeros(len(frame.ticks))], self.profile.ensemble)
        findings = {}
        for row in (scores >= ALARM).nonzero()[0].tolist():
            surest_first = sorted((-own[row], order) for order, (own, found) in enumerate(opinions) if row in found)
            findings[row] = [finding for _, order in surest_first for finding in opinions[order][1][row]]
        if self.profile.rules:
            _, breaches = _observe(self._rules(entity_type), {}, frame, memory[:, :, self._slots[-1]])
            for row, broken in breaches.items():
                scores[row], findings[row] = 1.0, broken + findings.get(row, [])
        return scores, findings


@lru_cache(maxsize=256)
def panel_for(profile_json: bytes) -> Panel:
    return Panel(msgspec.json.decode(profile_json, type=Profile))
