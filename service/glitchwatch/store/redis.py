"""The production store. A session is a hash and two streams; a catalog table is a hash and a sorted set."""

import hashlib
import logging
import math
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from itertools import chain
from typing import Any
from urllib.parse import quote

from redis import Redis
from redis.exceptions import NoScriptError, RedisClusterException, RedisError

from glitchwatch.store.interface import (
    ABSENT,
    LOGS,
    REMEMBERED_TOKENS,
    TOKEN_BYTES,
    Commit,
    Log,
    Row,
    Snapshot,
    Store,
    StoreError,
    Write,
)
from glitchwatch.store.redis_client import connect, require_fit, server_reports
from glitchwatch.store.redis_shortcut import Shortcut

log = logging.getLogger(__name__)

TOKENS_FIELD = ""  # no part has this name
VERSION_DIGITS = 16
BATCH_COMMANDS = ("HMGET", "EVALSHA")


def _lua(name: str) -> bytes:
    return (files(__package__) / "lua" / f"{name}.lua").read_bytes()


@cache
def _script(name: str, even_if_full: bool) -> tuple[str, bytes]:
    source = _lua(name).replace(b"-- catalog.lua", _lua("catalog"), 1)
    if even_if_full:
        source = source.replace(b"#!lua", b"#!lua flags=allow-oom", 1)
    return hashlib.sha1(source, usedforsecurity=False).hexdigest(), source


@lru_cache(maxsize=64)
def _session_prefix(session: str) -> str:
    # Quoted, so that braces in a name cannot end the hash tag.
    return f"glitchwatch:{{{quote(session)}}}:"


def _table_keys(table: str) -> tuple[str, str]:
    # One hash tag for the whole catalog lets a write span tables on a Cluster too.
    return f"glitchwatch:{{catalog}}:values:{table}", f"glitchwatch:{{catalog}}:order:{table}"


def _for_script(writes: Sequence[Write]) -> tuple[list[str], list[str | bytes]]:
    keys: list[str] = []
    arguments: list[str | bytes] = []
    for table, key, value, version, required in writes:
        keys += _table_keys(table)
        action = ("delete" if value is None else "set") + "!" * required
        arguments += [key, action, str(version).zfill(VERSION_DIGITS), value or b""]
    return keys, arguments


def _milliseconds(seconds: float) -> int:
    return math.ceil(seconds * 1000)


class RedisStore(Store):
    def __init__(self, url: str) -> None:
        self._url = url

    @cached_property
    def _client(self) -> Any:
        try:
            return connect(self._url)
        except (ValueError, TypeError) as error:
            # The driver's message may quote part of a password.
            raise StoreError("the Redis URL is malformed; percent-encode any password in it") from error

    @cached_property
    def _quickest(self) -> Any:
        return Shortcut(self._client) if isinstance(self._client, Redis) else self._client

    def _call(self, *command: Any) -> Any:
        try:
            return (self._quickest if command[0] in BATCH_COMMANDS else self._client).execute_command(*command)
        except (RedisError, RedisClusterException) as error:
            raise StoreError(f"Redis: {error}") from error

    def _run(self, script: str, keys: Sequence[str], arguments: Sequence[Any], even_if_full: bool = False) -> bool:
        digest, source = _script(script, even_if_full)
        try:
            return bool(self._call("EVALSHA", digest, len(keys), *keys, *arguments))
        except StoreError as error:
            if not isinstance(error.__cause__, NoScriptError):
                raise
        return bool(self._call("EVAL", source, len(keys), *keys, *arguments))

    def _reports(self) -> list[dict[str, Any]]:
        try:
            return server_reports(self._client)
        except (RedisError, RedisClusterException) as error:
            raise StoreError(f"Redis: {error}") from error

    def check(self) -> None:
        for report in self._reports():
            require_fit(report)

    def fullness(self) -> float | None:
        """The share of maxmemory that the fullest server uses, if any has such a limit."""
        limited = [report for report in self._reports() if report.get("maxmemory")]
        return max((report["used_memory"] / report["maxmemory"] for report in limited), default=None)

    def read(self, session: str, names: Sequence[str] | None) -> Snapshot:
        key = _session_prefix(session) + "parts"
        if names is None:
            parts = {name.decode(): value for name, value in self._call("HGETALL", key).items()}
        else:
            fields = [TOKENS_FIELD, *names]
            values = self._call("HMGET", key, *fields)
            parts = {name: value for name, value in zip(fields, values, strict=True) if value is not None}
        return Snapshot(parts.pop(TOKENS_FIELD, ABSENT)[:TOKEN_BYTES], parts)

    def commit(self, session: str, commit: Commit) -> bool:
        prefix = _session_prefix(session)
        kept = [part for part in commit.parts.items() if part[1] is not None]
        dropped = [name for name, value in commit.parts.items() if value is None]
        arguments = [
            *(commit.expected, commit.token, TOKEN_BYTES * REMEMBERED_TOKENS, _milliseconds(commit.lifetime)),
            *(len(kept), len(dropped), len(commit.appends), *chain.from_iterable(kept), *dropped),
        ]
        for append in commit.appends:
            arguments += [prefix + append.log, append.end, append.chunk, append.keep_from + 1]
        keys = [prefix + name for name in ("parts", "claim", *LOGS)]
        if isinstance(self._client, Redis):
            catalog_keys, catalog_arguments = _for_script(commit.listing)
            return self._run("commit", keys + catalog_keys, arguments + catalog_arguments)
        if held := self._run("commit", keys, arguments):
            try:
                self.write(commit.listing)
            except StoreError as error:
                log.warning("a session is stored but not yet listed: %s", error)
        return held

    def claim(self, session: str, token: bytes, seconds: float) -> bool:
        return self._run("claim", [_session_prefix(session) + "claim"], [token, _milliseconds(seconds)])

    def read_log(self, session: str, log: Log, start: int, limit: int) -> list[tuple[int, bytes]]:
        entries = self._call("XRANGE", _session_prefix(session) + log, start + 1, "+", "COUNT", limit)
        return [(int(entry_id.partition(b"-")[0]), fields[b"chunk"]) for entry_id, fields in entries]

    def delete(self, session: str) -> None:
        self._call("UNLINK", *(_session_prefix(session) + name for name in ("parts", *LOGS)))

    def sweep(self) -> None:
        """Redis expires keys by itself."""

    def write(self, writes: Sequence[Write]) -> bool:
        # Deleting is how room is made.
        return not writes or self._run("write", *_for_script(writes), any(write.value is None for write in writes))

    def get_many(self, table: str, keys: Sequence[str]) -> list[Row]:
        values = self._call("HMGET", _table_keys(table)[0], *keys) if keys else []
        return [
            Row(key, int(value[:VERSION_DIGITS]), value[VERSION_DIGITS:])
            for key, value in zip(keys, values, strict=True)
            if value is not None
        ]

    def scan(self, table: str, after: str | None, limit: int, descending: bool = False) -> list[Row]:
        command, first, last = ("ZREVRANGEBYLEX", "+", "-") if descending else ("ZRANGEBYLEX", "-", "+")
        rows: list[Row] = []
        # Rows deleted between the two calls must not make a page look like the last.
        while (wanted := limit - len(rows)) > 0:
            start = first if after is None else f"({after}"
            keys = [key.decode() for key in self._call(command, _table_keys(table)[1], start, last, "LIMIT", 0, wanted)]
            rows += self.get_many(table, keys)
            if len(keys) < wanted:
                break
            after = keys[-1]
        return rows

    def count(self, table: str) -> int:
        return int(self._call("HLEN", _table_keys(table)[0]))
