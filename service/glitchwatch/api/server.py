"""Runs the application: under gunicorn, or on Windows under waitress."""

import ctypes
import itertools
import platform
import socket
import sys
import threading
from contextlib import suppress
from typing import Any, NamedTuple

from flask import Flask

from glitchwatch.api import metrics
from glitchwatch.api.capacity import Capacity
from glitchwatch.scoring.janitor import Janitor
from glitchwatch.scoring.service import Service

KEEP_ALIVE_SECONDS = 75  # longer than the 60 of common load balancers, which must be the ones to hang up
DRAIN_SECONDS = 30
HUNG_SECONDS = 120  # compiling a detector on a busy machine can hold up a worker's heartbeat for long
SWITCH_SECONDS = 0.001  # a small request needs the GIL a dozen times, and waits this long for each beside a huge one
WANTED_FILES = 16_384
WAITRESS_THREADS = 64
M_ARENA_MAX, ARENAS = -8, 2  # glibc would give each thread a heap of its own, and each keeps its largest size


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def check_free(self) -> None:
        """Raise OSError now if it cannot be listened on, and not after the detectors have loaded."""
        with socket.socket(socket.AF_INET6 if ":" in self.host else socket.AF_INET) as probe:
            if sys.platform != "win32":  # where it would let two servers share the port
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(self)


def _start_janitor(service: Service) -> None:
    threading.Thread(target=Janitor(service).run, name="janitor", daemon=True).start()


def run_waitress(app: Flask, service: Service, address: Address, capacity: Capacity) -> None:
    import waitress

    _start_janitor(service)
    waitress.serve(
        app,
        listen=str(address),
        threads=WAITRESS_THREADS,
        connection_limit=capacity.max_requests,
        channel_timeout=capacity.client_timeout,
    )


def _raise_file_limit() -> int:
    """How many files a worker may have open. The usual 1,024 would not do for a connection from each game server."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, WANTED_FILES)), hard))
    return min(resource.getrlimit(resource.RLIMIT_NOFILE)[0], WANTED_FILES)


def run_gunicorn(app: Flask, service: Service, address: Address, capacity: Capacity, workers: int) -> None:
    from gunicorn.app.base import BaseApplication
    from gunicorn.glogging import Logger

    from glitchwatch.api.worker import Worker

    class RootLogger(Logger):  # type: ignore[misc]
        def setup(self, cfg: Any) -> None:
            super().setup(cfg)
            self.error_log.handlers.clear()
            self.error_log.propagate = True

    def prepare(arbiter: Any, worker: Any) -> None:
        taken = {other.seat for other in arbiter.WORKERS.values()}
        worker.seat = next(seat for seat in itertools.count() if seat not in taken)
        worker.client_timeout = capacity.client_timeout
        if worker.age > workers:
            metrics.WORKER_RESTARTS.inc()

    def begin(worker: Any) -> None:
        metrics.take_seat(worker.seat)
        _start_janitor(service)

    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, ARENAS)
    connections = _raise_file_limit() // 2  # the rest is for the store, and for the threads' own use
    settings = {
        "bind": str(address),
        "workers": workers,
        "worker_class": Worker,
        # Threads start when needed. Those beyond max_requests receive bodies, refuse and answer probes.
        "threads": min(2 * capacity.max_requests + 16, connections // 2),
        "worker_connections": connections,
        "keepalive": KEEP_ALIVE_SECONDS,
        "graceful_timeout": DRAIN_SECONDS,
        "timeout": HUNG_SECONDS,
        "limit_request_line": 8190,  # gunicorn's most; three long names in another script are over its default
        "preload_app": True,
        "logger_class": RootLogger,
        "loglevel": "warning",
        "control_socket_disable": True,
        "pre_fork": prepare,
        "post_worker_init": begin,
    }

    class Application(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in settings.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return app

    Application().run()


def run(app: Flask, service: Service, address: Address, capacity: Capacity, workers: int) -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    if sys.platform == "win32":
        run_waitress(app, service, address, capacity)
    else:
        run_gunicorn(app, service, address, capacity, workers)
