"""Where work runs: in local processes, or on a Dask cluster. Any thread may hand work in."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Protocol, TypeVar, cast

from glitchwatch.lab.files import LabError

Result = TypeVar("Result")
Data = TypeVar("Data")

CONNECT_SECONDS = 10
REPLACEMENT_SECONDS = 60  # that a cluster may be without any worker


class WorkFailed(Exception):
    """A call raised, or took its process down."""


class Pool(Protocol):
    size: int
    """How many calls run at once."""

    def share(self, data: Data) -> Data:
        """A stand-in to pass to `run` for data that many calls need."""

    def run(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Wait for a free worker, and for the result. Raises WorkFailed."""

    def close(self) -> None:
        """Give up whatever still runs."""


def _attempt(function: Callable[..., Result], *arguments: object) -> Result | WorkFailed:
    """Errors travel as text, since a user's exception class may not exist on the other side."""
    try:
        return function(*arguments)
    except (Exception, SystemExit) as error:
        is_ours = type(error).__module__.startswith("glitchwatch")  # and so speaks for itself
        return WorkFailed(str(error) if is_ours else f"{type(error).__name__}: {error}")


def _unwrapped(result: Result | WorkFailed) -> Result:
    if isinstance(result, WorkFailed):
        raise result
    return result


def _serve(connection: Connection, threads: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent decides
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, str(threads))
    with suppress(EOFError, OSError):  # the parent is gone
        while True:
            connection.send(_attempt(*connection.recv()))


class _Worker:
    def __init__(self, threads: int) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, threads))
        self.process.start()
        theirs.close()


class LocalPool:
    """Unlike in the standard library's pools, a process that dies fails one call and not all of them."""

    def __init__(self, size: int, threads: int = 1) -> None:
        self.size = size
        self._threads = threads
        self._vacancy = threading.Semaphore(size)
        self._lock = threading.Lock()
        self._workers: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._closed = False

    def share(self, data: Data) -> Data:
        return data

    def _take(self) -> _Worker:
        with self._lock:
            if self._closed:
                raise WorkFailed("interrupted")
            if self._idle:
                return self._idle.pop()
            self._workers.append(_Worker(self._threads))
            return self._workers[-1]

    def run(self, function: Callable[..., Result], *arguments: object) -> Result:
        with self._vacancy:
            worker = self._take()
            try:
                worker.connection.send((function, *arguments))
                result: Result | WorkFailed = worker.connection.recv()
            except (EOFError, OSError):
                worker.process.join()
                worker.connection.close()
                raise WorkFailed(f"its process died with exit code {worker.process.exitcode}") from None
            self._idle.append(worker)
        return _unwrapped(result)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._workers:
            worker.process.kill()
            worker.process.join()


def _same(data: Data) -> Data:
    return data


class DaskPool:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise LabError("--scheduler needs Dask; install Glitchwatch with its `dask` extra") from None
        try:
            self._client: Any = cast(Any, distributed).Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except (OSError, ValueError, TypeError) as error:
            raise LabError(f"found no Dask scheduler with workers at {address}: {error}") from None
        self._one_suspect = threading.Lock()
        self.size = sum(self._client.nthreads().values())

    def share(self, data: Data) -> Data:
        """A task and not a scatter: the scheduler keeps its copy, so the data outlives a worker's crash."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return cast(Data, self._client.submit(_same, data, pure=False))

    def run(self, function: Callable[..., Result], *arguments: object) -> Result:
        from distributed import KilledWorker

        try:
            result: Result | WorkFailed = self._finished(function, *arguments)
        except KilledWorker:
            with self._one_suspect:  # Dask also blames calls that only waited beside the one that crashed
                try:
                    result = self._finished(function, *arguments)
                except KilledWorker:
                    raise WorkFailed("each worker that ran it died") from None
        return _unwrapped(result)

    def _finished(self, function: Callable[..., object], *arguments: object) -> Any:
        """Dask itself would wait for ever for workers that are gone."""
        try:
            future = self._client.submit(_attempt, function, *arguments, pure=False)
            while True:
                with suppress(TimeoutError):
                    return future.result(CONNECT_SECONDS)
                self._client.wait_for_workers(1, timeout=REPLACEMENT_SECONDS)
        except (OSError, CancelledError) as error:
            raise LabError(f"the cluster is gone ({error}); the same command resumes the run") from None

    def close(self) -> None:
        self._client.close()
