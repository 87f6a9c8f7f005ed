"""The request that a thread is working on. It stands in for Flask's context, which batches do without."""

import time
from contextvars import ContextVar
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Request

from glitchwatch.api.access import Access, Grant
from glitchwatch.api.admission import Ticket
from glitchwatch.api.logs import usable_request_id
from glitchwatch.scoring.service import Service


class Exchange:
    """One request and its answer."""

    route, status = "unknown", 500
    request: Request
    _grant: Grant | None = None
    ticket: Ticket | None = None
    error: Exception | None = None
    """Met outside Flask, and left for its handlers to answer."""

    def __init__(self, service: Service, access: Access, environ: WSGIEnvironment, respond: StartResponse) -> None:
        self.service, self._access, self._respond, self.began = service, access, respond, time.perf_counter()
        self.id = usable_request_id(environ.get("HTTP_X_REQUEST_ID"))

    def grant(self) -> Grant:
        """What the caller's key allows. Raises if there is no valid one."""
        if self._grant is None:
            self._grant = self._access.grant(self.request)
        return self._grant

    def start_response(self, status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
        self.status = int(status[:3])
        return self._respond(status, [*headers, ("X-Request-Id", self.id)], *error)


current: ContextVar[Exchange] = ContextVar("exchange")
