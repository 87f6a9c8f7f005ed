"""What to provision, in CPU, Redis memory and worker memory: `python -m benchmarks.sizing [RECORDING]`."""

import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import psutil
import redis
import requests

from benchmarks.load import bodies, seconds
from glitchwatch.lab import recordings
from glitchwatch.lab.traces import read_trace
from glitchwatch.scoring.events import Event
from glitchwatch.scoring.limits import DEFAULT_LIMITS, MIB
from tests.ops.watching import memory_bytes, workers
from tests.servers import RedisServer, Server, fresh_name, wait_until

SESSIONS = 8
WARM_EVENTS = 1000
FLOOD_CLIENTS = 64


def cpu_seconds(pid: int) -> float:
    return float(sum(psutil.Process(pid).cpu_times()[:2]))


@dataclass
class Pod:
    """One worker and a Redis with an append-only file, as in the chart. Batches carry idempotency keys."""

    server: Server
    store: RedisServer
    worker: int
    http: requests.Session

    def url(self, session: object) -> str:
        return f"{self.server.url}/v1/games/bench/sessions/{session}/events"

    def send(self, name: str, events: Sequence[Event], size: int) -> None:
        for body in bodies(events, size):
            for number in range(SESSIONS):
                self.http.post(
                    self.url(f"{name}-{number}"), body, headers={"Idempotency-Key": fresh_name()}
                ).raise_for_status()

    def stored_bytes(self) -> int:
        with redis.Redis(port=self.store.port) as control:
            return int(control.info("memory")["used_memory_dataset"])


@contextmanager
def running_pod() -> Iterator[Pod]:
    with tempfile.TemporaryDirectory() as folder, RedisServer(folder, "--appendonly", "yes") as store:  # noqa: SIM117
        with Server(store.url) as server, requests.Session() as http:
            yield Pod(server, store, wait_until(lambda: workers(server))[0], http)


def report_costs(pod: Pod, play: list[Event]) -> None:
    print("\n| Batch | Service µs an event | Redis µs an event | Redis bytes an event |\n|---|---|---|---|")
    for size, count in ((1, 500), (10, 3000), (100, 10_000), (1000, 20_000)):
        pod.send(f"batch{size}", play[:WARM_EVENTS], WARM_EVENTS // 20)

        def spent() -> tuple[float, ...]:
            return cpu_seconds(pod.worker) * 1e6, cpu_seconds(pod.store.process.pid) * 1e6, pod.stored_bytes()

        before = spent()
        pod.send(f"batch{size}", play[WARM_EVENTS : WARM_EVENTS + count], size)
        each = [(now - then) / count / SESSIONS for now, then in zip(spent(), before, strict=True)]
        print(f"| {size:,} | " + " | ".join(f"{figure:,.{int(figure < 10)}f}" for figure in each) + " |")


def report_sessions(pod: Pod, play: list[Event]) -> None:
    print("\n| Events in a session | Redis KB |\n|---|---|")
    before, sent = pod.stored_bytes(), 0
    for total in (100, 1000, 10_000, DEFAULT_LIMITS.kept_events, len(play)):
        pod.send("growing", play[sent:total], 100)
        sent = total
        print(f"| {total:,} | {(pod.stored_bytes() - before) / SESSIONS / 1000:,.0f} |")


def report_crowding(pod: Pod, play: list[Event]) -> None:
    (huge,), small = bodies(play[: DEFAULT_LIMITS.max_events], DEFAULT_LIMITS.max_events), cycle(bodies(play[:200], 1))

    def wait_ms() -> float:
        return 1000 * seconds(lambda: pod.http.post(pod.url("small"), next(small)).raise_for_status())

    alone, beside = [wait_ms() for _ in range(200)], []
    with ThreadPoolExecutor(16) as pool:
        flood = [pool.submit(requests.post, pod.url("huge"), huge) for _ in range(32)]
        while not all(each.done() for each in flood):
            beside.append(wait_ms())
    print(f"\nOne event, median: {statistics.median(alone):.1f} ms alone, ", end="")
    print(f"{statistics.median(beside):.1f} ms beside 16 writers of the largest batches to one session")

    padded = huge.ljust(DEFAULT_LIMITS.max_body_bytes)
    with ThreadPoolExecutor(FLOOD_CLIENTS) as pool:
        answers = list(pool.map(lambda number: requests.post(pod.url(number), padded), range(2 * FLOOD_CLIENTS)))
    print(f"{FLOOD_CLIENTS} clients with the largest bodies: {sum(a.status_code == 429 for a in answers)} ", end="")
    print(f"of {len(answers)} refused, the worker at most {memory_bytes(pod.worker) / MIB:.0f} MiB")


def main() -> None:
    recording = read_trace(Path(sys.argv[1]) if len(sys.argv) > 1 else recordings.OPENTTD).events
    play = list(islice(cycle(recording), 2 * DEFAULT_LIMITS.kept_events))
    variables = {name for event in recording for name in event.values or event.changes or ()}
    print(f"{len(recording):,} events of {len(variables)} variables, repeated as needed")
    with running_pod() as pod:
        print(f"Start: {cpu_seconds(pod.server.process.pid):.1f} CPU-seconds")
        report_costs(pod, play)
        report_sessions(pod, play)
        resident = psutil.Process(pod.server.process.pid).memory_info().rss
        own = psutil.Process(pod.worker).memory_full_info().uss
        print(f"\nMemory: {resident / MIB:.0f} MiB, and {own / MIB:.0f} MiB more for the worker")
        report_crowding(pod, play)


if __name__ == "__main__":
    main()
