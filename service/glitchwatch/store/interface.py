"""What every store offers: sessions that change by compare-and-set, and a catalog of sorted tables."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

Log = Literal["events", "anomalies"]
LOGS: tuple[Log, ...] = get_args(Log)

ABSENT = b""
"""The token of a session that does not exist."""

TOKEN_BYTES = 12
REMEMBERED_TOKENS = 64
"""A resent commit is recognised even when other writers have committed this many times in between."""

SCAN_PAGE = 1000


class StoreError(Exception):
    """The store is down, full or unfit for use. The message holds no password."""


class Snapshot(NamedTuple):
    token: bytes
    parts: dict[str, bytes]


class Append(NamedTuple):
    """A chunk for a log. It holds the items before position `end` that earlier chunks do not."""

    log: Log
    end: int
    chunk: bytes
    keep_from: int
    """Chunks that lie wholly before this position are dropped."""


class Row(NamedTuple):
    key: str
    version: int
    value: bytes


class Write(NamedTuple):
    """Set a row, or delete it when `value` is None."""

    table: str
    key: str
    value: bytes | None
    version: int = 0
    """If not 0, the write applies only over a lower version or no row. Below 2**53."""
    required: bool = False
    """If this write does not apply, neither do the others."""


class Commit(NamedTuple):
    expected: bytes
    token: bytes
    parts: Mapping[str, bytes | None]
    """None drops a part."""
    appends: Sequence[Append]
    lifetime: float
    """Seconds until the whole session expires."""
    listing: Sequence[Write] = ()
    """Follows a commit that holds. A Cluster needs a second call for it, and drops it if that fails."""


class Store(ABC):
    """Each method is atomic and thread-safe, works after a fork, and raises only StoreError."""

    @abstractmethod
    def check(self) -> None:
        """Raise unless the store answers and is fit for use."""

    @abstractmethod
    def read(self, session: str, names: Sequence[str] | None) -> Snapshot:
        """The session's token, and those of the named parts that exist. None names them all."""

    @abstractmethod
    def commit(self, session: str, commit: Commit) -> bool:
        """Apply the commit if the session has the expected token and nobody else's claim. A resend is True."""

    @abstractmethod
    def claim(self, session: str, token: bytes, seconds: float) -> bool:
        """Reserve the session's next commit for this token, unless another holds it. 0 seconds lets go."""

    @abstractmethod
    def read_log(self, session: str, log: Log, start: int, limit: int) -> list[tuple[int, bytes]]:
        """Up to `limit` chunks with their ends, from the one that holds position `start`."""

    @abstractmethod
    def delete(self, session: str) -> None: ...

    @abstractmethod
    def sweep(self) -> None:
        """Free the space of some expired sessions."""

    @abstractmethod
    def write(self, writes: Sequence[Write]) -> bool:
        """Change the catalog; False if a required write did not apply."""

    @abstractmethod
    def get_many(self, table: str, keys: Sequence[str]) -> list[Row]:
        """Those of the rows that exist, in the order asked for."""

    @abstractmethod
    def scan(self, table: str, after: str | None, limit: int, descending: bool = False) -> list[Row]:
        """The rows that follow the key `after`, in the order of their keys' UTF-8 bytes."""

    @abstractmethod
    def count(self, table: str) -> int: ...

    def get(self, table: str, key: str) -> Row | None:
        return next(iter(self.get_many(table, [key])), None)

    def replace(self, table: str, key: str, value: bytes) -> int:
        """Set a row under its next version, which is returned."""
        while True:
            current = self.get(table, key)
            version = current.version + 1 if current else 1
            if self.write([Write(table, key, value, version, required=True)]):
                return version

    def pages(
        self, table: str, after: str | None = None, size: int = SCAN_PAGE, descending: bool = False
    ) -> Iterator[list[Row]]:
        """Scan a table to its end, which is not atomic."""
        while page := self.scan(table, after, size, descending):
            yield page
            if len(page) < size:
                return
            after = page[-1].key

    def rows(self, table: str, after: str | None = None) -> Iterator[Row]:
        for page in self.pages(table, after):
            yield from page
