"""The named blobs that make up a session, with the changes that a batch makes to them."""

from collections.abc import Iterable

from glitchwatch.store.interface import Store


class Overtaken(Exception):
    """Another writer committed to the session while this one was at work."""


class Parts:
    """Parts that are all in memory."""

    def __init__(self) -> None:
        self.held: dict[str, bytes | None] = {}

    def fetch(self, names: Iterable[str] | None) -> None:
        """Have these parts at hand, or all for None, in at most one call to the store."""

    def get(self, name: str) -> bytes | None:
        if name not in self.held:
            self.fetch([name])
        return self.held.get(name)

    def put(self, name: str, value: bytes | None) -> None:
        """None drops the part."""
        if value is None:
            self.held.pop(name, None)
        else:
            self.held[name] = value

    def starting_with(self, prefix: str) -> dict[str, bytes]:
        self.fetch(None)
        return {name: value for name, value in self.held.items() if value is not None and name.startswith(prefix)}


class StoredParts(Parts):
    """Parts that are read when needed, all from one commit of the session. None is held for one known to be absent."""

    def __init__(self, store: Store, session: str, names: list[str]) -> None:
        self._store, self._session = store, session
        self.token, found = store.read(session, names)
        self.held = dict.fromkeys(names) | found
        self.changed: dict[str, bytes | None] = {}
        self._complete = not self.token

    def fetch(self, names: Iterable[str] | None) -> None:
        missing = None if names is None else [name for name in names if name not in self.held]
        if self._complete or missing == []:
            return
        token, found = self._store.read(self._session, missing)
        if token != self.token:
            raise Overtaken
        self.held = dict.fromkeys(missing or ()) | found | self.held
        self._complete = missing is None

    def put(self, name: str, value: bytes | None) -> None:
        if value is not None or self.held.get(name, b"") is not None:
            self.held[name] = self.changed[name] = value
