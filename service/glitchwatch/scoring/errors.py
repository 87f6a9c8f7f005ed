"""Why a request is not carried out. Each message names the cause and the fix."""

from typing import ClassVar


class Refusal(Exception):
    status: ClassVar[int]

    def __init__(self, detail: str, **facts: object) -> None:
        super().__init__(detail)
        self.facts = facts


class Malformed(Refusal):
    status = 400


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class Invalid(Refusal):
    status = 422


class InvalidEvent(Invalid):
    def __init__(self, index: int, field: str, problem: str) -> None:
        super().__init__(f"events[{index}]{'.' * bool(field)}{field}: {problem}", event=index, field=field)
        self.index, self.field, self.problem = index, field, problem


class Busy(Refusal):
    status = 429


class DetectorFailed(Refusal):
    status = 500


class Unreadable(Refusal):
    """Stored data has a format, or needs a plug-in, that this installation lacks."""

    status = 503
