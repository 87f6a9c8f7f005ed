"""Who may do what: API keys, or without them only this machine's own programs and pages."""

import hashlib
import ipaddress
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from flask import Request

from glitchwatch.scoring.errors import Refusal

Scope = Literal["ingest", "read", "admin"]

MIN_KEY_LENGTH = 16
_KEY_ENTRY = re.compile(r"(?P<key>[^\s:]+):(?P<scopes>[a-z+]+)(?::(?P<game>.+))?")
_HOST = re.compile(r"(?:\[(?P<v6>.*)\]|(?P<name>[^:]*))(?::\d+)?")


class Unauthenticated(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class Grant(NamedTuple):
    scopes: frozenset[str]
    game: str | None = None

    def require(self, scope: Scope, game: str | None) -> None:
        """`game` is None for what belongs to no game."""
        if scope not in self.scopes and "admin" not in self.scopes:
            raise Forbidden(f"this needs a key with the scope {scope}")
        if game is not None and self.game not in (None, game):
            raise Forbidden("this key is for another game")


EVERYTHING = Grant(frozenset({"admin"}))


def _digest(key: str) -> bytes:
    # Keys are looked up by digest, so the time that it takes says nothing about them.
    return hashlib.sha256(key.encode()).digest()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Access:
    def __init__(self, entries: Iterable[str] = ()) -> None:
        """Each entry is KEY:SCOPE[+SCOPE][:GAME]. Errors count entries, and never quote them."""
        self._grants: dict[bytes, Grant] = {}
        self.keys: list[str] = []
        for number, entry in enumerate(entries, 1):
            match = _KEY_ENTRY.fullmatch(entry)
            if not match or not (scopes := frozenset(match["scopes"].split("+"))) <= set(get_args(Scope)):
                raise ValueError(f"API key {number} must read KEY:SCOPE[:GAME], with the scope ingest, read or admin")
            if len(match["key"]) < MIN_KEY_LENGTH or not match["key"].isascii():
                raise ValueError(f"API key {number} must have at least {MIN_KEY_LENGTH} characters, all ASCII")
            if _digest(match["key"]) in self._grants:
                raise ValueError(f"API key {number} is given twice; join its scopes with +")
            self._grants[_digest(match["key"])] = Grant(scopes, match["game"])
            self.keys.append(match["key"])

    @property
    def has_keys(self) -> bool:
        return bool(self._grants)

    def check_caller(self, request: Request) -> None:
        """Without keys, keep out the pages of other sites that a browser on this machine has open."""
        if self.has_keys:
            return
        host = request.environ.get("HTTP_HOST", "localhost")
        if not (match := _HOST.fullmatch(host)) or not is_loopback(match["v6"] or match["name"] or ""):
            raise Forbidden("Host: without API keys this service answers only to localhost and loopback addresses")
        if request.environ.get("HTTP_ORIGIN") not in (None, f"http://{host}"):
            raise Forbidden("Origin: without API keys this service answers only its own pages")

    def grant(self, request: Request) -> Grant:
        if not self.has_keys:
            return EVERYTHING
        scheme, _, key = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer" or (grant := self._grants.get(_digest(key.strip()))) is None:
            raise Unauthenticated("send a valid API key in the header `Authorization: Bearer KEY`")
        return grant
