"""`glitchwatch serve`, `glitchwatch compile` and `glitchwatch openapi`."""

import dataclasses
import gc
import logging
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import platformdirs

from glitchwatch.api.capacity import Capacity
from glitchwatch.cli.compiling import announced_warm_up
from glitchwatch.cli.stores import with_password
from glitchwatch.scoring.limits import Limits
from glitchwatch.store import open_store
from glitchwatch.store.interface import StoreError

log = logging.getLogger(__name__)

Command = Callable[..., None]

MOST_DEFAULT_WORKERS = 4
STORE_RETRY_SECONDS = 1
YOUNG_OBJECTS = 50_000  # more than a batch makes, so that the collector does not walk each batch
THREAD_POOL_SIZES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def _default_store() -> str:
    return f"sqlite:///{Path(platformdirs.user_data_dir('glitchwatch', appauthor=False), 'glitchwatch.db')}"


def setting(name: str, **options: Any) -> Callable[[Command], Command]:
    """A flag that is also a GLITCHWATCH_* variable."""
    variable = f"GLITCHWATCH_{name.upper()}"
    return click.option(f"--{name.replace('_', '-')}", envvar=variable, show_envvar=True, show_default=True, **options)


class _Amount(click.IntRange):
    name = "whole number; give seconds or bytes without a unit"  # click ends its refusal with this name


def _bound_settings(command: Command) -> Command:
    for field in reversed((*dataclasses.fields(Limits), *dataclasses.fields(Capacity))):
        options = {"default": field.default, "type": _Amount(min=1), "metavar": "N", **field.metadata}
        command = setting(field.name, **options)(command)
    return command


@contextmanager
def _worker_environment() -> Iterator[None]:
    """Set what libraries read when they are imported."""
    for variable in THREAD_POOL_SIZES:
        os.environ.setdefault(variable, "1")  # the workers already fill the cores, and pools do not survive a fork
    # A fresh folder holds no counts of an earlier run.
    metrics_folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="glitchwatch-metrics-")
    first_process = os.getpid()
    try:
        yield
    finally:
        if os.getpid() == first_process:  # workers leave through here too
            shutil.rmtree(metrics_folder, ignore_errors=True)


def _await_store(url: str, seconds: int) -> None:
    deadline = time.monotonic() + seconds
    while True:
        try:
            return open_store(url).check()
        except StoreError as error:
            if time.monotonic() >= deadline:
                raise click.ClickException(str(error)) from None
            log.warning("waiting for the store: %s", error)
        time.sleep(STORE_RETRY_SECONDS)


@click.command()
@setting("host", default="127.0.0.1", help="Any address but loopback needs API keys.")
@setting("port", default=8080, type=click.IntRange(1, 65535))
@setting(
    "workers",
    default=min(os.cpu_count() or 1, MOST_DEFAULT_WORKERS),
    type=click.IntRange(min=1),
    help="Processes; one a core is best. Windows has one.",
)
@setting(
    "store",
    metavar="URL",
    help="sqlite:///FILE, redis://, rediss://, redis+sentinel:// or redis+cluster://. "
    "The default is a file in the user's data folder.",
)
@setting("store_password", metavar="TEXT", help="The password of Redis, as it is, if the URL is to hold none.")
@setting("wait_for_store", default=0, type=click.IntRange(min=0), metavar="SECONDS", help="Patience at the start.")
@setting("api_keys", default="", metavar="LIST", help="KEY:SCOPE[:GAME],... with the scopes ingest, read and admin.")
@setting(
    "log_level",
    default="info",
    type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
    help="info logs every request, warning only overload and failures.",
)
@_bound_settings
@_worker_environment()
def serve(
    host: str,
    port: int,
    workers: int,
    store: str | None,
    store_password: str | None,
    wait_for_store: int,
    api_keys: str,
    log_level: str,
    **bounds: int,
) -> None:
    """Run the service, with its web UI."""
    from glitchwatch.api import logs, server
    from glitchwatch.api.access import Access, is_loopback
    from glitchwatch.api.app import create_app
    from glitchwatch.scoring.profiles import BUILT_IN
    from glitchwatch.scoring.service import Service
    from glitchwatch.scoring.warm_up import warm_up
    from glitchwatch.web import pages

    try:
        access = Access(filter(None, map(str.strip, api_keys.replace("\n", ",").split(","))))
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--api-keys") from None
    if not access.has_keys and not is_loopback(host):
        raise click.UsageError(f"{host} can be reached from other machines, so set GLITCHWATCH_API_KEYS=KEY:SCOPE,...")
    address = server.Address(host, port)
    try:
        address.check_free()
    except OSError as error:
        raise click.ClickException(f"cannot listen on {address}: {error.strerror}; set --port or --host") from None

    logs.configure(log_level, access.keys)
    store = with_password(store or _default_store(), store_password)
    _await_store(store, wait_for_store)
    capacity = Capacity(**{field.name: bounds.pop(field.name) for field in dataclasses.fields(Capacity)})
    service = Service(open_store(store), Limits(**bounds))  # opened afresh, so that no connection crosses the fork
    app = create_app(service, access, [pages], capacity)

    at_terminal = sys.stderr.isatty()  # anywhere else every line is JSON
    log.info("loading the detectors, which a first start must compile")
    (announced_warm_up if at_terminal else warm_up)([BUILT_IN["default"]])
    gc.freeze()  # workers then share these objects' pages, and their collector skips them
    gc.set_threshold(YOUNG_OBJECTS)
    (click.echo if at_terminal else log.info)(f"Glitchwatch is at http://{address}")
    server.run(app, service, address, capacity, workers)


@click.command("compile")
def compile_kernels() -> None:
    """Compile every detector now, and not when a session first uses it."""
    from glitchwatch.scoring.profiles import BUILT_IN, Profile
    from glitchwatch_detectors.compiled import CACHE_FOLDER
    from glitchwatch_detectors.registry import detector_class, detector_names

    each = [Profile([name], scope=scope) for name in detector_names() for scope in detector_class(name).scopes]
    announced_warm_up([*BUILT_IN.values(), *each])
    click.echo(f"The kernels are in {CACHE_FOLDER}")


@click.command()
def openapi() -> None:
    """Print the OpenAPI document."""
    from glitchwatch.api.app import openapi_yaml

    click.echo(openapi_yaml(), nl=False)
