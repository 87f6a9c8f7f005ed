"""Real servers on loopback, for tests and benchmarks."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import requests

START_SECONDS = 240  # a first start compiles kernels


def fresh_name():
    return uuid.uuid4().hex


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} seconds"
        time.sleep(0.02)
    return result


class Process:
    """A server that runs inside a `with`. It can be killed, and started again on the same port."""

    def __init__(self, command, port, environment=None):
        self.command, self.port, self.environment = command, port, environment or {}
        self._output = tempfile.TemporaryFile("a+")  # noqa: SIM115 - closed on leaving the `with`

    def start(self):
        inherited = {name: value for name, value in os.environ.items() if name != "GLITCHWATCH_API_KEYS"}
        self.process = subprocess.Popen(
            self.command,
            env=inherited | self.environment,
            stdout=self._output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        wait_until(self._answers, START_SECONDS)
        return self

    def output(self):
        self._output.seek(0)
        return self._output.read()

    def kill(self):
        """kill -9, for its workers too."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        wait_until(lambda: not self._listens())

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def _answers(self):
        assert self.process.poll() is None, f"{self.command[0]} ended:\n{self.output()}"
        return self._listens()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self._output.close()


class RedisServer(Process):
    def __init__(self, folder, *options, program="redis-server"):
        assert shutil.which(program), f"{program} is missing; `make test` installs it"
        port = free_port()
        command = [program, "--port", str(port), "--bind", "127.0.0.1", "--dir", str(folder), "--save", "", *options]
        super().__init__(command, port)
        self.url = f"redis://127.0.0.1:{port}"


class Server(Process):
    """`glitchwatch serve`."""

    def __init__(self, store, *options, workers=1, environment=None):
        port = free_port()
        program = shutil.which("glitchwatch", path=Path(sys.executable).parent)
        command = [program, "serve", "--port", str(port), "--store", store, "--workers", str(workers), *options]
        super().__init__(command, port, environment)
        self.url = f"http://127.0.0.1:{port}"

    def game(self, name=None):
        return Game(self.url, name or fresh_name())


class Game:
    """Calls the routes of one game."""

    def __init__(self, url, name):
        self.name, self.url = name, f"{url}/v1/games/{name}"

    def call(self, method, path, body=None, **options):
        return requests.request(method, self.url + path, json=body, timeout=120, **options)

    def ok(self, method, path, body=None, **options):
        response = self.call(method, path, body, **options)
        assert response.ok, response.text
        return response.json() if response.content else None

    def get(self, path, **query):
        return self.ok("GET", path, params=query)

    def send(self, session, events, batch=1000, **settings):
        """Post events, and return their verdicts."""
        batches = ({**settings, "events": events[start : start + batch]} for start in range(0, len(events), batch))
        return [v for body in batches for v in self.ok("POST", f"/sessions/{session}/events", body)["verdicts"]]
