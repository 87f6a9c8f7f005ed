"""Latency at half of full load, and what a second worker adds."""

import numpy as np

from benchmarks.load import Batches, deployed, drive, seconds
from benchmarks.throughput import WARM_EVENTS, Crowd, Plays

SESSIONS = 400


def _rounds(crowd: Crowd, size: int, rounds: int) -> Batches:
    return [batch for _ in range(rounds) for batch in crowd.next_batches(size)]


def _full_load(crowd: Crowd, size: int, rounds: int) -> float:
    """Requests a second when each worker always has one waiting."""
    connections, batches = crowd.deployment.connections(each=2), _rounds(crowd, size, rounds)
    return len(batches) / seconds(lambda: drive(connections, batches))


def report(plays: Plays) -> None:
    print(f"\nLatency and scaling: Redis, {SESSIONS} live sessions")
    full_rates = []
    for workers in (1, 2):
        with deployed("redis", workers) as deployment:
            crowd = Crowd(deployment, plays, SESSIONS)
            crowd.rate(WARM_EVENTS, 1)
            full_rates.append(1000 * _full_load(crowd, 1000, 2))
            for size in (100, 1) if workers == 2 else ():
                half = _full_load(crowd, size, 5) / 2
                latencies = drive(deployment.connections(), _rounds(crowd, size, 15), 1 / half)
                median, worst = 1000 * np.percentile(latencies, [50, 99])
                print(f"  batch {size:3} at half load, {half:,.0f} requests/s: p50 {median:.1f} ms, p99 {worst:.1f} ms")
    one, two = full_rates
    print(f"  batch 1000: one worker {one:,.0f} events/s, two {two:,.0f} = {two / one:.2f} x")
