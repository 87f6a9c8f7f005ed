"""Runs the application: under gunicorn, or on Windows under waitress."""

import sys
import threading
from typing import Any

from flask import Flask

from glitchwatch.scoring.janitor import Janitor
from glitchwatch.scoring.service import Service

THREADS = 8
KEEP_ALIVE_SECONDS = 75  # longer than the 60 of common load balancers, which must be the ones to hang up


def _start_janitor(service: Service) -> None:
    threading.Thread(target=Janitor(service).run, args=(threading.Event(),), name="janitor", daemon=True).start()


def run_waitress(app: Flask, service: Service, host: str, port: int) -> None:
    import waitress

    _start_janitor(service)
    waitress.serve(app, host=host, port=port, threads=THREADS)


def run_gunicorn(app: Flask, service: Service, host: str, port: int, workers: int) -> None:
    from gunicorn.app.base import BaseApplication

    settings = {
        "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
        "workers": workers,
        "worker_class": "gthread",
        "threads": THREADS,
        "keepalive": KEEP_ALIVE_SECONDS,
        "preload_app": True,
        "loglevel": "warning",
        "control_socket_disable": True,
        "post_worker_init": lambda worker: _start_janitor(service),
    }

    class Application(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in settings.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return app

    Application().run()


def run(app: Flask, service: Service, host: str, port: int, workers: int) -> None:
    if sys.platform == "win32":
        run_waitress(app, service, host, port)
    else:
        run_gunicorn(app, service, host, port, workers)
