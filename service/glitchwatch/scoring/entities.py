"""What a session remembers of each live entity. Each is a part of its own, so a batch moves only those it names."""

import struct
from collections.abc import Iterable, Sequence

import numpy as np

from glitchwatch.scoring.parts import Parts
from glitchwatch_detectors.contract import Floats

EntityKey = tuple[str | None, str | None]
"""A type and a name; None is the default of either."""

PREFIX = "entity:"
_HEADER = struct.Struct("<qq")  # the seq of its last event, and the bytes of its memory

# Finding the idlest means reading all entities, so room is made for many newcomers at once.
FORGOTTEN_SHARE = 1 / 16


def part_name(key: EntityKey) -> str:
    entity_type = key[0] or ""
    return f"{PREFIX}{len(entity_type)}:{entity_type}{key[1] or ''}"


class Entity:
    """One life of an entity, from its first event until it is forgotten."""

    __slots__ = ("alive", "last_seq", "memory", "model", "part", "row")

    def __init__(self, part: str, record: bytes | None, row: int) -> None:
        self.part, self.row, self.alive = part, row, True
        self.last_seq, self.memory, self.model = 0, b"", b""
        if record is not None:
            self.last_seq, size = _HEADER.unpack_from(record)
            self.memory, self.model = record[_HEADER.size : _HEADER.size + size], record[_HEADER.size + size :]


def load_memory(entities: Sequence[Entity], width: int, slots: int) -> Floats:
    size = width * slots * np.dtype(np.float64).itemsize
    joined = bytearray().join([entity.memory.ljust(size, b"\0") for entity in entities])
    return np.ndarray((len(entities), width, slots), np.float64, joined)


def save(entities: Sequence[Entity], memory: Floats, parts: Parts) -> None:
    joined, size = memory.tobytes(), memory[0].nbytes
    for entity in entities:
        if entity.alive:
            own = joined[entity.row * size : (entity.row + 1) * size]
            parts.put(entity.part, _HEADER.pack(entity.last_seq, size) + own + entity.model)


class Roster:
    """Who is alive, while a run of events is taken in."""

    def __init__(self, parts: Parts, living: int) -> None:
        self._parts = parts
        self.living = living
        self.present: dict[EntityKey, Entity] = {}
        """Those that the run has named so far."""

    def enter(self, key: EntityKey, row: int, capacity: int) -> Entity:
        part = part_name(key)
        record = self._parts.get(part)
        if record is None:
            if self.living >= capacity:
                self._forget_idlest(self.living - capacity + 1 + int(capacity * FORGOTTEN_SHARE))
            self.living += 1
        entity = self.present[key] = Entity(part, record, row)
        return entity

    def forget(self, keys: Iterable[EntityKey]) -> None:
        for key in keys:
            part, entity = part_name(key), self.present.pop(key, None)
            if entity is not None or self._parts.get(part) is not None:
                self._drop(part, entity)

    def _drop(self, part: str, entity: Entity | None) -> None:
        if entity is not None:
            entity.alive = False
        self._parts.put(part, None)
        self.living -= 1

    def _forget_idlest(self, count: int) -> None:
        last_seqs = {part: _HEADER.unpack_from(record)[0] for part, record in self._parts.starting_with(PREFIX).items()}
        last_seqs |= {entity.part: entity.last_seq for entity in self.present.values()}
        keys = {entity.part: key for key, entity in self.present.items()}
        for part in sorted(last_seqs, key=last_seqs.__getitem__)[:count]:
            self._drop(part, self.present.pop(keys[part]) if part in keys else None)
