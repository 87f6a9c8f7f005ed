"""Drives a detector as the service does, and checks each answer against the contract."""

import io
from collections.abc import Iterable
from dataclasses import astuple

import numpy as np
from numpy.typing import ArrayLike

from glitchwatch_detectors.contract import ALARM, LARGEST, Detector, Finding, Frame, Judgement, State


class ConformanceError(AssertionError):
    """A detector breaks the contract."""


def require(holds: object, rule: str) -> None:
    if not holds:
        raise ConformanceError(rule)


def frame_of(changes: ArrayLike, entities: int = 1) -> Frame:
    """A frame with one event a tick, in which the entities take turns."""
    table = np.array(changes, np.float64)
    rows = np.arange(len(table))
    levels = np.empty_like(table)
    for entity in range(entities):
        levels[entity::entities] = np.clip(table[entity::entities].cumsum(axis=0), -LARGEST, LARGEST)
    names = [f"v{column}" for column in range(table.shape[1])]
    return Frame(names, table, levels, np.zeros(table.shape, bool), rows.astype(float), 0 * rows, rows % entities)


def part_of(frame: Frame, start: int, stop: int, width: int | None = None) -> Frame:
    tables = (table[start:stop, :width].copy() for table in (frame.changes, frame.levels, frame.unknown))
    columns = (column[start:stop].copy() for column in (frame.ticks, frame.causes, frame.entities))
    return Frame(frame.variables[:width], *tables, *columns)  # type: ignore[arg-type]


def same(first: Judgement, second: Judgement) -> bool:
    def reasons(judgement: Judgement) -> str:
        return repr(sorted((row, [astuple(each) for each in found]) for row, found in judgement.findings.items()))

    return np.array_equal(first.scores, second.scores, equal_nan=True) and reasons(first) == reasons(second)


def joined(parts: Iterable[Judgement]) -> Judgement:
    scores: list[float] = []
    findings: dict[int, list[Finding]] = {}
    for part in parts:
        findings.update((len(scores) + row, list(found)) for row, found in part.findings.items())
        scores.extend(part.scores)
    return Judgement(np.array(scores), findings)


class Session:
    """One detector's state and memory. Entities are numbered from 0 and keep their number."""

    def __init__(self, detector: Detector, state: State | None = None, width: int = 1):
        self.detector = detector
        self.state = detector.new_state(width) if state is None else state
        self.memory = np.zeros((0, width, detector.memory_slots))

    @property
    def stored_bytes(self) -> int:
        return sum(array.nbytes for array in self.state.values())

    def observe(self, frame: Frame) -> Judgement:
        entities, width, _ = self.memory.shape
        if len(frame.variables) > width:
            self.state = self.detector.widen(self.state, len(frame.variables))
        more_entities = max(0, frame.entities.max(initial=-1) + 1 - entities)
        self.memory = np.pad(self.memory, [(0, more_entities), (0, len(frame.variables) - width), (0, 0)])
        judgement = self.detector.observe(self.state, frame, self.memory)
        _check_answer(frame, judgement)
        return judgement

    def observe_in_batches(self, frame: Frame, size: int) -> Judgement:
        return joined(self.observe(part_of(frame, at, at + size)) for at in range(0, len(frame.ticks), size))

    def save_and_load(self) -> None:
        """Send the state through bytes, as a store does between batches."""
        for name, array in self.state.items():
            require(isinstance(array, np.ndarray) and not array.dtype.hasobject, f"state {name!r} must hold numbers")
            require(array.flags.c_contiguous, f"state {name!r} must be C-contiguous")
            require(not array.dtype.isalignedstruct, f"state {name!r} must be packed (align=False)")
        saved = io.BytesIO()
        np.savez(saved, allow_pickle=False, **self.state)
        saved.seek(0)
        self.state = dict(np.load(saved))


def _check_answer(frame: Frame, judgement: Judgement) -> None:
    scores = judgement.scores
    require(scores.shape == frame.ticks.shape, "there must be one score a row")
    require(not ((scores < 0) | (scores > 1)).any(), "a score must be from 0 to 1, or NaN while learning")
    for row in np.flatnonzero(scores >= ALARM).tolist():
        require(judgement.findings.get(row), "a score of ALARM or more needs a finding")
        for finding in judgement.findings[row]:
            require({finding.variable, *finding.related} <= {*frame.variables}, "a finding must name known variables")
            require(finding.kind and finding.message, "a finding needs a kind and a message")
            require(np.isfinite([finding.observed, *(finding.expected or ())]).all(), "findings must be finite")
