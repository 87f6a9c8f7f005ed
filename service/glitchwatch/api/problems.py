"""Every error as application/problem+json (RFC 9457)."""

import logging
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

import msgspec
from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, NotFound

from glitchwatch.api import exchange, metrics
from glitchwatch.api.bodies import discard_body
from glitchwatch.scoring.errors import DetectorFailed, Refusal
from glitchwatch.store.interface import StoreError

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
RETRY_SECONDS = 1


class Problem(msgspec.Struct, omit_defaults=True):
    """What went wrong, and how to put it right. `event` is an index into the batch."""

    type: str
    title: str
    status: int
    detail: str
    field: str | None = None
    event: int | None = None
    next_seq: int | None = None
    state: str | None = None
    detector: str | None = None


def problem(status: int, detail: str, **facts: Any) -> Response:
    discard_body(exchange.current.get().request)
    body = msgspec.json.encode(Problem("about:blank", HTTPStatus(status).phrase, status, detail, **facts))
    response = Response(body, status, mimetype=MEDIA_TYPE)
    if status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        response.headers["Retry-After"] = str(RETRY_SECONDS)
    if status == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _refused(refusal: Refusal) -> Response:
    if isinstance(refusal, DetectorFailed):
        log.error("%s", refusal, exc_info=refusal.__cause__)
    return problem(refusal.status, str(refusal), **refusal.facts)


def _store_failed(error: StoreError) -> Response:
    metrics.STORE_ERRORS.inc()
    log.error("the store failed: %s", error)
    return problem(503, "the store is down or full; send the request again, a batch with the same Idempotency-Key")


def _query_errors(error: HTTPException) -> Iterator[tuple[str, str]]:
    for location in getattr(error, "data", {}).get("messages", {}).values():
        for field, messages in location.items():
            yield field, " ".join(messages)


def _http_error(error: HTTPException) -> Response:
    for field, message in _query_errors(error):
        return problem(422, f"{field}: {message}", field=field)
    if isinstance(error, NotFound):
        hint = "events go to POST /v1/games/GAME/sessions/SESSION/events, and /openapi.yaml lists all routes"
        return problem(404, f"there is nothing at {request.path[:300]!r}; {hint}")
    response = problem(error.code or 500, error.description or error.name)
    if methods := getattr(error, "valid_methods", None):
        response.headers["Allow"] = ", ".join(sorted(methods))
    return response


def install(app: Flask) -> None:
    app.register_error_handler(Refusal, _refused)
    app.register_error_handler(StoreError, _store_failed)
    app.register_error_handler(HTTPException, _http_error)
