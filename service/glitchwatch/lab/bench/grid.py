"""BAD's parameter files: `name value` or `name start end step` on each line, and `#` before a comment."""

from collections.abc import Iterator, Mapping
from decimal import Decimal, DecimalException
from itertools import product
from pathlib import Path

from glitchwatch.lab.files import InputError, open_text
from glitchwatch.lab.sheets import parse_number
from glitchwatch_detectors.contract import Value

MAX_EXPERIMENTS = 100_000  # twice what the whole thesis ran

Grid = dict[str, list[Value]]
Settings = dict[str, Value]


def _value(word: str) -> Value:
    try:
        number = parse_number(word)
    except ValueError:
        return word
    return number if isinstance(number, int | float) else word


def _span(words: list[str]) -> list[Value]:
    """Counted in decimals, so that `0.1 0.3 0.1` ends at 0.3."""
    try:
        start, end, step = map(Decimal, words)
        steps = int((end - start) / step)
    except (DecimalException, ValueError, OverflowError):
        raise ValueError("start, end and step must be numbers, and the step not 0") from None
    if (end - start) * step < 0 or not step.is_finite():
        raise ValueError(f"steps of {step} never lead from {start} to {end}")
    if steps == 0 and start != end:  # `k 5 10 20` is meant as a list, and would quietly try only 5
        raise ValueError(f"a step of {step} goes past the end, {end}; to list values, give each a line of its own")
    if steps >= MAX_EXPERIMENTS:
        raise ValueError(f"this range is over the limit of {MAX_EXPERIMENTS:,} experiments")
    return [_value(str(start + n * step)) for n in range(steps + 1)]


def _values(words: list[str]) -> list[Value]:
    if len(words) not in (1, 3):
        raise ValueError("write `name value` or `name start end step`")
    return _span(words) if len(words) == 3 else [_value(words[0])]


def read_grid(path: Path) -> Grid:
    """Each parameter's values. Several lines for one name add up."""
    grid: Grid = {}
    with open_text(path) as file:
        for line, text in enumerate(file.lines, 1):
            if words := text.partition("#")[0].split():
                name, *rest = words
                try:
                    grid[name] = list(dict.fromkeys(grid.get(name, []) + _values(rest)))
                except ValueError as error:
                    raise InputError(path, str(error), line) from None
    return grid


def combinations(grid: Mapping[str, list[Value]]) -> Iterator[Settings]:
    return (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
