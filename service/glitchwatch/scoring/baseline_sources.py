"""Where a baseline's events come from and go to: sessions, a build, or a file."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from glitchwatch.scoring.baselines import Run, runs_of
from glitchwatch.scoring.clock import now
from glitchwatch.scoring.decoding import check_name, decode, decode_outline
from glitchwatch.scoring.errors import Invalid, Malformed, NotFound, Refusal, TooLarge
from glitchwatch.scoring.events import Name
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.service import Service
from glitchwatch.scoring.summary import Summary

FILE_SIZE_IN_BODIES = 8  # a baseline file may be this many times the size of a batch
UNPACKED_SIZE_IN_BODIES = 64


class BaselineSource(Struct, forbid_unknown_fields=True):
    """Good sessions to learn from: either named ones, or those of a build."""

    sessions: Annotated[list[Name], Meta(min_length=1, max_length=1000)] | None = None
    build: Name | None = None


class _FileHeader(Struct):
    format: Literal["glitchwatch-baseline"]
    version: Literal[1]


def _sessions_of_build(service: Service, game: str, build: str) -> list[Summary]:
    """As many as fit into a baseline, the newest first."""
    chosen, room = [], service.limits.max_baseline_events
    for summary in service.catalog.newest_first(game, build):
        kept = summary.totals.events - service.history.first_kept(summary)
        if summary.expires > now() and kept <= room:
            chosen.append(summary)
            room -= kept
    if not chosen:
        raise NotFound(f"game {game!r} has no kept session of the build {build!r}")
    return chosen[::-1]


def runs_from(service: Service, game: str, source: BaselineSource) -> Iterator[Run]:
    if (source.sessions is None) == (source.build is None):
        raise Invalid("sessions: give either sessions or build", field="sessions")
    try:
        if source.build:
            summaries = _sessions_of_build(service, game, source.build)
        else:
            summaries = [service.sessions.summary(game, name) for name in dict.fromkeys(source.sessions or ())]
    except NotFound as missing:
        field = "build" if source.build else "sessions"
        raise NotFound(f"{field}: {missing}", field=field) from None
    for summary in summaries:
        yield from runs_of(summary.session, (kept.as_sent() for kept in service.history.events(summary)))


def write_file(runs: Iterable[Run]) -> bytes:
    """Gzipped JSON Lines: a header, then a line for each run."""
    buffer = io.BytesIO()
    with gzip.GzipFile(fileobj=buffer, mode="wb", compresslevel=4, mtime=0) as file:
        for line in chain([_FileHeader("glitchwatch-baseline", 1)], runs):
            file.write(msgspec.json.encode(line) + b"\n")
    return buffer.getvalue()


def _lines(data: bytes, limits: Limits) -> Iterator[bytes]:
    room = UNPACKED_SIZE_IN_BODIES * limits.max_body_bytes
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            while line := file.readline(limits.max_body_bytes + 1):
                room -= len(line)
                if len(line) > limits.max_body_bytes or room < 0:
                    bounds = f"one max-body-bytes a line and {UNPACKED_SIZE_IN_BODIES} in all"
                    raise TooLarge(f"unpacked, the file is over the limit of {bounds}")
                yield line
    except (OSError, EOFError, zlib.error) as error:
        raise Malformed(f"the body is not a whole baseline file as it was exported: {error}") from None


def read_file(data: bytes, limits: Limits) -> Iterator[Run]:
    if not data:
        raise Malformed("the body is empty; send a baseline file as it was exported")
    for number, line in enumerate(_lines(data, limits), 1):
        try:
            if number == 1:
                decode(line, _FileHeader)
                continue
            decode_outline(line, limits)
            run = decode(line, Run)
            check_name("session", run.session, limits)
            if not run.events:
                raise Invalid("it has no events")
        except Refusal as refusal:
            raise Malformed(
                f"line {number} is not part of a baseline file that this release reads: {refusal}"
            ) from None
        yield run
