"""Checks the limits that a studio declares. Nothing is learned, so they hold from the first event."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from glitchwatch_detectors.compiled import kernel
from glitchwatch_detectors.contract import Detector, Finding, Flags, Floats, Frame, Integers, Judgement, State

KIND = "broken_rule"

# Slots of an entity's memory.
HEARD, HEARD_AT, REPORTED = range(3)


@dataclass(frozen=True)
class Rule:
    variable: str
    min: float | None = None
    max: float | None = None
    max_step: float | None = None
    monotonic: Literal["rising", "falling"] | None = None
    at_most: str | None = None
    max_silence: float | None = None


@kernel
def overlong_silences(heard: Flags, ticks: Floats, entities: Integers, memory: Floats, longest: float) -> Floats:
    """For each row, the length of a silence that it is the first to show as too long; else 0."""
    silences = np.zeros(len(ticks))
    for row in range(len(ticks)):
        own = memory[entities[row]]
        silence = ticks[row] - own[HEARD_AT]
        if own[HEARD] and silence > longest and not own[REPORTED]:
            silences[row], own[REPORTED] = silence, 1.0
        if heard[row] or (own[HEARD] and silence < 0):
            own[HEARD], own[HEARD_AT], own[REPORTED] = 1.0, ticks[row], 0.0
    return silences


def _breaches(rule: Rule, frame: Frame, memory: Floats) -> Iterator[tuple[int, str]]:
    """Each row that breaks the rule, and how."""
    column = frame.variables.index(rule.variable)
    changes, levels = frame.changes[:, column], frame.levels[:, column]
    heard = (changes != 0) | frame.unknown[:, column]
    if rule.min is not None:
        for row in np.flatnonzero(heard & (levels < rule.min)).tolist():
            yield row, f"is {levels[row]:.12g}, below its declared minimum of {rule.min:.12g}"
    if rule.max is not None:
        for row in np.flatnonzero(heard & (levels > rule.max)).tolist():
            yield row, f"is {levels[row]:.12g}, above its declared maximum of {rule.max:.12g}"
    if rule.max_step is not None:
        # A step of exactly the limit may come out a rounding error larger.
        slack = 4 * np.spacing(np.fmax(np.abs(levels), rule.max_step))
        for row in np.flatnonzero(np.abs(changes) > rule.max_step + np.minimum(slack, 1e-6 * rule.max_step)).tolist():
            yield row, f"changed by {changes[row]:+.12g}, more than its declared largest step of {rule.max_step:.12g}"
    if rule.monotonic:
        sign, moved, allowed = (1, "fell", "rise") if rule.monotonic == "rising" else (-1, "rose", "fall")
        for row in np.flatnonzero(sign * changes < 0).tolist():
            yield row, f"{moved} by {abs(changes[row]):.12g}, though it is declared only to {allowed}"
    if rule.at_most is not None and rule.at_most in frame.variables:
        other = frame.variables.index(rule.at_most)
        ceilings = frame.levels[:, other]
        either = heard | (frame.changes[:, other] != 0) | frame.unknown[:, other]
        for row in np.flatnonzero(either & (levels > ceilings)).tolist():
            yield row, f"is {levels[row]:.12g}, though it is declared at most {rule.at_most} ({ceilings[row]:.12g})"
    if rule.max_silence is not None:
        own = np.ascontiguousarray(memory[:, column])
        silences = overlong_silences(heard, frame.ticks, frame.entities, own, float(rule.max_silence))
        memory[:, column] = own
        for row in np.flatnonzero((silences > 0) & ~frame.unknown[:, column]).tolist():
            yield row, f"did not change for {silences[row]:.12g} ticks, over its declared {rule.max_silence:.12g}"


class Rules(Detector):
    name = "rules"

    def __init__(self, rules: Sequence[Rule]) -> None:
        super().__init__()
        # Rules for one variable share its memory, where the shortest silence decides.
        self.rules = sorted(rules, key=lambda rule: np.inf if rule.max_silence is None else rule.max_silence)

    @property
    def memory_slots(self) -> int:
        return 3 * any(rule.max_silence is not None for rule in self.rules)

    def cost(self, width: int) -> float:
        return float(len(self.rules))

    def new_state(self, width: int) -> State:
        return {}

    def widen(self, state: State, width: int) -> State:
        return state

    def observe(self, state: State, frame: Frame, memory: Floats) -> Judgement:
        scores = np.zeros(len(frame.ticks))
        findings: dict[int, list[Finding]] = defaultdict(list)
        timed: set[str] = set()
        for rule in self.rules:
            if rule.variable not in frame.variables:
                continue
            if rule.variable in timed:
                rule = replace(rule, max_silence=None)
            timed.add(rule.variable)
            changes = frame.changes[:, frame.variables.index(rule.variable)]
            for row, breach in _breaches(rule, frame, memory):
                scores[row] = 1.0
                findings[row].append(Finding(rule.variable, KIND, changes[row], None, f"{rule.variable} {breach}"))
        return Judgement(scores, findings)
