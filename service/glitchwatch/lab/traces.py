"""Trace files: one session's events as CSV or JSON Lines, plain or gzipped, with labels where faults are known.

A label is text such as `flip:gold` on a faulty event, and "" on an honest one.
"""

import csv
import io
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, astuple

from glitchwatch.lab.files import InputError, TextFile, bare_name, format_suffix, open_text, write_text
from glitchwatch.lab.sheets import Block, Sheet, word_in
from glitchwatch.scoring.events import Event, Number, Tick

log = logging.getLogger(__name__)

CHUNK_EVENTS = 1000
NAME_COLUMNS = ("entity", "type", "cause")
FLAG_COLUMNS = ("resync", "despawn")
KEYWORDS = ("tick", *NAME_COLUMNS, *FLAG_COLUMNS, "label")

NO = frozenset(("", "0", "false", "no"))
YES = frozenset(("1", "true", "yes"))
NORMAL = NO - {""} | {"normal", "inlier", "ok", "none"}
HONEST = NORMAL | {"", "-", "null", "nan", "na", "n/a"}


@dataclass(frozen=True)
class Chunk:
    """Consecutive events of a trace, each with its label and its line in the file."""

    events: list[Event]
    labels: list[str]
    lines: Sequence[int]
    position: int
    """The bytes of the file that have been read, for a progress bar."""


@dataclass(frozen=True)
class Trace:
    name: str
    events: list[Event]
    labels: list[str]


class _LabelledEvent(Event, gc=False):
    label: str | int | bool | None = None


def is_json_lines(path: Path) -> bool:
    return format_suffix(path) in (".jsonl", ".ndjson", ".json")


def read_chunks(path: Path, size: int = CHUNK_EVENTS) -> Iterator[Chunk]:
    """Stream a trace, at most `size` events at a time. Raises InputError at the first line that is wrong."""
    with open_text(path) as file:
        first = file.lines.readline()
        is_json = is_json_lines(path) or first.startswith("{")
        chunks = (_json_chunks if is_json else _csv_chunks)(file, chain([first], file.lines), size)
        if (chunk := next(chunks, None)) is None:
            raise InputError(path, "it holds no events")
        yield chunk
        yield from chunks


def read_trace(path: Path) -> Trace:
    """A whole trace in memory, named after its file."""
    trace = Trace(bare_name(path), [], [])
    for chunk in read_chunks(path):
        trace.events.extend(chunk.events)
        trace.labels.extend(chunk.labels)
    return trace


def _label(text: str) -> str:
    return "" if word_in(text) in HONEST else text.strip()


_decode_event = msgspec.json.Decoder(_LabelledEvent).decode


def _json_event(path: Path, text: str, line: int) -> _LabelledEvent:
    try:
        return _decode_event(text)
    except (msgspec.DecodeError, RecursionError) as error:
        cause = str(error)
    # Python and many loggers write NaN bare, and NaN is a bug worth finding.
    with suppress(ValueError, RecursionError):
        return _decode_event(json.dumps(json.loads(text, parse_constant=str)))
    raise InputError(path, f"{cause}; each line must be one event, as a JSON object", line)


def _json_chunks(file: TextFile, lines: Iterator[str], size: int) -> Iterator[Chunk]:
    filled = ((line, text) for line, text in enumerate(lines, 1) if text.strip())
    while rows := list(islice(filled, size)):
        decoded = [_json_event(file.path, text, line) for line, text in rows]
        events = [Event(*astuple(event)[:-1]) for event in decoded]
        labels = [_label(str(event.label)) if event.label else "" for event in decoded]
        yield Chunk(events, labels, [line for line, _ in rows], file.position())


