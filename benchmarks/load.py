"""Bounded load on a service on loopback, and what it costs the processes that serve it."""

import socket
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import msgspec
import psutil

from glitchwatch.scoring.events import Batch, Event
from tests.servers import RedisServer, Server, wait_until

Batches = list[tuple[str, bytes]]
"""Sessions' names, each with a body."""


class Connection:
    """As little of HTTP as will do, so that the load generator leaves the cores to the service."""

    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port), timeout=120)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._answers = self._socket.makefile("rb")

    def call(self, method: str, path: str, body: bytes = b"") -> bytes:
        head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        self._socket.sendall(head.encode() + body)
        status, length = self._answers.readline(), 0
        while (line := self._answers.readline().lower()).strip():
            if line.startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
        answer = self._answers.read(length)
        if b" 200 " not in status:
            raise RuntimeError(f"{status!r}: {answer[:300]!r}")
        return answer

    def post(self, session: str, body: bytes) -> bytes:
        return self.call("POST", f"/v1/games/bench/sessions/{session}/events", body)


@dataclass
class Deployment:
    port: int
    main: psutil.Process
    store: list[psutil.Process]

    @property
    def workers(self) -> list[psutil.Process]:
        return self.main.children()

    def cpu_seconds(self) -> float:
        """Of the service and its store together, the kernel's share included."""
        return sum(sum(process.cpu_times()[:2]) for process in (self.main, *self.workers, *self.store))

    def connections(self, each: int = 1) -> list[Connection]:
        """This many to every worker, interleaved, since the kernel would give most of them to one."""
        by_worker: dict[int, list[Connection]] = {worker.pid: [] for worker in self.workers}
        for _ in range(2000):
            connection = Connection(self.port)
            connection.call("GET", "/healthz")
            local = connection._socket.getsockname()
            owner = next(w for w in self.workers if any(link.raddr == local for link in w.net_connections("tcp")))
            by_worker[owner.pid].append(connection)
            if all(len(own) >= each for own in by_worker.values()):
                return [own[number] for number in range(each) for own in by_worker.values()]
        raise RuntimeError("a worker took no connections")


@contextmanager
def deployed(store: str, workers: int = 2) -> Iterator[Deployment]:
    """A fresh service with default settings, on "redis" or "sqlite"."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        redis = [stack.enter_context(RedisServer(folder))] if store == "redis" else []
        server = stack.enter_context(Server(redis[0].url if redis else f"sqlite:///{folder}/store.db", workers=workers))
        deployment = Deployment(
            server.port, psutil.Process(server.process.pid), [psutil.Process(r.process.pid) for r in redis]
        )
        wait_until(lambda: len(deployment.workers) == workers)
        yield deployment


def bodies(events: Sequence[Event], size: int, **settings: str) -> list[bytes]:
    """Whole batches only."""
    starts = range(0, len(events) - size + 1, size)
    return [msgspec.json.encode(Batch(list(events[start : start + size]), **settings)) for start in starts]  # type: ignore[arg-type]


def drive(connections: list[Connection], batches: Batches, interval: float = 0) -> list[float]:
    """Post one batch every `interval`. A latency counts from when its batch was due, so a stall hides nothing."""
    start = time.perf_counter() + 0.01

    def drive_lane(lane: int) -> list[float]:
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
        return [latency for lane in pool.map(drive_lane, range(len(connections))) for latency in lane]


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began
