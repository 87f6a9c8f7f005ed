"""Stands between a client and the real service, records each request, and plays faults."""

import gzip
import json
import threading
import time
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests

LOSE_ANSWER = "the service gets the request, and the client no answer"


@dataclass
class Seen:
    path: str
    headers: dict
    body: dict
    port: int
    at: float
    status: int | None = None
    """What the service answered, if the request got there."""


class Relay(ThreadingHTTPServer):
    """Each of `faults` meets one request: LOSE_ANSWER, None for no fault, or (status, headers) to answer with."""

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream = upstream
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.seen = []
        self.faults = deque()
        self.flowing = threading.Event()
        self.flowing.set()

    def delivered(self):
        """The events that the service took, as they were written."""
        batches = {seen.headers["Idempotency-Key"]: seen.body for seen in self.seen if seen.status == 200}
        return [event for batch in batches.values() for event in batch.get("events", [])]

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.flowing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        relay = self.server
        packed = self.rfile.read(int(self.headers["Content-Length"]))
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        seen = Seen(self.path, headers, json.loads(gzip.decompress(packed)), self.client_address[1], time.monotonic())
        relay.seen.append(seen)
        relay.flowing.wait()
        fault = relay.faults.popleft() if relay.faults else None
        if isinstance(fault, tuple):
            self.answer(*fault, b"<html>from a proxy</html>")
            return
        response = requests.post(relay.upstream + self.path, data=packed, headers=headers, timeout=120)
        seen.status = response.status_code
        if fault == LOSE_ANSWER:
            self.close_connection = True
        else:
            self.answer(response.status_code, {}, response.content)

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
