"""Reads an object's attributes and tracks those that changed."""

from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter, itemgetter
from typing import Any, SupportsFloat

_NEVER_TRACKED = object()


class Watcher:
    """Made by `Session.watch`. Like `track`, its methods never wait or raise."""

    def __init__(
        self, target: Any, attributes: Iterable[str], track: Callable[..., bool], refuse: Callable[[str], None]
    ) -> None:
        getter = itemgetter if isinstance(target, Mapping) else attrgetter
        self._readers = {name: getter(name) for name in attributes}
        self._target = target
        self._track = track
        self._refuse = refuse
        self._tracked: dict[str, object] = {}

    def sample(
        self,
        tick: SupportsFloat | None = None,
        *,
        cause: str | None = None,
        resync: bool = False,
        context: object = None,
    ) -> None:
        """Track what changed since the last sample; with `resync`, everything."""
        if resync:
            self._tracked.clear()
        try:
            changed = {
                name: value
                for name, read in self._readers.items()
                if _differs(value := read(self._target), self._tracked.get(name, _NEVER_TRACKED))
            }
        except Exception as error:
            self._refuse(repr(error))
            return
        if changed and self._track(changed, tick=tick, cause=cause, resync=resync, context=context):
            self._tracked |= changed

    def despawn(self, tick: SupportsFloat | None = None) -> None:
        self._tracked.clear()
        self._track(tick=tick, despawn=True)


def _differs(new: object, old: object) -> bool:
    both_nan = new != new and old != old
    return new != old and not both_nan