def _csv_chunks(file: TextFile, lines: Iterator[str], size: int) -> Iterator[Chunk]:
    sheet = Sheet(file.path, lines, KEYWORDS)
    for block in sheet.blocks(size):
        names = (_names(block, column) for column in NAME_COLUMNS)
        flags = (_flags(sheet, block, column) for column in FLAG_COLUMNS)
        events = list(map(Event, _ticks(sheet, block), *names, _readings(sheet, block), repeat(None), *flags))
        labels = [cell and _label(cell) for cell in block.columns.get("label", [""] * len(events))]
        yield Chunk(events, labels, block.lines, file.position())
    if sheet.has_text and "entity" not in sheet.names:
        log.warning("%s: all rows were read as one entity; if a column tells them apart, name it `entity`", file.path)


def _ticks(sheet: Sheet, block: Block) -> Iterable[Tick | None]:
    if "tick" not in block.columns:
        return repeat(None)
    ticks: Sequence[Any] = sheet.numbers(block, "tick")
    try:
        return msgspec.convert(ticks, list[Tick | None])
    except msgspec.ValidationError:
        at = next(i for i, tick in enumerate(ticks) if isinstance(tick, bool | str) or abs(tick or 0) >= 2**63)
        raise InputError(sheet.path, f"tick is {ticks[at]!r}, which is no game time", block.lines[at]) from None


def _names(block: Block, column: str) -> Iterable[str | None]:
    return [cell.strip() or None for cell in block.columns[column]] if column in block.columns else repeat(None)


def _flags(sheet: Sheet, block: Block, column: str) -> Iterable[bool]:
    return sheet.flags(block, column, YES, NO) if column in block.columns else repeat(False)


def _readings(sheet: Sheet, block: Block) -> Iterable[dict[str, Number]]:
    variables = [name for name in sheet.names if name not in KEYWORDS and not sheet.is_text(block, name)]
    if not variables:
        raise InputError(sheet.path, f"no column holds readings; the header has {', '.join(sheet.names)[:200]}")
    columns: list[Sequence[Any]] = [sheet.numbers(block, name) for name in variables]
    rows = map(zip, repeat(variables), zip(*columns, strict=True))
    if any(None in column for column in columns):
        return [{name: value for name, value in row if value is not None} for row in rows]
    return map(dict, rows)


def fits_csv(events: Iterable[Event]) -> bool:
    """CSV holds readings only: no `changes`, `context`, resync of some variables, or variable named as a keyword."""
    variables: set[str] = set()
    for event in events:
        if event.changes is not None or event.context or isinstance(event.resync, list):
            return False
        variables.update(event.values or ())
    return not any(name.lower() in KEYWORDS for name in variables)


def as_json_lines(trace: Trace) -> str:
    rows = zip(trace.events, trace.labels, strict=True)
    labelled = [_LabelledEvent(**asdict(event), label=label or None) for event, label in rows]
    return msgspec.json.Encoder().encode_lines(labelled).decode()


def as_csv(trace: Trace) -> str:
    """The trace with only the columns that it uses. It must be one that `fits_csv`."""
    events = trace.events
    leading = [name for name in ("tick", *NAME_COLUMNS) if any(getattr(e, name) is not None for e in events)]
    flags = [name for name in FLAG_COLUMNS if any(getattr(e, name) for e in events)]
    variables = list(dict.fromkeys(name for event in events for name in event.values or ()))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*leading, *variables, *flags, "label"])
    for event, label in zip(events, trace.labels, strict=True):
        fields = (getattr(event, name) for name in leading)
        readings = map((event.values or {}).get, variables)
        writer.writerow([*fields, *readings, *(int(getattr(event, name)) for name in flags), label])
    return text.getvalue()


def write_trace(path: Path, trace: Trace) -> None:
    """Write JSON Lines or CSV, as the file's name says, gzipped if it ends in `.gz`."""
    if is_json_lines(path):
        write_text(path, as_json_lines(trace))
    elif fits_csv(trace.events):
        write_text(path, as_csv(trace))
    else:
        raise InputError(path, "CSV holds only readings, and these events hold more; name a .jsonl file")
