"""Feeds JSON Lines to a session. Unlike a game, a file can wait, so a full queue drops nothing."""

import json
import sys
from collections.abc import Iterable
from inspect import signature

from .connection import Json
from .session import Session

FIELDS = frozenset(signature(Session.track).parameters) - {"self"}
MAX_COMPLAINTS = 10


def feed(session: Session, lines: Iterable[str], queue_size: int, timeout: float) -> int:
    """Returns how many lines were not events. Raises TimeoutError if the service stops taking them."""
    skipped = room = 0
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            event = _parse(line)
        except (ValueError, RecursionError) as error:
            skipped += 1
            session.resync_all()
            if skipped <= MAX_COMPLAINTS:
                print(f"line {number} is not an event: {error}", file=sys.stderr)
            continue
        if not room:
            if session.stats.queued == queue_size:
                drain(session, timeout)
            room = queue_size - session.stats.queued
        room -= 1
        session.track(**event)
    return skipped


def drain(session: Session, timeout: float) -> None:
    """Wait for the queue to empty, for as long as it keeps shrinking."""
    queued = session.stats.queued
    while not session.flush(timeout):
        before, queued = queued, session.stats.queued
        if queued == before:
            raise TimeoutError(f"the service took no event in {timeout:g} s")


def _parse(line: str) -> Json:
    try:
        event = json.loads(line.rstrip())
    except json.JSONDecodeError as error:  # its own message would name line 1
        raise ValueError(f"it is not JSON ({error.msg}: column {error.colno})") from None
    if not isinstance(event, dict):
        raise ValueError("each line must be one JSON object")
    event.pop("label", None)  # trace files may mark known faults
    if unknown := event.keys() - FIELDS:
        raise ValueError(f"unknown field {min(unknown)!r}; an event has {', '.join(sorted(FIELDS))}")
    for field, kind in (("values", dict), ("changes", dict), ("resync", bool | list), ("despawn", bool)):
        if event.get(field) is not None and not isinstance(event[field], kind):
            raise ValueError(f"{field} cannot be {json.dumps(event[field])[:40]}")
    return event
