"""Events for the clients to carry."""

import json

import msgspec

from glitchwatch.lab.traces import read_trace

NOT_A_NUMBER = {"entity": "p1", "type": "player", "values": {"gold": "NaN"}}  # fails a session whatever the detector


def earning(count, first=0, entity="p1"):
    """A player whose gold rises by 5 a tick."""
    ticks = range(first, first + count)
    return [{"tick": tick, "entity": entity, "type": "player", "values": {"gold": 5 * tick}} for tick in ticks]


def recorded(path):
    return json.loads(msgspec.json.encode(read_trace(path).events))
