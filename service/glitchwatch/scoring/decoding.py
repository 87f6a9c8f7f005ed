"""Decodes request bodies, with errors that name the field and the event."""

import re
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, inspect

from glitchwatch.scoring.errors import Invalid, InvalidEvent, Malformed, Refusal, TooLarge
from glitchwatch.scoring.events import Batch, Event, Number
from glitchwatch.scoring.limits import Limits

Body = TypeVar("Body")

# Below this size decoding is quick whatever the body holds, so nothing need be counted first.
OUTLINE_FROM_BYTES = 2**19
MAX_DEPTH = 32
NUMBERS = 'a number, true, false, "NaN", "Infinity" or "-Infinity"'

_LOCATION = re.compile(r"(?P<problem>.*) - at `\$\.?(?P<path>[^`]*)`", re.DOTALL)
_EVENT_PATH = re.compile(r"events\[(?P<index>\d+)\]\.?(?P<field>\w*)(?P<inside>.*)")
_NAMED_FIELD = re.compile(r"Object (?:contains unknown|missing required) field `(.*)`", re.DOTALL)


class _Outline(msgspec.Struct):
    events: list[Raw] = []
    meta: Raw = Raw()


def _bad_variable(body: bytes, index: int, field: str) -> str:
    """msgspec does not say which entry of an object it refused."""
    event = decode(bytes(decode(body, _Outline).events[index]), dict[str, Raw])
    for name, value in decode(bytes(event[field]), dict[str, Raw]).items():
        try:
            msgspec.json.decode(value, type=Number)
        except msgspec.ValidationError:
            return name
    return ""


def _advice(kind: Any, path: str) -> str:
    """What the body, or a field at its top, takes."""
    if not isinstance(body := inspect.type_info(kind), inspect.StructType):
        return ""
    if not path:
        example = ', as in {"events": [{"values": {"hp": 100}}]}' if kind is Batch else ""
        return f"; it takes {', '.join(field.name for field in body.fields)}{example}"
    for field in body.fields:
        if field.name == path and isinstance(field.type, inspect.LiteralType):
            return f"; choose from {', '.join(map(str, field.type.values))}"
    return ""


def _located(error: msgspec.ValidationError, body: bytes, kind: object) -> Refusal:
    match = _LOCATION.fullmatch(str(error))
    problem, path = (match["problem"], match["path"]) if match else (str(error), "")
    named = _NAMED_FIELD.fullmatch(problem)
    event = _EVENT_PATH.fullmatch(path) if kind is Batch else None
    if not event:
        field = ".".join(filter(None, [path, named and named[1][:200]]))
        return Invalid(f"{path or 'the body'}: {problem[:300]}{_advice(kind, path)}", field=field)
    index, field = int(event["index"]), event["field"]
    if named:
        return InvalidEvent(index, named[1][:200], f"unknown field; an event has {', '.join(Event.__struct_fields__)}")
    if field in ("values", "changes") and event["inside"]:
        return InvalidEvent(index, field, f"{_bad_variable(body, index, field)[:200]!r} must be {NUMBERS}")
    if field in ("entity", "type", "cause") and "got `int`" in problem:
        problem += '; send an id as a string, such as "7"'
    return InvalidEvent(index, field, problem[:300])


def decode(body: bytes, kind: type[Body]) -> Body:
    try:
        return msgspec.json.decode(body, type=kind)
    except msgspec.ValidationError as error:
        raise _located(error, body, kind) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        advice = (
            "send one document, not JSON Lines"
            if "trailing characters" in str(error)
            else 'send NaN as the string "NaN"'
        )
        raise Malformed(f"the body is not UTF-8 JSON ({advice}): {error}") from None
    except RecursionError:
        raise Malformed("the body is nested too deeply") from None


def _depth(value: Any, allowed: int = MAX_DEPTH) -> int:
    if not isinstance(value, dict | list) or allowed < 0:
        return 0
    inner = value.values() if isinstance(value, dict) else value
    return 1 + max((_depth(item, allowed - 1) for item in inner), default=0)


def small_json(text: bytes, max_bytes: int) -> Raw:
    """A user's free-form JSON on one line, checked so that whatever embeds it can be read back."""
    if len(text) > max_bytes:
        raise Invalid(f"{len(text)} bytes are over the limit of {max_bytes}")
    value = decode(text, object)
    if _depth(value) > MAX_DEPTH:
        raise Invalid(f"it is nested deeper than the limit of {MAX_DEPTH}")
    return Raw(msgspec.json.encode(value))


def check_name(field: str, name: str, limits: Limits) -> None:
    if not 0 < len(name) <= limits.max_name_length:
        limit = f"a name has 1 to {limits.max_name_length} characters (max-name-length), not {len(name)}"
        raise Invalid(f"{field}: {limit}", field=field)


def _check_sizes(events: int, meta: bytes, limits: Limits) -> None:
    if events > limits.max_events:
        problem = f"{events} are over the limit of {limits.max_events} a batch (max-events); split the batch"
        raise TooLarge(f"events: {problem}", field="events")
    try:
        small_json(meta, limits.max_meta_bytes)
    except Refusal as refusal:
        raise Invalid(f"meta: {refusal}", field="meta") from None


def decode_outline(body: bytes, limits: Limits) -> None:
    """Refuse a large body with too many events before any of them is built."""
    if len(body) > OUTLINE_FROM_BYTES:
        outline = decode(body, _Outline)
        _check_sizes(len(outline.events), bytes(outline.meta) or b"{}", limits)


def decode_batch(body: bytes, limits: Limits) -> Batch:
    decode_outline(body, limits)
    batch = decode(body, Batch)
    _check_sizes(len(batch.events), msgspec.json.encode(batch.meta), limits)
    for field in ("build", "profile", "baseline"):
        if (name := getattr(batch, field)) is not None:
            check_name(field, name, limits)
    return batch
