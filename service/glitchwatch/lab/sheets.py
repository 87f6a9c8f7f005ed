"""Reads CSV as people and spreadsheets save it, a block of rows at a time, as columns of text or numbers."""

import csv
import logging
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

import msgspec

from glitchwatch.lab.files import InputError
from glitchwatch.scoring.events import Number

log = logging.getLogger(__name__)

SEPARATORS = ",;\t|"
TOTALS = ("total", "totals", "sum", "grand total")
HEADER_WITHIN = 50  # lines; what is above the header is a title or notes

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_FRACTION = re.compile(r"[+-]?\d*([.,])\d+(e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS_OR_FRACTION = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_WORDS: dict[str, Number | None] = {
    "": None,
    "null": None,
    "true": True,
    "false": False,
    **dict.fromkeys(("nan", "-nan", "-nan(ind)"), "NaN"),
    **dict.fromkeys(("inf", "+inf", "infinity", "+infinity", "∞"), "Infinity"),
    **dict.fromkeys(("-inf", "-infinity", "-∞"), "-Infinity"),
}
_SWAP_MARKS = str.maketrans(",.", ".,")
_decode_numbers = msgspec.json.Decoder(list[int | float | bool | None]).decode


def parse_number(cell: str) -> Number | None:
    """The value in a cell, None for an empty one. Whole numbers stay exact. Raises ValueError for other text."""
    text = cell.strip().lower().replace("\N{MINUS SIGN}", "-")
    if text in _WORDS:
        return _WORDS[text]
    if not _NUMBER.fullmatch(text):
        raise ValueError(cell)
    with suppress(ValueError):
        return int(text)
    value = float(text)
    return value if math.isfinite(value) else _WORDS[str(value)]


@lru_cache(maxsize=256)
def word_in(cell: str) -> str:
    """A yes or no in one spelling: lower case, and 1 or 0 however it is written."""
    with suppress(ValueError):
        if (number := float(cell.replace(",", "."))) in (0, 1):
            return str(int(number))
    return cell.strip().lower()


def _is_number(cell: str) -> bool:
    try:
        return parse_number(cell) is not None
    except ValueError:
        return False


@dataclass(frozen=True)
class Block:
    """Consecutive rows: the cells of each named column, and each row's line in the file."""

    columns: dict[str, Sequence[str]]
    lines: Sequence[int]


