"""How documents and models are stored: a format byte, then JSON or arrays, the large ones compressed."""

import math
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, TypeVar

import lz4.block
import msgspec
import numpy as np
import zstandard
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from glitchwatch.scoring.errors import Unreadable
from glitchwatch_detectors.contract import State

Document = TypeVar("Document")

FORMAT = b"\x01"
ALIGNMENT = 16  # arrays are used where they lie, and compiled code assumes that they are aligned

_Description = list[list[tuple[str, Any, tuple[int, ...]]]]
_Layout = list[list[tuple[str, np.dtype[Any], tuple[int, ...], int]]]


class _Zstd(threading.local):
    """zstandard's contexts are costly to make and not thread-safe."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=-1).compress  # quicker than moving what it saves
        self.decompress = zstandard.ZstdDecompressor().decompress


_zstd = _Zstd()


def _payload(stored: bytes) -> memoryview:
    if stored[:1] != FORMAT:
        raise Unreadable(
            f"the store holds data of format {stored[0]} and this release reads format {FORMAT[0]}; "
            "run the release that wrote it, or a later one"
        )
    return memoryview(stored)[1:]


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind)


def pack(document: object) -> bytes:
    return FORMAT + msgspec.json.encode(document)


def unpack(stored: bytes, kind: type[Document]) -> Document:
    document: Document = _decoder(kind).decode(_payload(stored))  # type: ignore[arg-type]
    return document


def compress(document: object) -> bytes:
    return FORMAT + _zstd.compress(msgspec.json.encode(document))


def decompress(stored: bytes, kind: type[Document]) -> Document:
    return msgspec.json.decode(_zstd.decompress(_payload(stored)), type=kind)


def _padding(size: int) -> int:
    return -size % ALIGNMENT


@lru_cache(maxsize=1024)
def _describe(dtype: np.dtype[Any]) -> msgspec.Raw:
    if dtype.hasobject:
        raise TypeError("a detector's state must be numeric arrays, not objects")
    return msgspec.Raw(msgspec.json.encode(dtype_to_descr(dtype)))


def pack_states(states: Sequence[State]) -> bytes:
    """A line of JSON that describes each detector's arrays, then their bytes.

    Every batch pays for this whatever its size, so it is LZ4, at half of zstd's time for a fifth more bytes.
    """
    arrays = [[(name, _describe(array.dtype), array.shape) for name, array in state.items()] for state in states]
    header = msgspec.json.encode(arrays)
    pieces = [header, b"\n", bytes(_padding(len(header) + 1))]
    for state in states:
        for array in state.values():
            pieces += [array.tobytes(), bytes(_padding(array.nbytes))]
    packed: bytes = lz4.block.compress(b"".join(pieces))
    return FORMAT + packed


@lru_cache(maxsize=1024)
def _layout(header: bytes) -> _Layout:
    offset = len(header) + 1
    layout: _Layout = []
    for state in msgspec.json.decode(header, type=_Description):
        layout.append([])
        for name, description, shape in state:
            dtype = descr_to_dtype(description)
            offset += _padding(offset)
            layout[-1].append((name, dtype, shape, offset))
            offset += dtype.itemsize * math.prod(shape)
    return layout


def unpack_states(stored: bytes) -> list[State]:
    """Writable copies of the states."""
    copy = lz4.block.decompress(_payload(stored), return_bytearray=True)
    return [
        {name: np.ndarray(shape, dtype, copy, offset) for name, dtype, shape, offset in state}
        for state in _layout(bytes(copy[: copy.index(b"\n")]))
    ]
