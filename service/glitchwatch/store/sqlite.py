"""The embedded store: one SQLite file, shared by the workers of one machine."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.resources import files
from itertools import chain
from pathlib import Path

from glitchwatch.store.interface import (
    ABSENT,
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

SCHEMA_VERSION = 1
BUSY_SECONDS = 10.0
KEYS_A_QUERY = 900  # below the smallest limit on parameters that SQLite builds have
SWEEP_SESSIONS = 100


def _select_in(database: sqlite3.Connection, query: str, first: int | str, keys: Sequence[str]) -> Iterator[tuple]:  # type: ignore[type-arg]
    """Run a query that has one parameter and ends in `IN`."""
    slices = (keys[start : start + KEYS_A_QUERY] for start in range(0, len(keys), KEYS_A_QUERY))
    return chain.from_iterable(
        database.execute(f"{query} ({','.join('?' * len(some))})", (first, *some)) for some in slices
    )


def _find(database: sqlite3.Connection, session: str) -> tuple[int, bytes]:
    """The session's id and tokens; 0 and ABSENT if it has expired or never was."""
    query = "SELECT id, tokens FROM sessions WHERE name = ? AND expires > ?"
    return database.execute(query, (session, time.time())).fetchone() or (0, ABSENT)


def _claimed_by_other(database: sqlite3.Connection, session: str, token: bytes) -> bool:
    query = "SELECT 1 FROM claims WHERE session = ? AND token != ? AND expires > ?"
    return database.execute(query, (session, token, time.time())).fetchone() is not None


def _write(database: sqlite3.Connection, writes: Sequence[Write]) -> bool:
    newer = "SELECT 1 FROM catalog WHERE tab = ? AND key = ? AND version >= ?"
    applying = []
    for write in writes:
        if not (write.version and database.execute(newer, (write.table, write.key, write.version)).fetchone()):
            applying.append(write)
        elif write.required:
            return False
    for table, key, value, version, _ in applying:
        if value is None:
            database.execute("DELETE FROM catalog WHERE tab = ? AND key = ?", (table, key))
        else:
            database.execute(
                "INSERT INTO catalog VALUES (?, ?, ?, ?) "
                "ON CONFLICT (tab, key) DO UPDATE SET version = excluded.version, value = excluded.value",
                (table, key, version, value),
            )
    return True


