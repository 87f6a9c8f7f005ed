"""Latency at half of full load, and what a second worker adds."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.load import Connection, deployed, seconds
from benchmarks.throughput import WARM_EVENTS, Crowd, Plays

Batches = list[tuple[str, bytes]]

SESSIONS = 400


def _drive(connections: list[Connection], batches: Batches, interval: float) -> list[float]:
    """Post one batch every `interval`. A latency counts from when its batch was due, so a stall hides nothing."""
    start = time.perf_counter() + 0.01

    def drive(lane: int) -> list[float]:
        latencies, free = [], 0.0
        for turn in range(lane, len(batches), len(connections)):
            due = start + turn * interval
            time.sleep(max(0.0, due - time.perf_counter()))
            began = due if free > due else time.perf_counter()  # oversleeping is the generator's own delay
            connections[lane].post(*batches[turn])
            free = time.perf_counter()
            latencies.append(free - began)
        return latencies

    with ThreadPoolExecutor(len(connections)) as pool:
        return [latency for lane in pool.map(drive, range(len(connections))) for latency in lane]


def _rounds(crowd: Crowd, size: int, rounds: int) -> Batches:
    return [batch for _ in range(rounds) for batch in crowd.next_batches(size)]


def _full_load(crowd: Crowd, size: int, rounds: int) -> float:
    """Requests a second when each worker always has one waiting."""
    connections, batches = crowd.deployment.connections(each=2), _rounds(crowd, size, rounds)
    return len(batches) / seconds(lambda: _drive(connections, batches, 0))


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
                latencies = _drive(deployment.connections(), _rounds(crowd, size, 15), 1 / half)
                median, worst = 1000 * np.percentile(latencies, [50, 99])
                print(f"  batch {size:3} at half load, {half:,.0f} requests/s: p50 {median:.1f} ms, p99 {worst:.1f} ms")
    one, two = full_rates
    print(f"  batch 1000: one worker {one:,.0f} events/s, two {two:,.0f} = {two / one:.2f} x")
