"""Checks a run of events and sorts its numbers by type, ready to become arrays.

`Intake.take` is the only Python that runs for each event, so all that is rare happens elsewhere.
"""

import zlib
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from msgspec import UNSET, Raw

from glitchwatch.scoring.decoding import check_name, small_json
from glitchwatch.scoring.differencing import IGNORED, IS_CHANGE, IS_RESYNC, REFERENCE_SLOTS
from glitchwatch.scoring.entities import Entity, EntityKey, Roster
from glitchwatch.scoring.errors import Invalid, InvalidEvent, Refusal
from glitchwatch.scoring.events import Event
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.panel import Panel

MAX_ENTITY_MODELS = 256  # in the scope `entity`, where each live entity carries a whole model


class Track:
    """The events of one type, as `difference` takes them once they are arrays."""

    def __init__(self, entity_type: str, variables: list[str]) -> None:
        self.type, self.variables = entity_type, variables
        self.columns = {name: column for column, name in enumerate(variables)}
        self.entities: list[Entity] = []
        self.events: list[int] = []
        self.ticks: list[float] = []
        self.numbers: list[Any] = []
        self.fields: list[int] = []
        self.shapes: dict[Hashable, tuple[int, int]] = {}
        """Events of one shape (names, their order and resyncs) share a range of `fields`."""


def entity_bytes(panel: Panel, width: int) -> int:
    return 8 * max(width, 1) * (REFERENCE_SLOTS + panel.memory_slots)


class Intake:
    def __init__(self, panel: Panel, limits: Limits, variables: dict[str, list[str]], roster: Roster) -> None:
        """`variables` lists the session's variables by type, and grows."""
        self._panel, self._limits, self._variables, self._roster = panel, limits, variables, roster
        self._names = {name for names in variables.values() for name in names}
        self._causes: dict[str | None, int] = {None: 0}
        self._capacity = self._entity_capacity()
        self.tracks: dict[str | None, Track] = {}

    def take(self, events: Sequence[Event], first_index: int, first_seq: int) -> None:
        """`first_index` is the first event's place in its batch, and `first_seq` the batch's in the session."""
        tracks, present, causes = self.tracks, self._roster.present, self._causes
        index = first_index
        try:
            for index, event in enumerate(events, first_index):
                numbers = event.values
                if numbers is not None and event.changes is None and not event.resync:
                    shape: Hashable = tuple(numbers)
                elif (numbers := _numbers_of(event)) is not None:
                    resync = event.resync
                    shape = (tuple(numbers), event.changes is None, resync is True or tuple(resync or ()))
                if event.context is not UNSET:
                    event.context = self._checked_context(event.context)
                if numbers is not None:
                    track = tracks.get(event.type) or self._new_track(event.type)
                    first, end = track.shapes.get(shape) or self._new_shape(track, shape, numbers, event)
                    key = (event.type, event.entity)
                    entity = present.get(key) or self._enter(track, key)
                    entity.last_seq = seq = first_seq + index
                    cause = causes[event.cause] if event.cause in causes else self._new_cause(event.cause or "")
                    track.events += (index, entity.row, first, end, cause, len(track.variables))
                    track.ticks.append(seq if event.tick is None else event.tick)
                    track.numbers += numbers.values()
                if event.despawn:
                    self._despawn(event)
        except Invalid as error:
            field = str(error.facts["field"])
            raise InvalidEvent(index, field, str(error).removeprefix(f"{field}: ")) from None

    def _entity_capacity(self) -> int:
        widest = max(map(len, self._variables.values()), default=0)
        capacity = min(self._limits.max_entities, self._limits.max_entity_bytes // entity_bytes(self._panel, widest))
        return max(1, min(capacity, MAX_ENTITY_MODELS) if self._panel.profile.scope == "entity" else capacity)

    def _checked_context(self, context: Raw) -> Raw:
        try:
            return small_json(bytes(context), self._limits.max_context_bytes)
        except Refusal as refusal:
            raise Invalid(f"{refusal}; keep it small", field="context") from None

    def _new_track(self, entity_type: str | None) -> Track:
        name = entity_type or ""
        if name not in self._variables:
            if entity_type is not None:
                check_name("type", entity_type, self._limits)
            if len(self._variables) >= self._limits.max_types:
                limit = f"the limit of {self._limits.max_types} types a session (max-types)"
                raise Invalid(f"{name!r} is over {limit}; name individuals in `entity`", field="type")
        track = self.tracks[entity_type] = Track(name, self._variables.setdefault(name, []))
        return track

    def _new_shape(self, track: Track, shape: Hashable, names: Iterable[str], event: Event) -> tuple[int, int]:
        field, mode = ("values", 0) if event.changes is None else ("changes", IS_CHANGE)
        resynced = set(names if event.resync is True else event.resync or ())
        first = len(track.fields) // 2
        for name in names:
            if name not in track.columns:
                track.columns[name] = IGNORED if name in self._panel.ignored else self._new_column(track, name, field)
            track.fields += (track.columns[name], mode | IS_RESYNC * (name in resynced))
        span = track.shapes[shape] = (first, len(track.fields) // 2)
        return span

    def _new_column(self, track: Track, name: str, field: str) -> int:
        limits = self._limits
        check_name(field, name, limits)
        self._names.add(name)
        if len(self._names) > limits.max_variables:
            limit = f"the limit of {limits.max_variables} variables a session (max-variables)"
            raise Invalid(f"{name!r} is over {limit}; keep ids in `entity`, not in names", field=field)
        track.variables.append(name)
        if (cost := self._panel.cost(len(track.variables))) > limits.max_event_cost:
            problem = f"with {len(track.variables)} variables this profile takes about {cost:.0f} µs an event"
            limit = f"the limit of {limits.max_event_cost} (max-event-cost)"
            raise Invalid(f"{problem}, over {limit}; ignore some, or choose a smaller window", field=field)
        self._capacity = self._entity_capacity()
        return len(track.variables) - 1

    def _enter(self, track: Track, key: EntityKey) -> Entity:
        if key[1] is not None:
            check_name("entity", key[1], self._limits)
        entity = self._roster.enter(key, len(track.entities), self._capacity)
        track.entities.append(entity)
        return entity

    def _new_cause(self, cause: str) -> int:
        check_name("cause", cause, self._limits)
        code = self._causes[cause] = zlib.crc32(cause.encode()) or 1
        return code

    def _despawn(self, event: Event) -> None:
        for field in ("entity", "type", "cause"):
            if (name := getattr(event, field)) is not None:
                check_name(field, name, self._limits)
        self._roster.forget(despawned(event, self._variables))


def _numbers_of(event: Event) -> dict[str, Any] | None:
    if event.values is not None and event.changes is not None:
        raise Invalid("send either values or changes, not both", field="values")
    if event.values is None and event.changes is None and not event.despawn:
        raise Invalid("send either values or changes; only a despawn needs neither", field="values")
    return event.changes if event.values is None else event.values


def despawned(event: Event, types: Iterable[str]) -> list[EntityKey]:
    """Games often know only the id of what is gone, so a bare despawn of a name holds for every type."""
    if event.type is None and event.entity is not None and event.values is None and event.changes is None:
        return [(entity_type or None, event.entity) for entity_type in types]
    return [(event.type, event.entity)]
