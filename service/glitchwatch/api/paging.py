"""Filters and cursor paging. A cursor is an item's number, or its key in hex so that it needs no escaping."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, Generic, TypeVar

from marshmallow import Schema, fields, post_load, validate
from msgspec import Struct

Item = TypeVar("Item")


class Page(Struct, Generic[Item]):
    """Send `next_cursor` as `cursor` for the next page; it is null on the last."""

    items: list[Item]
    next_cursor: str | None


def limit_field(default: int, most: int) -> fields.Integer:
    return fields.Integer(load_default=default, validate=validate.Range(1, most))


class KeyedQuery(Schema):
    """For lists in the order of their keys."""

    cursor = fields.String(validate=validate.Regexp(r"^([0-9a-f]{2})+$", error="Send a next_cursor as it came."))
    limit = limit_field(50, 1000)

    @post_load
    def decode_cursor(self, query: dict[str, Any], **_: Any) -> dict[str, Any]:
        cursor = query.pop("cursor", None)
        return query | {"after": cursor and bytes.fromhex(cursor).decode(errors="replace")}


class CountedQuery(Schema):
    """For lists whose items are numbered."""

    cursor = fields.Integer(load_default=0, validate=validate.Range(0, 2**53))
    limit = limit_field(50, 1000)


def _page(keyed: Iterable[tuple[Any, Item]], limit: int, cursor_after: Callable[[Any], str]) -> Page[Item]:
    found = list(islice(keyed, limit + 1))
    return Page([item for _, item in found[:limit]], cursor_after(found[limit - 1][0]) if found[limit:] else None)


def keyed_page(keyed: Iterable[tuple[str, Item]], limit: int) -> Page[Item]:
    return _page(keyed, limit, lambda key: key.encode().hex())


def counted_page(numbered: Iterable[tuple[int, Item]], limit: int) -> Page[Item]:
    return _page(numbered, limit, lambda number: str(number + 1))


def slice_page(items: Sequence[Item], cursor: int, limit: int) -> Page[Item]:
    return counted_page(enumerate(items[cursor : cursor + limit + 1], cursor), limit)


def one_of(choices: Any) -> fields.String:
    """An optional query parameter that takes the values of a Literal."""
    return fields.String(load_default=None, validate=validate.OneOf(choices.__args__))


def matches(item: object, wanted: dict[str, str]) -> bool:
    """An empty filter asks for the default entity, type or cause."""
    return all((getattr(item, field) or "") == value for field, value in wanted.items())
