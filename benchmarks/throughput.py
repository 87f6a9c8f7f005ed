"""Events per CPU-second over HTTP, beside River's HalfSpaceTrees in-process."""

import time
from collections.abc import Sequence

from river import anomaly, preprocessing

from benchmarks.load import Batches, Deployment, bodies, deployed, drive
from glitchwatch.scoring.events import Event

Plays = Sequence[Sequence[Event]]

WARM_EVENTS = 1000  # each session has had these before anything is timed
PEER_EVENTS = 20_000


def peer_rate(plays: Plays) -> float:
    """HalfSpaceTrees with its defaults behind a MinMaxScaler, scoring and then learning changes made beforehand."""
    events, spent = 0, 0.0
    for play in plays[:3]:
        last: dict[str | None, dict[str, float]] = {}
        changes = []
        for event in play[:PEER_EVENTS]:
            values = {name: float(value) for name, value in (event.values or {}).items()}
            changes.append(
                {name: value - last.get(event.entity, values).get(name, value) for name, value in values.items()}
            )
            last[event.entity] = values
        model = preprocessing.MinMaxScaler() | anomaly.HalfSpaceTrees(seed=1)
        began = time.process_time()
        for change in changes:
            model.score_one(change)
            model.learn_one(change)
        events, spent = events + len(changes), spent + time.process_time() - began
    return events / spent


class Crowd:
    """Many live sessions that play the recordings. Each batch of a session goes to another worker than the last."""

    def __init__(self, deployment: Deployment, plays: Plays, sessions: int) -> None:
        self.deployment, self.plays, self.sessions = deployment, plays, sessions
        self.connections = deployment.connections()
        self.position = 0

    def next_batches(self, size: int) -> Batches:
        """The next batch of every session."""
        encoded = [bodies(play[self.position : self.position + size], size)[0] for play in self.plays]
        self.position += size
        return [(f"s{session}", encoded[session % len(encoded)]) for session in range(self.sessions)]

    def rate(self, size: int, rounds: int = 1) -> float:
        """Events per CPU-second while every worker is kept busy."""
        before = self.deployment.cpu_seconds()
        for _ in range(rounds):
            self.connections.append(self.connections.pop(0))
            drive(self.connections, self.next_batches(size))
        return size * rounds * self.sessions / (self.deployment.cpu_seconds() - before)


def report(plays: Plays, sessions: int) -> None:
    print(f"\nEvents per CPU-second: default profile, 2 workers, {sessions} live sessions")
    for store in ("redis", "sqlite"):
        with deployed(store) as deployment:
            crowd = Crowd(deployment, plays, sessions)
            crowd.rate(WARM_EVENTS)
            for size, turns in ((1000, 3), (100, 7), (1, 3)):
                # In turns with the peer, since a shared machine's speed drifts.
                pairs = [(crowd.rate(size), peer_rate(plays)) for _ in range(turns)]
                rate, peer = sorted(pairs, key=lambda pair: pair[0] / pair[1])[turns // 2]
                print(f"  {store:6} batch {size:4}: {rate:7,.0f} = {rate / peer:4.2f} x HalfSpaceTrees ({peer:,.0f})")
            largest = max(worker.memory_info().rss for worker in deployment.workers)
            print(f"  {store:6} largest worker, its cache full: {largest / 1e6:.0f} MB resident")
