"""Waits for a build or a session to finish, and turns its verdict into a result for CI."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import IntEnum

from .connection import TRANSIENT_STATUSES, Json
from .queries import Game, ServiceError

POLL_INTERVAL = 1.0  # seconds


class Result(IntEnum):
    """The values are exit codes."""

    PASS = 0
    FAIL = 1
    INCONCLUSIVE = 2


@dataclass(frozen=True)
class Incident:
    title: str
    detail: str
    grave: bool
    """Whether it bears a share of a failure."""


@dataclass(frozen=True)
class Report:
    subject: str
    verdict: str | None
    reason: str
    incidents: list[Incident] = field(default_factory=list)
    unfinished: str | None = None
    """What was still awaited when time ran out."""

    def result(self, fail_on: str) -> Result:
        if self.verdict in ("fail", fail_on):  # more play cannot undo what was found
            return Result.FAIL
        return Result.PASS if self.verdict in ("pass", "review") and not self.unfinished else Result.INCONCLUSIVE

    @property
    def summary(self) -> str:
        unfinished = f"; timed out with {self.unfinished}" if self.unfinished else ""
        return printable(f"{self.subject}: {self.verdict or 'no verdict'}: {self.reason}{unfinished}")

    def __str__(self) -> str:
        return "\n".join([self.summary, *(f"  {incident.title}\n    {incident.detail}" for incident in self.incidents)])


def printable(text: str) -> str:
    """Names come from the game, and control characters would corrupt a terminal or an XML file."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def judge_session(game: Game, name: str, timeout: float) -> Report:
    subject = f"session {name}"

    def unfinished(session: Json) -> str | None:
        return "the session still open" if session["state"] == "open" else None

    try:
        session = _wait(lambda: game.session(name), unfinished, timeout)
    except ServiceError as error:
        return Report(subject, None, str(error))
    incidents = [
        _incident(found, f"event {found['seq']}", found["fails"]) for found in session["incidents"] if found["counted"]
    ]
    return Report(subject, session["verdict"], session["reason"], incidents, unfinished(session))


def judge_build(game: Game, name: str, timeout: float, against: str | None = None, sessions: int = 1) -> Report:
    subject = f"build {name}"

    def unfinished(build: Json) -> str | None:
        ended = build["sessions"] - build["open_sessions"]
        expected = max(sessions, build["sessions"])
        return f"{ended} of {expected} sessions ended" if ended < expected else None

    try:
        # Without `against` at first: an unknown build to compare with is a mistake, not something to wait for.
        build = _wait(lambda: game.build(name), unfinished, timeout)
        if against:
            build = game.build(name, against)
    except ServiceError as error:
        return Report(subject, None, str(error))
    incidents = []
    for group in ("new", "regressed"):
        for found in build["incidents"][group]:
            place = f"event {found['seq']} of session {found['session']}"
            incident = _incident(found, place, found["severity"] in ("critical", "high"))
            incidents.append(replace(incident, detail=f"{group}, {found['severity']}: {incident.detail}"))
    return Report(subject, build["verdict"], build["reason"], incidents, unfinished(build))


def _incident(found: Json, worst_place: str, grave: bool) -> Incident:
    title = f"{found['kind']} in {found['variable']}"
    title += "".join(f" {word} {found[key]}" for word, key in (("of", "type"), ("on", "cause")) if found[key])
    detail = f"{found['message']} ({found['counted']} seen; the worst is {worst_place}; incident {found['id']})"
    return Incident(printable(title), printable(detail), grave)


def _wait(fetch: Callable[[], Json], unfinished: Callable[[Json], str | None], timeout: float) -> Json:
    """The finished build or session, or its state when time ran out."""
    deadline = time.monotonic() + timeout
    while True:
        left = deadline - time.monotonic()
        try:
            found = fetch()
            if left <= 0 or not unfinished(found):
                return found
        except ServiceError as error:
            may_yet_come = error.status == 404 or error.status in TRANSIENT_STATUSES
            if left <= 0 or not may_yet_come:
                raise
        time.sleep(min(POLL_INTERVAL, left))
