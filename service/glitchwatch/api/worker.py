"""gunicorn's threaded worker, with deadlines for clients. The plain one waits for them without end."""

import select
import socket
import time
from contextlib import suppress
from typing import Any

from gunicorn import util
from gunicorn.workers.gthread import ThreadWorker

from glitchwatch.api.capacity import CROWDED_CLIENT_SECONDS

CHECK_SECONDS = 0.5
LINGER_MILLISECONDS = 20
MOST_BUSY_THREADS = 32  # past this, connections take turns through the main loop
TIMEOUTS_TO_ANSWER = 10  # for the wait, the work and a long download together


def _shut(connection: socket.socket, direction: int) -> None:
    with suppress(OSError):
        connection.shutdown(direction)


class Worker(ThreadWorker):  # type: ignore[misc]
    client_timeout: float

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._served_since: dict[socket.socket, float] = {}
        self._checked = 0.0

    def handle(self, conn: Any) -> Any:
        """Serve a connection while it is busy. Handing it to the main loop and back costs a tenth of a request."""
        while (outcome := self._serve_request(conn)) is True and self._sends_again_soon(conn):
            pass
        return outcome

    def _sends_again_soon(self, conn: Any) -> bool:
        if not self.alive or len(self._served_since) > MOST_BUSY_THREADS or conn.parser.unreader.buf.tell():
            return False
        waiting = select.poll()
        waiting.register(conn.sock, select.POLLIN)
        return bool(waiting.poll(LINGER_MILLISECONDS))

    def _serve_request(self, conn: Any) -> Any:
        self._served_since[conn.sock] = time.monotonic()
        try:
            if not (stays_open := super().handle(conn)):
                # gunicorn would wait for the client's goodbye in its main loop, and so keep all others waiting.
                with suppress(OSError):
                    util.close_graceful(conn.sock.dup())
                _shut(conn.sock, socket.SHUT_RD)
            return stays_open
        finally:
            del self._served_since[conn.sock]

    def notify(self) -> None:
        """The main loop calls this at least once a second."""
        super().notify()
        if (now := time.monotonic()) - self._checked > CHECK_SECONDS:
            self._checked = now
            self._cut_off_slow_clients(now)

    def _cut_off_slow_clients(self, now: float) -> None:
        served = self._served_since.copy()
        timeout = CROWDED_CLIENT_SECONDS if len(served) >= self.cfg.threads else self.client_timeout
        for connection, since in served.items():
            if now - since > TIMEOUTS_TO_ANSWER * self.client_timeout:
                _shut(connection, socket.SHUT_RDWR)
            elif now - since > timeout:
                _shut(connection, socket.SHUT_RD)  # a request that has arrived whole is still answered
