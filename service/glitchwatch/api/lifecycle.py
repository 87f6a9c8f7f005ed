"""What happens around every request: it gets an id, waits its turn, and is counted and logged."""

import logging
import time
from collections.abc import Iterable
from functools import partial
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Request, request
from werkzeug.wsgi import ClosingIterator

from glitchwatch.api import logs, metrics
from glitchwatch.api.access import Access
from glitchwatch.api.admission import Admission, Ticket
from glitchwatch.api.capacity import Capacity
from glitchwatch.scoring.baseline_sources import FILE_SIZE_IN_BODIES
from glitchwatch.scoring.limits import Limits

PROBES = ("/healthz", "/readyz", "/metrics")
_EXCHANGE = "glitchwatch.exchange"


class _Exchange:
    """One request and its answer."""

    route, status = "unknown", 500
    ticket: Ticket | None = None

    def __init__(self, environ: WSGIEnvironment, start_response: StartResponse) -> None:
        self.began, self._start_response = time.perf_counter(), start_response
        self.id = logs.usable_request_id(environ.get("HTTP_X_REQUEST_ID"))

    def start_response(self, status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
        self.status = int(status[:3])
        return self._start_response(status, [*headers, ("X-Request-Id", self.id)], *error)


def _log_level(path: str, status: int) -> int:
    if status == 429 or status >= 500:
        return logging.WARNING
    return logging.DEBUG if status == 200 and path in PROBES else logging.INFO


def _log(environ: WSGIEnvironment, exchange: _Exchange) -> None:
    facts = {
        "method": environ["REQUEST_METHOD"],
        "path": (path := environ["PATH_INFO"].encode("latin-1").decode(errors="replace")),
        "status": exchange.status,
        "ms": round((time.perf_counter() - exchange.began) * 1000, 2),
        "client": environ.get("REMOTE_ADDR"),
    }
    logs.log_request(_log_level(path, exchange.status), exchange.route, facts)
    logs.request_id.set(None)


class Lifecycle:
    """WSGI middleware, which is quicker than Flask's hooks and sees an answer to its end."""

    def __init__(self, app: Flask, access: Access, limits: Limits, capacity: Capacity) -> None:
        self._app, self._access, self._body_limit = app.wsgi_app, access, limits.max_body_bytes
        self._admission = Admission(capacity, FILE_SIZE_IN_BODIES * limits.max_body_bytes)
        app.before_request(self._admit)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        exchange = environ[_EXCHANGE] = _Exchange(environ, start_response)
        logs.request_id.set(exchange.id)
        try:
            answer = self._app(environ, exchange.start_response)
        finally:
            if exchange.ticket:
                self._admission.leave(exchange.ticket, store_failed=exchange.status == 503)
        metrics.record_request(exchange.route, exchange.status, time.perf_counter() - exchange.began)
        return ClosingIterator(answer, partial(_log, environ, exchange))  # the client need not wait for the log

    def _admit(self) -> None:
        current: Request = request._get_current_object()  # type: ignore[attr-defined]
        exchange, rule, names = current.environ[_EXCHANGE], current.url_rule, current.view_args or {}
        if rule:
            exchange.route = rule.endpoint.rpartition(".")[2]
        self._access.check_caller(current)
        # Probes and pages never queue, so that a busy worker does not look dead.
        if not rule or not rule.rule.startswith("/v1/") or current.method == "OPTIONS":
            return
        self._access.grant(current)  # strangers get no share of memory
        limit = self._body_limit * (FILE_SIZE_IN_BODIES if rule.rule.endswith("/file") else 1)
        if ((declared := current.content_length) or 0) <= limit:  # else the route refuses it unread
            ingests = current.method == "POST" and "session" in names
            exchange.ticket = Ticket((names["game"], names["session"]) if ingests else None)
            self._admission.enter(exchange.ticket, current, declared, limit)