class SqliteStore(Store):
    def __init__(self, path: Path) -> None:
        self._path = path.expanduser().absolute()
        self._local = threading.local()
        self._writing = threading.Lock()  # threads queue here, since SQLite's own wait polls
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            # Closed again, because a connection must not be open across a fork.
            with closing(self._connect()) as database:
                self._prepare(database)
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"SQLite file {self._path}: {error}") from error

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path, timeout=BUSY_SECONDS, isolation_level=None)
        database.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;")
        return database

    def _prepare(self, database: sqlite3.Connection) -> None:
        database.execute("PRAGMA page_size = 8192")
        with database:
            database.execute("BEGIN IMMEDIATE")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if not version and database.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
                for statement in (files(__package__) / "schema.sql").read_text().split(";"):
                    database.execute(statement)
                database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
            elif version != SCHEMA_VERSION:
                raise StoreError(f"{self._path} has format {version}, and this release reads {SCHEMA_VERSION}")
        database.execute("PRAGMA journal_mode = WAL")

    @contextmanager
    def _transaction(self, mode: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        try:
            if getattr(self._local, "process", None) != os.getpid():
                self._local.database, self._local.process = self._connect(), os.getpid()
            with self._local.database as database:
                database.execute(f"BEGIN {mode}")
                yield database
        except sqlite3.Error as error:
            raise StoreError(f"SQLite: {error}") from error

    @contextmanager
    def _change(self) -> Iterator[sqlite3.Connection]:
        with self._writing, self._transaction("IMMEDIATE") as database:
            yield database

    def check(self) -> None:
        try:
            with closing(self._connect()) as database:
                database.execute("SELECT 1 FROM catalog LIMIT 1")
        except sqlite3.Error as error:
            raise StoreError(f"SQLite: {error}") from error

    def read(self, session: str, names: Sequence[str] | None) -> Snapshot:
        query = "SELECT name, value FROM parts WHERE session = ?"
        with self._transaction() as database:
            number, tokens = _find(database, session)
            if names is None:
                return Snapshot(tokens[:TOKEN_BYTES], dict(database.execute(query, (number,))))
            return Snapshot(tokens[:TOKEN_BYTES], dict(_select_in(database, f"{query} AND name IN", number, names)))

    def commit(self, session: str, commit: Commit) -> bool:
        with self._change() as database:
            number, tokens = _find(database, session)
            if commit.token in tokens:
                return True
            if tokens[:TOKEN_BYTES] != commit.expected or _claimed_by_other(database, session, commit.token):
                return False
            database.execute("DELETE FROM claims WHERE session = ?", (session,))
            head = ((commit.token + tokens)[: TOKEN_BYTES * REMEMBERED_TOKENS], time.time() + commit.lifetime)
            if number:
                database.execute("UPDATE sessions SET tokens = ?, expires = ? WHERE id = ?", (*head, number))
            else:
                database.execute("DELETE FROM sessions WHERE name = ?", (session,))
                number = (
                    database.execute("INSERT INTO sessions VALUES (NULL, ?, ?, ?)", (session, *head)).lastrowid or 0
                )
            database.executemany(
                "INSERT INTO parts VALUES (?, ?, ?) ON CONFLICT (session, name) DO UPDATE SET value = excluded.value",
                [(number, name, value) for name, value in commit.parts.items() if value is not None],
            )
            database.executemany(
                "DELETE FROM parts WHERE session = ? AND name = ?",
                [(number, name) for name, value in commit.parts.items() if value is None],
            )
            for log, end, chunk, keep_from in commit.appends:
                database.execute("INSERT INTO chunks VALUES (?, ?, ?, ?)", (number, log, end, chunk))
                database.execute(
                    "DELETE FROM chunks WHERE session = ? AND log = ? AND position <= ?", (number, log, keep_from)
                )
            _write(database, commit.listing)
            return True

    def claim(self, session: str, token: bytes, seconds: float) -> bool:
        with self._change() as database:
            if _claimed_by_other(database, session, token):
                return False
            database.execute("REPLACE INTO claims VALUES (?, ?, ?)", (session, token, time.time() + seconds))
            return True

    def read_log(self, session: str, log: Log, start: int, limit: int) -> list[tuple[int, bytes]]:
        query = (
            "SELECT position, value FROM chunks WHERE session = ? AND log = ? AND position > ? "
            "ORDER BY position LIMIT ?"
        )
        with self._transaction() as database:
            return database.execute(query, (_find(database, session)[0], log, start, limit)).fetchall()

    def delete(self, session: str) -> None:
        with self._change() as database:
            database.execute("DELETE FROM sessions WHERE name = ?", (session,))

    def sweep(self) -> None:
        with self._transaction() as database:
            query = "SELECT name FROM sessions WHERE expires <= ? LIMIT ?"
            expired = database.execute(query, (time.time(), SWEEP_SESSIONS)).fetchall()
        with self._change() as database:
            now = time.time()
            database.execute("DELETE FROM claims WHERE expires <= ?", (now,))
            database.executemany(
                "DELETE FROM sessions WHERE name = ? AND expires <= ?", [(name, now) for (name,) in expired]
            )

    def write(self, writes: Sequence[Write]) -> bool:
        with self._change() as database:
            return _write(database, writes)

    def get_many(self, table: str, keys: Sequence[str]) -> list[Row]:
        query = "SELECT key, version, value FROM catalog WHERE tab = ? AND key IN"
        with self._transaction() as database:
            found = {row.key: row for row in map(Row._make, _select_in(database, query, table, keys))}
        return [found[key] for key in keys if key in found]

    def scan(self, table: str, after: str | None, limit: int, descending: bool = False) -> list[Row]:
        beyond, order = ("<", "DESC") if descending else (">", "ASC")
        bound = "" if after is None else f"AND key {beyond} :after"
        query = f"SELECT key, version, value FROM catalog WHERE tab = :table {bound} ORDER BY key {order} LIMIT :limit"
        with self._transaction() as database:
            return list(map(Row._make, database.execute(query, {"table": table, "after": after, "limit": limit})))

    def count(self, table: str) -> int:
        with self._transaction() as database:
            return int(database.execute("SELECT count(*) FROM catalog WHERE tab = ?", (table,)).fetchone()[0])
