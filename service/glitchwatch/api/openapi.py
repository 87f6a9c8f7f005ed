"""The OpenAPI document, made from the types that the routes decode and answer with."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
import yaml
from flask_smorest import Api

from glitchwatch.api.problems import MEDIA_TYPE, Problem
from glitchwatch.api.routing import REFERENCE, documented_types
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.tracks import INTEGER_RANGE

Schema = dict[str, Any]

DESCRIPTION = "Finds the game bugs that do not crash. Without API keys, on loopback, no authorization is needed."
ERRORS = {
    400: "The body cannot be read.",
    401: "No valid API key.",
    403: "The key lacks the scope or is for another game; or, without keys, the Host or Origin is foreign.",
    404: "Something that the path or the body names does not exist.",
    408: "The body arrived too slowly.",
    409: "The request contradicts what is stored.",
    413: "The body, or its number of events, is over a limit.",
    415: "The Content-Encoding is not gzip.",
    422: "A field is wrong or over a limit.",
    429: "The service is busy; wait for Retry-After.",
    500: "A plug-in detector failed, and nothing was stored.",
    503: "The store is down, full or of an unknown format; wait for Retry-After.",
}


def _exactly_one(names: tuple[str, ...], kind: dict[str, str]) -> list[Schema]:
    return [
        {
            "required": [name],
            "properties": {other: {"type": kind[other] if other == name else "null"} for other in names},
        }
        for name in names
    ]


def _objects(document: Any) -> Iterator[Schema]:
    if isinstance(document, dict):
        yield document
        document = list(document.values())
    for inner in document if isinstance(document, list) else ():
        yield from _objects(inner)


def _add_checks(schemas: dict[str, Schema], limits: Limits) -> None:
    """State what the service checks after decoding: the settable limits, and rules across fields."""
    event = schemas["Event"]
    for field in ("values", "changes"):
        numbers = next(choice for choice in event["properties"][field]["anyOf"] if choice["type"] == "object")
        numbers |= {"propertyNames": {"minLength": 1}, "maxProperties": limits.max_variables}
        for choice in numbers["additionalProperties"]["anyOf"]:
            if choice.get("type") == "integer":
                choice |= {"minimum": INTEGER_RANGE[0], "maximum": INTEGER_RANGE[-1]}
    nothing = {"values": {"type": "null"}, "changes": {"type": "null"}, "despawn": {"const": True}}
    event["anyOf"] = _exactly_one(("values", "changes"), {"values": "object", "changes": "object"})
    event["anyOf"].append({"required": ["despawn"], "properties": nothing})
    schemas["Batch"]["properties"]["events"]["maxItems"] = limits.max_events
    schemas["BaselineSource"]["anyOf"] = _exactly_one(("sessions", "build"), {"sessions": "array", "build": "string"})
    for schema in _objects(schemas):
        if schema.get("minLength") == 1:
            schema["maxLength"] = limits.max_name_length
        if "prefixItems" in schema:  # all tuples here are ranges, and many tools know only `items`
            schema["items"] = schema.pop("prefixItems")[0]


def document(api: Api, limits: Limits) -> str:
    spec = msgspec.json.decode(msgspec.json.encode(api.spec.to_dict()))
    _, schemas = msgspec.json.schema_components([*documented_types, Problem], ref_template=REFERENCE)
    _add_checks(schemas, limits)
    spec["info"]["description"] = DESCRIPTION
    problem = {MEDIA_TYPE: {"schema": {"$ref": REFERENCE.format(name=Problem.__name__)}}}
    spec["components"] = {
        "securitySchemes": {"apiKey": {"type": "http", "scheme": "bearer"}},
        "responses": {status: {"description": meaning, "content": problem} for status, meaning in ERRORS.items()},
        "schemas": dict(sorted(schemas.items())),  # or the order of imports would show
    }
    spec = {"openapi": spec["openapi"], "info": spec["info"], "tags": spec["tags"]} | spec
    for path, item in spec["paths"].items():
        name = {"type": "string", "minLength": 1, "maxLength": limits.max_name_length}
        if fields := re.findall(r"{(\w+)}", path):
            item["parameters"] = [{"in": "path", "name": field, "required": True, "schema": name} for field in fields]
    # Through JSON, so that objects that are used twice do not become YAML anchors.
    return yaml.safe_dump(
        msgspec.json.decode(msgspec.json.encode(spec)), sort_keys=False, allow_unicode=True, width=120
    )
