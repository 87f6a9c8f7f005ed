"""`glitchwatch demo`."""

import logging
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from glitchwatch.cli.compiling import announced_warm_up
from glitchwatch.cli.terminal import explaining, say, show_table

if TYPE_CHECKING:
    from glitchwatch.lab.demo import Demonstration

HOST = "127.0.0.1"


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="If taken, a free one.")
@click.option("--stay/--no-stay", default=None, help="Keep serving until Ctrl-C. Default: only on a terminal.")
def demo(port: int, stay: bool | None) -> None:
    """Start the service, and play it a game with a few planted bugs.

    The store is temporary, so nothing is kept.
    """
    from glitchwatch.lab.demo import GAME, SESSION, demonstrate

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` too removes the store
    with explaining(), _service(port) as bound:
        address = f"http://{HOST}:{bound}"
        say(f"Playing a year of OpenTTD into the service at {address}")
        _show(demonstrate(HOST, bound))
        say(f"Web UI:       {address}/")
        say(f"This session: {address}/#/games/{GAME}/sessions/{SESSION}")
        if sys.stdout.isatty() if stay is None else stay:
            say("Serving until Ctrl-C.")
            with suppress(KeyboardInterrupt):
                while True:
                    time.sleep(60)
        else:
            say("The service now stops; `glitchwatch demo --stay` keeps it up.")


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError:
        return socket.create_server((HOST, 0))


@contextmanager
def _service(port: int) -> Iterator[int]:
    """The service in a thread, on a socket that is ours before any event is sent. Yields its port."""
    from werkzeug.serving import make_server

    from glitchwatch.api.access import Access
    from glitchwatch.api.app import create_app
    from glitchwatch.scoring.profiles import BUILT_IN
    from glitchwatch.scoring.service import Service
    from glitchwatch.store import open_store
    from glitchwatch.web import pages

    announced_warm_up([BUILT_IN["default"]])
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    with (
        TemporaryDirectory(prefix="glitchwatch-demo-", ignore_cleanup_errors=True) as folder,
        _listen(port) as listener,
    ):
        app = create_app(Service(open_store(f"sqlite:///{folder}/demo.db")), Access([]), [pages])
        bound = listener.getsockname()[1]
        server = make_server(HOST, bound, app, threaded=True, fd=listener.fileno())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield bound
        finally:
            server.shutdown()


def _show(run: "Demonstration") -> None:
    rows = []
    for fault in run.faults:
        event, verdict = run.trace.events[fault.index], run.anomalies.get(fault.index)
        planted = f"{fault.kind}: {fault.variable} {fault.faulty:+,}, not {fault.honest:+,}"
        found = verdict.findings[0].message if verdict and verdict.findings else "MISSED"
        rows.append((event.tick, event.entity, planted, found))
    say()
    show_table(("Tick", "Company", "Planted bug", "What Glitchwatch said"), rows)
    hits = sum(fault.index in run.anomalies for fault in run.faults)
    honest = len(run.trace.events) - len(run.faults)
    say()
    say(f"Found {hits} of {len(run.faults)} planted bugs. Verdict on the session: {run.verdict}.")
    say(f"It also flagged {len(run.anomalies) - hits} of the {honest:,} honest events.")
