"""Events for tests."""

import random

import msgspec

from glitchwatch.scoring.events import Batch, Event

NAN = {"changes": {"gold": "NaN"}}


def shop(count=600, seed=1, price=20):
    """A player buys potions at a fixed price, or loots some gold."""
    rng = random.Random(seed)
    bought = (rng.randint(1, 5) * (rng.random() < 0.6) for _ in range(count))
    return [{"changes": {"gold": -price * n, "potions": n} if n else {"gold": rng.randint(5, 60)}} for n in bought]


def structs(events):
    return msgspec.json.decode(msgspec.json.encode(events), type=list[Event])


def batch(events, **settings):
    return Batch(structs(events), **settings)
