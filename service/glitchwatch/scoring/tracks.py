"""Scores the events of one type: differences them, cuts them into frames, and keeps the models."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from glitchwatch.scoring import codec, entities
from glitchwatch.scoring.differencing import (
    CAUSE,
    END_FIELD,
    ENTITY,
    EVENT_FACTS,
    EXACT_BELOW,
    FIRST_FIELD,
    INDEX,
    IS_CHANGE,
    REFERENCE_SLOTS,
    WIDTH,
    difference,
)
from glitchwatch.scoring.differencing import MODE as FIELD_MODE
from glitchwatch.scoring.errors import InvalidEvent
from glitchwatch.scoring.events import Finding, NotFinite
from glitchwatch.scoring.intake import Track
from glitchwatch.scoring.panel import MAX_FINDINGS, Panel
from glitchwatch.scoring.parts import Parts
from glitchwatch_detectors.contract import LARGEST, Floats, Frame, Integers, State

MODEL_PREFIX = "model:"
INTEGER_RANGE = range(-(2**63), 2**64)


@dataclass
class Scored:
    """Results by each event's index in its batch."""

    scores: Floats
    findings: dict[int, list[Finding]]
    judged: int = 0
    """Events that changed something and were past the warm-up."""


def pack_model(states: list[State], width: int) -> bytes:
    return codec.pack_states([{"width": np.array([width])}, *states])


def unpack_model(model: bytes) -> tuple[list[State], int]:
    head, *states = codec.unpack_states(model)
    return states, int(head["width"][0])


def _integers(numbers: list[int], columns: int) -> Integers:
    return np.fromiter(numbers, np.int64, len(numbers)).reshape(-1, columns)


def _out_of_range(track: Track, events: Integers) -> InvalidEvent:
    at = next(at for at, number in enumerate(track.numbers) if type(number) is int and number not in INTEGER_RANGE)
    ends = np.cumsum(events[:, END_FIELD] - events[:, FIRST_FIELD])
    event = events[np.searchsorted(ends, at, side="right")]
    field = "changes" if track.fields[2 * event[FIRST_FIELD] + FIELD_MODE] & IS_CHANGE else "values"
    return InvalidEvent(int(event[INDEX]), field, "an integer must lie in [-2^63, 2^64); send a larger one as a float")


def _split_numbers(track: Track, events: Integers) -> tuple[Floats, Floats]:
    """Each number as the nearest float, and what is left of an integer that is too large for one."""
    try:
        highs = np.fromiter(track.numbers, np.float64, len(track.numbers))
    except OverflowError:
        raise _out_of_range(track, events) from None
    lows = np.zeros(len(highs))
    for at in (np.abs(highs) >= EXACT_BELOW).nonzero()[0].tolist():
        if type(number := track.numbers[at]) is int:
            if number not in INTEGER_RANGE:
                raise _out_of_range(track, events)
            lows[at] = number - int(float(number))
    return highs, lows


def _not_finite(variable: str, number: float) -> Finding:
    word: NotFinite = "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    return Finding(variable, "not_finite", "input", word, None, f"{variable} became {word}")


class _Rows:
    """A track as arrays, with the scores that it earns."""

    def __init__(self, track: Track, panel: Panel, trusted: bool) -> None:
        self.track, self.panel, self.trusted = track, panel, trusted
        self.events = _integers(track.events, EVENT_FACTS)
        self.ticks = np.fromiter(track.ticks, np.float64, len(track.ticks)).clip(-LARGEST, LARGEST)
        self.memory = entities.load_memory(track.entities, len(track.variables), REFERENCE_SLOTS + panel.memory_slots)
        self.changes, self.levels, self.unknown, self.moved, self.not_finite = difference(
            self.events, _integers(track.fields, 2), *_split_numbers(track, self.events), self.memory
        )
        self.scores = np.zeros(len(self.ticks))
        self.findings: dict[int, list[Finding]] = {}

    def judge(self, rows: Integers, model: bytes | None, memory: Floats, memory_rows: Integers) -> bytes | None:
        """Show these rows to one model, and return what becomes of it."""
        states, model_width = unpack_model(model) if model else ([], 0)
        # A detector must not see a variable before its first event, or batching would change verdicts.
        widths = self.events[rows, WIDTH]
        cuts = [] if widths[0] == widths[-1] else (np.diff(widths).nonzero()[0] + 1).tolist()
        for start, end in pairwise([0, *cuts, len(rows)]):
            if not (width := int(widths[start])):
                continue
            if width > model_width:
                states = self.panel.widen(states, width) if model_width else self.panel.new_states(width)
                model_width = width
            some = rows[start:end]
            frame = self._frame(some, width, memory_rows[start:end])
            scores, findings = self.panel.judge(self.track.type, states, frame, memory[:, :width, REFERENCE_SLOTS:])
            self.scores[some] = scores
            self.findings |= {int(some[row]): found for row, found in findings.items()}
        return pack_model(states, model_width) if model_width else None

    def _frame(self, rows: Integers, width: int, memory_rows: Integers) -> Frame:
        consecutive = rows[-1] - rows[0] == len(rows) - 1
        picked: Any = slice(rows[0], rows[-1] + 1) if consecutive else rows  # a slice copies nothing
        tables: list[Any] = [table[picked, :width] for table in (self.changes, self.levels, self.unknown)]
        tables += [self.ticks[picked], self.events[picked, CAUSE], memory_rows]
        changes, levels, unknown, ticks, causes, owners = map(np.ascontiguousarray, tables)
        return Frame(self.track.variables[:width], changes, levels, unknown, ticks, causes, owners, self.trusted)

    def judge_each_entity(self, start: bytes | None) -> None:
        owners = self.events[:, ENTITY]
        groups = np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners))[:-1])
        for entity, rows in zip(self.track.entities, groups, strict=True):
            own_memory = self.memory[entity.row : entity.row + 1]
            model = self.judge(rows, entity.model or start, own_memory, np.zeros_like(rows))
            entity.model = model if model and entity.alive else b""


def score_track(track: Track, panel: Panel, parts: Parts, scored: Scored, trusted: bool) -> None:
    rows = _Rows(track, panel, trusted)
    model = parts.get(MODEL_PREFIX + track.type)
    if panel.profile.scope == "entity":
        rows.judge_each_entity(model)
    else:
        model = rows.judge(np.arange(len(rows.events)), model, rows.memory, rows.events[:, ENTITY])
        parts.put(MODEL_PREFIX + track.type, model)
    entities.save(track.entities, rows.memory, parts)

    scored.judged += int(np.count_nonzero(rows.moved & ~np.isnan(rows.scores)))
    for row, column, number in reversed(rows.not_finite.tolist()):
        rows.scores[int(row)] = 1.0
        rows.findings.setdefault(int(row), []).insert(0, _not_finite(track.variables[int(column)], number))
    indices = rows.events[:, INDEX]
    scored.scores[indices] = rows.scores
    scored.findings |= {int(indices[row]): found[:MAX_FINDINGS] for row, found in rows.findings.items()}
