"""How the cost of an event grows with a session's length, entities and variables."""

import random
from collections.abc import Sequence
from itertools import cycle, islice

from benchmarks.load import Deployment, bodies, deployed
from benchmarks.throughput import Plays
from glitchwatch.scoring.events import Event

BATCH = 1000
TIMED_BATCHES = 100


def _synthetic(entities: int, variables: int) -> list[Event]:
    """Random entities trade: each event moves one good and gold, at that good's price."""
    rng = random.Random(1)
    levels = [[1000] * variables for _ in range(entities)]
    events = []
    for tick in range(2 * TIMED_BATCHES * BATCH):
        entity, good, amount = rng.randrange(entities), rng.randrange(1, variables), rng.choice([-2, -1, 1, 2])
        own = levels[entity]
        own[good] += amount
        own[0] -= amount * (5 + good)
        events.append(Event(tick, f"e{entity}", values={"v0": own[0], f"v{good}": own[good]}))
    return events


def _microseconds(deployment: Deployment, session: str, batches: Sequence[bytes]) -> float:
    connections, before = deployment.connections(), deployment.cpu_seconds()
    for connection, body in zip(cycle(connections), batches):
        connection.post(session, body)
    return 1e6 * (deployment.cpu_seconds() - before) / (len(batches) * BATCH)


def report(plays: Plays) -> None:
    print("\nCPU µs an event as a session grows: Redis, batch 1000, workers taking turns")
    with deployed("redis") as deployment:
        # The same events at both ends, each recording under its own entities' fresh start.
        restarted = [
            [Event(entity=name, despawn=True) for name in {e.entity for e in play}] + list(play) for play in plays
        ]
        lap = list(islice(cycle(bodies([event for play in restarted for event in play], BATCH)), TIMED_BATCHES))
        first, *_, last = (_microseconds(deployment, "long", lap) for _ in range(11))
        print(f"  the first 100,000 events {first:.1f}, those after the millionth {last:.1f} = {last / first:.2f} x")

        costs = {}
        for entities, variables in ((10, 10), (10_000, 10), (10, 100)):
            batches, session = bodies(_synthetic(entities, variables), BATCH), f"e{entities}v{variables}"
            _microseconds(deployment, session, batches[:TIMED_BATCHES])
            cost = costs[entities, variables] = _microseconds(deployment, session, batches[TIMED_BATCHES:])
            print(f"  {entities:6,} entities, {variables:3} variables: {cost:.1f} = {cost / costs[10, 10]:.2f} x")
