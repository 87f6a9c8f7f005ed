"""Reads request bodies, plain or gzipped, within a limit."""

import codecs
import zlib
from contextlib import suppress

from flask import Request
from werkzeug.exceptions import ClientDisconnected

from glitchwatch.scoring.errors import Malformed, Refusal, TooLarge

GZIP_WINDOW = 31
DISCARD_BYTES, DISCARD_STEP = 2**26, 2**18


class UnsupportedEncoding(Refusal):
    status = 415


def _too_large(limit: int) -> TooLarge:
    return TooLarge(f"the body is over the limit of {limit} bytes (max-body-bytes), gzipped or not; send less at once")


def _gunzip(data: bytes, limit: int) -> bytes:
    unpacker = zlib.decompressobj(GZIP_WINDOW)
    try:
        body = unpacker.decompress(data, limit + 1)
    except zlib.error as error:
        raise Malformed(f"Content-Encoding is gzip, but the body is not: {error}") from None
    if len(body) > limit:
        raise _too_large(limit)
    if not unpacker.eof or unpacker.unused_data:
        raise Malformed("the body must be one whole gzip stream")
    return body


def read_body(request: Request, limit: int) -> bytes:
    encoding = request.environ.get("HTTP_CONTENT_ENCODING", "identity").lower()
    if encoding not in ("identity", "gzip"):
        raise UnsupportedEncoding("Content-Encoding: send the body plain or as gzip")
    declared = request.content_length
    if declared and declared > limit:
        raise _too_large(limit)
    body = request.stream.read()  # `Admission` has put it in memory, up to one byte past the limit
    if len(body) > limit:
        raise _too_large(limit)
    if declared and len(body) < declared:
        raise Malformed("the body is shorter than its Content-Length")
    # PowerShell and Notepad begin a file with the mark.
    return (_gunzip(body, limit) if encoding == "gzip" else body).removeprefix(codecs.BOM_UTF8)


def discard_body(request: Request) -> None:
    """Read what a refused client is still sending, or it would see a broken pipe and not the reason."""
    if (request.content_length or 0) <= DISCARD_BYTES:
        with suppress(OSError, ClientDisconnected):
            for _ in range(DISCARD_BYTES // DISCARD_STEP):
                if not request.stream.read(DISCARD_STEP):
                    return
