"""Declares a route once: its scope, query, body and answers, for both the handler and the OpenAPI file."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import msgspec
from flask import Response
from flask_smorest import Blueprint
from marshmallow import RAISE, Schema
from werkzeug.routing import PathConverter

from glitchwatch.api import exchange
from glitchwatch.api.access import Scope
from glitchwatch.api.bodies import read_body
from glitchwatch.scoring.decoding import check_name, decode
from glitchwatch.scoring.service import Service

Handler = Callable[..., Any]

JSON = "application/json"
REFERENCE = "#/components/schemas/{name}"
GAME = "/v1/games/<game>"

documented_types: list[Any] = []


class AnyText(PathConverter):
    """The rest of a path, whatever it holds: builds are often named after branches."""

    regex = r"[\s\S]+"
    part_isolating = False


def service() -> Service:
    return exchange.current.get().service


def body_as(kind: type[Any]) -> Any:
    """The JSON body, where no body at all counts as an empty object."""
    return decode(read_body(exchange.current.get().request, service().limits.max_body_bytes) or b"{}", kind)


def _content(kinds: Mapping[str, Any]) -> dict[str, Any]:
    """OpenAPI content for media types, each with a msgspec type or a schema."""
    typed = {media: kind for media, kind in kinds.items() if not isinstance(kind, dict)}
    documented_types.extend(typed.values())
    schemas = dict(zip(typed, msgspec.json.schema_components(typed.values(), ref_template=REFERENCE)[0], strict=True))
    return {media: {"schema": schemas.get(media, kind)} for media, kind in kinds.items()}


def _by_media(kind: Any) -> Mapping[str, Any]:
    return kind if isinstance(kind, dict) else {JSON: kind}


def _documentation(scope: Scope | None, body: Any, answer: Any, errors: set[int]) -> dict[str, Any]:
    success = {200: {"description": "OK", "content": _content(_by_media(answer))}} if answer else {}
    responses = (success or {204: {"description": "Done"}}) | {
        status: {"$ref": f"#/components/responses/{status}"} for status in sorted(errors)
    }
    document: dict[str, Any] = {"responses": responses, "security": [{"apiKey": [scope]}, {}] if scope else []}
    if body:
        document["requestBody"] = {"required": True, "content": _content(_by_media(body))}
    return document


def _as_response(result: Any) -> Response:
    if isinstance(result, Response):
        return result
    return Response(status=204) if result is None else Response(msgspec.json.encode(result), content_type=JSON)


class Routes(Blueprint):  # type: ignore[misc]
    def on(
        self,
        method: str,
        rule: str,
        scope: Scope | None,
        *,
        query: type[Schema] | None = None,
        body: Any = None,
        answer: Any = None,
        errors: tuple[int, ...] = (),
        **extra: Any,
    ) -> Callable[[Handler], Handler]:
        """`body` and `answer` are msgspec types, or several by media type. A scope of None needs no key.

        The decorated name stands for the handler behind its checks, with its result not yet encoded.
        """
        statuses = {403, *errors}
        statuses |= {401, 422, 429, 503} if scope else set()
        statuses |= {404} if "<" in rule else set()
        statuses |= {400, 408, 413, 415} if body else set()

        def register(handler: Handler) -> Handler:
            parsing = (
                self.arguments(query, location="query", as_kwargs=True, unknown=RAISE)(handler) if query else handler
            )

            def call(**names: str) -> Any:
                current = exchange.current.get()
                if scope:
                    current.grant().require(scope, names.get("game"))
                for field, name in names.items():
                    check_name(field, name, current.service.limits)
                return parsing(**names)

            @wraps(parsing)
            def view(**names: str) -> Response:
                return _as_response(call(**names))

            documented = self.doc(
                operationId=handler.__name__, **_documentation(scope, body, answer, statuses), **extra
            )
            self.route(rule, methods=[method])(documented(view))
            return call

        return register
