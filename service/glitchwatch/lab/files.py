"""Opens the text files that users hand in, plain or gzipped, and words what is wrong with them."""

import gzip
import io
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO


class LabError(ValueError):
    """What the user asked for cannot be done, for the reason in the message."""


class InputError(LabError):
    """A file cannot be used. The message names the file, the line where there is one, and the cause."""

    def __init__(self, path: Path | str, cause: str, line: int | None = None):
        super().__init__(path, cause, line)

    def __str__(self) -> str:
        path, cause, line = self.args
        return f"{path}: {cause}" if line is None else f"{path}, line {line}: {cause}"


@dataclass(frozen=True)
class TextFile:
    path: Path
    lines: IO[str]
    _raw: IO[bytes]

    def position(self) -> int:
        """The bytes of the file on disk that have been read; 0 for a pipe."""
        return self._raw.tell() if self._raw.seekable() else 0


def format_suffix(path: Path) -> str:
    """`.csv` for both `a.csv` and `A.CSV.GZ`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def bare_name(path: Path) -> str:
    """`run-7` for `logs/run-7.csv.gz`."""
    return Path(path.stem).stem if _is_gzipped(path) else path.stem


def distinct_names(paths: Sequence[Path]) -> list[str]:
    """Each file's bare name, with its place in the list where two would be confused."""
    names = list(map(bare_name, paths))
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name}({place})" for place, name in enumerate(names, 1)]


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def open_text(path: Path) -> Iterator[TextFile]:
    try:
        with path.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if _is_gzipped(path) else raw
            with io.TextIOWrapper(stream, encoding="utf-8-sig") as lines:
                yield TextFile(path, lines, raw)
    except UnicodeDecodeError as error:
        byte = error.object[error.start]
        raise InputError(path, f"it is not UTF-8 text (byte 0x{byte:02x}); save it as UTF-8") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(path, f"it is not a whole gzip file ({error})") from error
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(path, f"it cannot be written: {error.strerror or error}") from error


def write_text(path: Path, text: str) -> None:
    """Replace a file in one step, so that no reader sees half of it."""
    data = gzip.compress(text.encode(), mtime=0) if _is_gzipped(path) else text.encode()
    with writing(path):
        if path.exists() and not path.is_file():  # a pipe or a device
            path.write_bytes(data)
        else:
            draft = path.resolve().with_name(f".{path.name}.draft")
            draft.write_bytes(data)
            draft.replace(path.resolve())
