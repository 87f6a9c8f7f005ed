"""What happens around every request: it gets an id, waits its turn, and is counted and logged."""

import logging
import time
from collections.abc import Iterable, Mapping
from functools import partial
from wsgiref.types import StartResponse, WSGIEnvironment

import msgspec
from flask import Flask, Request, request
from werkzeug.routing import Rule
from werkzeug.wsgi import ClosingIterator

from glitchwatch.api import logs, metrics
from glitchwatch.api.access import Access
from glitchwatch.api.admission import Admission, Ticket
from glitchwatch.api.capacity import Capacity
from glitchwatch.api.exchange import Exchange, current
from glitchwatch.api.routes import events
from glitchwatch.api.routing import JSON
from glitchwatch.scoring.baseline_sources import FILE_SIZE_IN_BODIES
from glitchwatch.scoring.service import Service

PROBES = ("/healthz", "/readyz", "/metrics")


def _log_level(path: str, status: int) -> int:
    if status == 429 or status >= 500:
        return logging.WARNING
    return logging.DEBUG if status == 200 and path in PROBES else logging.INFO


def _log(environ: WSGIEnvironment, exchange: Exchange) -> None:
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

    def __init__(self, app: Flask, service: Service, access: Access, capacity: Capacity) -> None:
        self._flask, self._service, self._access = app.wsgi_app, service, access
        self._admission = Admission(capacity, FILE_SIZE_IN_BODIES * service.limits.max_body_bytes)
        self._batch_rule = next(app.url_map.iter_rules(f"{events.routes.name}.post_events"))
        app.before_request(self._before_flask_view)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        exchange = Exchange(self._service, self._access, environ, start_response)
        logs.request_id.set(exchange.id)
        outside = current.set(exchange)
        try:
            answer = self._answer_batch(exchange, environ) or self._flask(environ, exchange.start_response)
        finally:
            current.reset(outside)
            exchange.error = None  # its traceback holds the exchange, and with it the body
            if exchange.ticket:
                self._admission.leave(exchange.ticket, store_failed=exchange.status == 503)
        metrics.record_request(exchange.route, exchange.status, time.perf_counter() - exchange.began)
        return ClosingIterator(answer, partial(_log, environ, exchange))  # the client need not wait for the log

    def _answer_batch(self, exchange: Exchange, environ: WSGIEnvironment) -> list[bytes] | None:
        """Call the events route without Flask's routing and context, which cost as much as scoring 60 events."""
        if environ["REQUEST_METHOD"] != "POST":
            return None
        exchange.request = Request(environ, populate_request=False)
        if not (match := events.PATH.fullmatch(exchange.request.path)):
            return None
        try:
            self._admit(exchange, self._batch_rule, names := match.groupdict())
            body = msgspec.json.encode(events.post_events(**names))
        except Exception as error:
            exchange.error = error
            return None
        exchange.start_response("200 OK", [("Content-Type", JSON), ("Content-Length", str(len(body)))])
        return [body]

    def _before_flask_view(self) -> None:
        exchange = current.get()
        if exchange.error:
            raise exchange.error
        exchange.request = request._get_current_object()  # type: ignore[attr-defined]
        self._admit(exchange, request.url_rule, request.view_args or {})

    def _admit(self, exchange: Exchange, rule: Rule | None, names: Mapping[str, str]) -> None:
        arrived = exchange.request
        if rule:
            exchange.route = rule.endpoint.rpartition(".")[2]
        self._access.check_caller(arrived)
        # Probes and pages never queue, so that a busy worker does not look dead.
        if not rule or not rule.rule.startswith("/v1/") or arrived.method == "OPTIONS":
            return
        exchange.grant()  # strangers get no share of memory
        limit = self._service.limits.max_body_bytes * (FILE_SIZE_IN_BODIES if rule.rule.endswith("/file") else 1)
        if ((declared := arrived.content_length) or 0) <= limit:  # else the route refuses it unread
            ingests = arrived.method == "POST" and "session" in names
            exchange.ticket = Ticket((names["game"], names["session"]) if ingests else None)
            self._admission.enter(exchange.ticket, arrived, declared, limit)
