"""The data that a benchmark runs on: tables, labelled traces, or the built-in collection."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from glitchwatch.lab import recordings
from glitchwatch.lab.bench.tables import LABEL_COLUMNS, Table, read_table
from glitchwatch.lab.faults import plant_faults
from glitchwatch.lab.files import InputError, distinct_names, format_suffix, open_text
from glitchwatch.lab.sheets import Sheet
from glitchwatch.lab.traces import KEYWORDS, Chunk, Trace, is_json_lines, read_chunks, read_trace
from glitchwatch_detectors.contract import Flags, Floats

log = logging.getLogger(__name__)

Kind = Literal["table", "trace"]


@dataclass(frozen=True)
class Session:
    """A labelled trace, packed so that it is small in memory and quick to send to a worker."""

    name: str
    packed: list[bytes]

    @classmethod
    def of(cls, name: str, chunks: Iterable[Chunk]) -> "Session":
        return cls(name, [msgspec.json.encode(replace(chunk, lines=list(chunk.lines), position=0)) for chunk in chunks])

    def chunks(self) -> Iterator[Chunk]:
        return (msgspec.json.decode(chunk, type=Chunk) for chunk in self.packed)


Dataset = Table | Session


def digest(data: Dataset) -> str:
    content = hashlib.sha256()
    for part in data.packed if isinstance(data, Session) else (data.features.data, data.outliers.data):
        content.update(part)
    return content.hexdigest()


def _kind_of(path: Path) -> Kind:
    if is_json_lines(path) or format_suffix(path) == ".arff":
        return "trace" if is_json_lines(path) else "table"
    with open_text(path) as file:
        names = set(Sheet(path, file.lines, KEYWORDS + LABEL_COLUMNS).names)
    if "label" not in names and names & set(LABEL_COLUMNS):
        return "table"
    if names & {"tick", "entity", "resync"}:
        return "trace"
    log.warning("%s has no tick or entity column, so it is read as a table; `--as trace` says otherwise", path)
    return "table"


def _check_labels(path: Path, faulty: Iterable[bool]) -> None:
    kinds = set(faulty)
    if True not in kinds:
        raise InputError(path, "no row is labelled as faulty; `glitchwatch inject` plants labelled faults in a trace")
    if False not in kinds:
        raise InputError(path, "every row is labelled as faulty; label the honest ones 0")


def _read(path: Path, name: str, kind: Kind) -> Dataset:
    if kind == "table":
        table = read_table(path)
        _check_labels(path, table.outliers.tolist())
        return replace(table, name=name)
    session = Session.of(name, read_chunks(path))
    _check_labels(path, (bool(label) for chunk in session.chunks() for label in chunk.labels))
    return session


def read_datasets(paths: Sequence[Path], kind: Kind | None = None) -> list[Dataset]:
    paths = list(dict.fromkeys(paths))  # a session given twice could be both tuned on and held out
    return [_read(path, name, kind or _kind_of(path)) for path, name in zip(paths, distinct_names(paths), strict=True)]


def _with_rare_class(name: str, features: Floats, rare: Flags, outliers: int) -> Table:
    """A classification set turned into an outlier set in the usual way: one class is thinned out."""
    kept = ~rare | (rare.cumsum() <= outliers)
    return Table(name, features[kept], rare[kept])


def _halves(path: Path) -> Iterator[Session]:
    """Two sessions that share no event, so that one can be held out."""
    whole = read_trace(path)
    middle = len(whole.events) // 2
    for number, half in enumerate((slice(middle), slice(middle, None)), 1):
        trace, _ = plant_faults(Trace(whole.name, whole.events[half], whole.labels[half]), seed=number)
        yield Session.of(f"{whole.name}-{number}", [Chunk(trace.events, trace.labels, range(len(trace.events)), 0)])


def built_in_collection(kind: Kind | None = None) -> list[Dataset]:
    """Two UCI sets that come with scikit-learn, and the bundled recordings with faults planted."""
    collection: list[Dataset] = []
    if kind != "trace":
        from sklearn.datasets import load_breast_cancer, load_wine

        for name, source, outliers in (("wine", load_wine(), 10), ("breast-cancer", load_breast_cancer(), 21)):
            collection.append(_with_rare_class(name, source.data, np.equal(source.target, 0), outliers))
    if kind != "table":
        collection += [*_halves(recordings.OPENTTD), *_halves(recordings.VIZDOOM)]
    return collection
