"""What a game calls."""

import atexit
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from types import TracebackType
from typing import Literal, Self, SupportsFloat

from .connection import Connection, Json, game_path
from .events import Anomaly, Variables, freeze, thaw
from .outbox import Outbox, Stats
from .sender import Sender
from .watcher import Watcher

Outcome = Literal["completed", "crashed"]


class Session:
    """Queues events and sends them from a thread of its own, on which `on_anomaly` is called too.

    Any thread may track. Times are in seconds; `api_key` defaults to GLITCHWATCH_API_KEY.
    """

    def __init__(
        self,
        url: str,
        game: str,
        session: str,
        *,
        build: str | None = None,
        profile: str | None = None,
        baseline: str | None = None,
        meta: Mapping[str, object] | None = None,
        api_key: str | None = None,
        on_anomaly: Callable[[Anomaly], object] | None = None,
        batch_size: int = 500,
        flush_interval: float = 0.25,
        queue_size: int = 100_000,
        request_timeout: float = 30,
        close_timeout: float = 10,
    ) -> None:
        self.name = session
        names = {"build": build, "profile": profile, "baseline": baseline}
        settings: Json = {setting: str(name) for setting, name in names.items() if name not in (None, "")}
        if meta:
            settings["meta"] = thaw(freeze(dict(meta)))
        self._close_timeout = close_timeout
        self._outcome: Outcome | None = None
        self._finished = False
        self._outbox = Outbox(queue_size, batch_size, flush_interval)
        self._connection = Connection(url, api_key, request_timeout)
        sender = Sender(self._outbox, self._connection, game_path(game, "sessions", session), settings, on_anomaly)
        self._thread = threading.Thread(target=self._run, args=[sender], name="glitchwatch", daemon=True)
        self._thread.start()
        atexit.register(self._close_at_exit)

    def track(
        self,
        values: Variables | None = None,
        *,
        changes: Variables | None = None,
        entity: str | int | None = None,
        type: str | None = None,
        cause: str | None = None,
        tick: SupportsFloat | None = None,
        resync: bool | Iterable[str] = False,
        despawn: bool = False,
        context: object = None,
    ) -> bool:
        """Queue readings (`values`) or differences (`changes`). Never waits or raises; False with no room."""
        event: Json = {"tick": tick, "entity": entity, "type": type, "cause": cause}
        try:
            if values is not None:
                event["values"] = {**values}
            if changes is not None:
                event["changes"] = {**changes}
            if resync:
                event["resync"] = _resync_field(resync)
            if despawn:
                event["despawn"] = True
            if context is not None:
                event["context"] = freeze(context)
        except Exception as error:
            event["error"] = error  # the sender drops it in its turn, and so knows which readings must resync
        return self._outbox.put(event)

    def watch(
        self, target: object, *attributes: str, entity: str | int | None = None, type: str | None = None
    ) -> Watcher:
        """Follow attributes of an object, dotted ones too, or keys of a mapping."""
        if not attributes:
            raise ValueError('name what to watch, as in watch(player, "gold", "hp")')
        return Watcher(target, attributes, partial(self.track, entity=entity, type=type), self._outbox.refuse)

    def resync_all(self) -> None:
        """Let the next reading of every variable only set its reference, as after loading a saved game."""
        self._outbox.put_gap()

    @property
    def stats(self) -> Stats:
        return self._outbox.stats()

    def flush(self, timeout: float = 10) -> bool:
        """Wait until everything tracked so far is answered or dropped. False if time ran out."""
        return self._outbox.flush(timeout)

    def close(self, outcome: Outcome | None = "completed", *, timeout: float | None = None) -> bool:
        """Send what is queued, then close the session on the service, or with None leave it open there.

        False if that failed or outlasted `timeout` (default: `close_timeout`); what was left counts as dropped.
        """
        if not self._outbox.closed:
            self._outcome = outcome
            self._outbox.close()
            atexit.unregister(self._close_at_exit)
            self._thread.join(self._close_timeout if timeout is None else timeout)
            self._outbox.abandon()
        return self._finished

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close("crashed" if isinstance(error, Exception) else "completed")

    def _close_at_exit(self) -> None:
        self.close(None)  # whether the game completed is not known here

    def _run(self, sender: Sender) -> None:
        sender.send_until_closed()
        if not self._outbox.abandoned.is_set():
            self._finished = self._outcome is None or sender.close_session(self._outcome)
        self._connection.close()


def _resync_field(resync: object) -> bool | list[str]:
    if isinstance(resync, str):
        return [resync]
    return [str(name) for name in resync] if isinstance(resync, Iterable) else True
