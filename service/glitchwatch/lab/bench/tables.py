"""Reads tables, ARFF or CSV: a row of features for each point, and a column that marks the outliers."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from glitchwatch.lab.files import InputError, TextFile, bare_name, format_suffix, open_text
from glitchwatch.lab.sheets import Block, Sheet
from glitchwatch.lab.traces import NORMAL, YES
from glitchwatch_detectors.contract import LARGEST, Flags, Floats

LABEL_COLUMNS = ("outlier", "label", "anomaly", "class", "target")
KEYWORDS = ("id", *LABEL_COLUMNS)
OUTLIER = YES | {"outlier", "anomaly"}
BLOCK_ROWS = 2000

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'([^']*)'|"([^"]*)"|(\S+))""", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    name: str
    features: Floats
    outliers: Flags


def _arff_sheet(file: TextFile) -> Sheet:
    """Below its attributes, ARFF is CSV with single quotes and `%` comments."""
    names = []
    for line, text in enumerate(file.lines):
        if attribute := _ATTRIBUTE.match(text.strip()):
            names.append("".join(attribute.groups("")))
        elif text.strip().lower() == "@data":
            return Sheet(file.path, _arff_as_csv(names, file), KEYWORDS, lines_before=line)
    raise InputError(file.path, "there is no @DATA line, which ARFF needs")


def _arff_as_csv(names: list[str], file: TextFile) -> Iterator[str]:
    header = io.StringIO()
    csv.writer(header).writerow(names)
    yield header.getvalue()
    for text in file.lines:
        yield "\n" if text.startswith("%") else text.replace("'", '"')


def read_table(path: Path) -> Table:
    with open_text(path) as file:
        sheet = _arff_sheet(file) if format_suffix(path) == ".arff" else Sheet(path, file.lines, KEYWORDS)
        label = next((name for name in LABEL_COLUMNS if name in sheet.names), None)
        if label is None:
            raise InputError(path, "no column marks the outliers; name it outlier or label")
        features, outliers = [], []
        for block in sheet.blocks(BLOCK_ROWS):
            outliers.extend(sheet.flags(block, label, OUTLIER, NORMAL))
            names = [name for name in sheet.names if name not in KEYWORDS and not sheet.is_text(block, name)]
            if not names:
                raise InputError(path, "no column holds numbers")
            features.append(np.column_stack([_feature(sheet, block, name) for name in names]))
    if not features:
        raise InputError(path, "it holds no rows")
    return Table(bare_name(path), np.concatenate(features), np.array(outliers))


def _feature(sheet: Sheet, block: Block, name: str) -> Floats:
    try:
        values = np.array(sheet.numbers(block, name), dtype=np.float64)
    except OverflowError:
        raise InputError(sheet.path, f"{name} holds a number of hundreds of digits") from None
    if len(wrong := np.flatnonzero(~(np.abs(values) <= LARGEST))):
        cell, line = block.columns[name][wrong[0]], block.lines[wrong[0]]
        raise InputError(sheet.path, f"{name} is {cell[:40]!r}, and a table needs a finite number in each cell", line)
    return values
