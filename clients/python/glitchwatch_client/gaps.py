"""Which references of the service are out of date, because events were lost on the way to it."""

from .connection import Json

MAX_EXCEPTIONS = 200_000  # bounds memory where entities keep coming; passing it costs each of them one resync

Key = tuple[str | None, str | None, str]


class Gaps:
    """Either every variable is stale or none is, but for a set of exceptions."""

    def __init__(self) -> None:
        self._all_stale = False
        self._exceptions: set[Key] = set()

    def lose_everything(self) -> None:
        self._all_stale = True
        self._exceptions.clear()

    def lose(self, event: Json) -> None:
        if event.get("despawn"):  # the service still holds variables that this event does not name
            self.lose_everything()
        else:
            self._set_stale(_keys(event, "values") | _keys(event, "changes"), stale=True)

    def bridge(self, event: Json) -> None:
        """Make the whole event a resync if it reads a stale variable, as its variables explain each other."""
        if not self._all_stale and not self._exceptions:
            return
        keys = _keys(event, "values")
        if any((key in self._exceptions) != self._all_stale for key in keys):
            event["resync"] = True
            self._set_stale(keys, stale=False)

    def _set_stale(self, keys: set[Key], *, stale: bool) -> None:
        if stale == self._all_stale:
            self._exceptions -= keys
        else:
            self._exceptions |= keys
        if len(self._exceptions) > MAX_EXCEPTIONS:
            self.lose_everything()


def _keys(event: Json, field: str) -> set[Key]:
    return {(event.get("type"), event.get("entity"), variable) for variable in event.get(field, ())}