class Sheet:
    """The rows below a header. `keywords` are the column names with a meaning, which match in any letter case."""

    def __init__(self, path: Path, lines: Iterator[str], keywords: Collection[str], lines_before: int = 0):
        self.path = path
        head = list(islice(lines, HEADER_WITHIN))
        at, self._separator, header = self._find_header(head, keywords)
        self._lines_before = lines_before + at + 1
        self._reader = csv.reader(
            chain(head[at + 1 :], lines), delimiter=self._separator, skipinitialspace=True, strict=True
        )
        self._header = [name.lower() if name.lower() in keywords else name for name in header]
        self.names = [name for name in self._header if name]
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise InputError(path, f"two columns are named {repeated[0]!r}", self._lines_before)
        if "" in self._header[: self._header.index(self.names[-1])]:
            log.warning("%s: column %d has no name and is left out", path, self._header.index("") + 1)
        self._decimal_mark = "." if self._separator == "," else None
        self._is_text: dict[str, bool] = {}

    def _find_header(self, head: list[str], keywords: Collection[str]) -> tuple[int, str, list[str]]:
        """The first line that names a keyword, or else the widest line without a number."""
        if any("\0" in line for line in head[:1]):
            raise InputError(self.path, "it is not UTF-8 text; save it as UTF-8")
        best, found = (False, 0), None
        for at, line in enumerate(head):
            for separator in SEPARATORS:
                with suppress(csv.Error):
                    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                    cells = [cell.strip() for cell in row]
                    known = any(cell.lower() in keywords for cell in cells)
                    rank = (known, sum(map(bool, cells)))
                    if rank > best and (known or not any(map(_is_number, re.split(f"[{SEPARATORS}]", line)))):
                        best, found = rank, (at, separator, cells)
        if found is None:
            raise InputError(self.path, "there is no header line that names the columns")
        return found

    def blocks(self, size: int) -> Iterator[Block]:
        while True:
            first = self._lines_before + self._reader.line_num + 1
            try:
                rows = list(islice(self._reader, size))
            except csv.Error as error:
                line = self._lines_before + self._reader.line_num
                raise InputError(self.path, f"a quote is misplaced or never closed ({error})", line) from error
            if not rows:
                return
            lines: Sequence[int] = range(first, self._lines_before + self._reader.line_num + 1)
            if len(lines) != len(rows) or set(map(len, rows)) != {len(self._header)} or not all(map(any, rows)):
                rows, lines = self._tidy(rows, first)
            if rows:
                self._refuse_totals(rows, lines[-1])
                columns = zip(self._header, zip(*rows, strict=False), strict=False)
                yield Block({name: cells for name, cells in columns if name}, lines)

    def _tidy(self, rows: list[list[str]], line: int) -> tuple[list[list[str]], list[int]]:
        """Drop empty rows, refuse rows that do not fit the header, and find each row's line."""
        width = self._header.index(self.names[-1]) + 1
        kept, lines = [], []
        for row in rows:
            if "".join(row).strip():
                if len(row) < width or "".join(row[len(self._header) :]).strip():
                    raise InputError(self.path, f"this row has {len(row)} cells, but the header has {width}", line)
                kept.append(row)
                lines.append(line)
            line += 1 + sum(cell.count("\n") for cell in row)
        return kept, lines

    def _refuse_totals(self, rows: list[list[str]], line: int) -> None:
        """A row of totals below the data would pass for one more row, unless rows above are named so too."""
        name = rows[-1][0]
        if name.strip().lower() in TOTALS and len(rows) > 1 and all(row[0] != name for row in rows[:-1]):
            raise InputError(self.path, f"the row {name!r} seems to sum up the others; remove it", line)

    def is_text(self, block: Block, name: str) -> bool:
        """Whether a column holds remarks and not numbers, judging by the first block in which it is filled."""
        if name not in self._is_text and any(block.columns[name]):
            filled = (cell for cell in block.columns[name] if cell)
            self._is_text[name] = all(cell[0].isalpha() and not _is_number(cell) for cell in filled)
            if self._is_text[name]:
                log.warning("%s: column %r holds text and is left out", self.path, name)
        return self._is_text.get(name, False)

    @property
    def has_text(self) -> bool:
        """Whether a column was left out for holding text."""
        return any(self._is_text.values())

    def flags(self, block: Block, name: str, yes: Collection[str], no: Collection[str]) -> list[bool]:
        cells = block.columns[name]
        words = {cell: word_in(cell) for cell in dict.fromkeys(cells)}
        for cell, word in words.items():
            if word not in yes and word not in no:
                cause = f"{name} is {cell[:40]!r}; write 1 or 0, or true or false"
                raise InputError(self.path, cause, block.lines[cells.index(cell)])
        return [words[cell] in yes for cell in cells]

    def numbers(self, block: Block, name: str) -> Sequence[Number | None]:
        cells = block.columns[name]
        text = ",".join(cells)
        if self._decimal_mark is None and ("." in text or text.count(",") >= len(cells)):
            self._decimal_mark = self._find_decimal_mark(block)
        if self._decimal_mark != ",":
            # Nearly all columns are valid JSON, which is decoded ten times as fast as cell by cell.
            text = text if all(cells) else ",".join([cell or "null" for cell in cells])
            with suppress(msgspec.DecodeError):
                if len(values := _decode_numbers(f"[{text}]")) == len(cells):
                    return values
        return [self._number(cell, name, line) for cell, line in zip(cells, block.lines, strict=True)]

    def _number(self, cell: str, name: str, line: int) -> Number | None:
        try:
            return parse_number(cell.translate(_SWAP_MARKS) if self._decimal_mark == "," else cell)
        except ValueError:
            cause = f"{name} is {cell[:40]!r}, which is not a plain number (no units or thousands separators)"
            raise InputError(self.path, cause, line) from None

    def _find_decimal_mark(self, block: Block) -> str | None:
        """Where commas do not separate cells, 1,234 and 1.234 each have two readings; a cell like 0,5 decides."""
        doubt = None
        for name, cells in block.columns.items():
            for cell, line in zip(cells, block.lines, strict=True):
                if fraction := _FRACTION.fullmatch(cell.strip()):
                    if not _THOUSANDS_OR_FRACTION.fullmatch(fraction[0]):
                        return fraction[1]
                    cause = f"{name} is {cell!r}, which may be a fraction or thousands; separate the cells by commas"
                    doubt = doubt or InputError(self.path, f"{cause} and use no thousands separators", line)
        if doubt:
            raise doubt
        return None
