"""`glitchwatch serve` and `glitchwatch openapi`."""

import dataclasses
import gc
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import platformdirs

from glitchwatch.cli.compiling import announced_warm_up
from glitchwatch.scoring.limits import Limits

Command = Callable[..., None]

MOST_DEFAULT_WORKERS = 4


def _default_store() -> str:
    return f"sqlite:///{Path(platformdirs.user_data_dir('glitchwatch', appauthor=False), 'glitchwatch.db')}"


def setting(name: str, **options: Any) -> Callable[[Command], Command]:
    """A flag that is also a GLITCHWATCH_* variable."""
    variable = f"GLITCHWATCH_{name.upper()}"
    return click.option(f"--{name.replace('_', '-')}", envvar=variable, show_envvar=True, show_default=True, **options)


def _limit_settings(command: Command) -> Command:
    for field in reversed(dataclasses.fields(Limits)):
        options = {"default": field.default, "type": click.IntRange(min=1), "metavar": "N", **field.metadata}
        command = setting(field.name, **options)(command)
    return command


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
@setting("api_keys", default="", metavar="LIST", help="KEY:SCOPE[:GAME],... with the scopes ingest, read and admin.")
@_limit_settings
def serve(host: str, port: int, workers: int, store: str | None, api_keys: str, **limits: int) -> None:
    """Run the service, with its web UI."""
    # prometheus-client reads this when it is imported. A fresh folder holds no counts of an earlier run.
    metrics_folder = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="glitchwatch-metrics-")
    first_process = os.getpid()
    try:
        _serve(host, port, workers, store or _default_store(), api_keys, Limits(**limits))
    finally:
        if os.getpid() == first_process:  # workers leave through here too
            shutil.rmtree(metrics_folder, ignore_errors=True)


def _serve(host: str, port: int, workers: int, store_url: str, api_keys: str, limits: Limits) -> None:
    from glitchwatch.api import server
    from glitchwatch.api.access import Access, is_loopback
    from glitchwatch.api.app import create_app
    from glitchwatch.scoring.profiles import BUILT_IN
    from glitchwatch.scoring.service import Service
    from glitchwatch.store import open_store
    from glitchwatch.store.interface import StoreError
    from glitchwatch.web import pages

    try:
        access = Access(filter(None, map(str.strip, api_keys.replace("\n", ",").split(","))))
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--api-keys") from None
    if not access.has_keys and not is_loopback(host):
        raise click.UsageError(f"{host} can be reached from other machines, so set GLITCHWATCH_API_KEYS=KEY:SCOPE,...")
    try:
        open_store(store_url).check()
        service = Service(open_store(store_url), limits)  # a second one, so that no connection crosses the fork
    except StoreError as error:
        raise click.ClickException(str(error)) from None

    announced_warm_up([BUILT_IN["default"]])
    app = create_app(service, access, [pages])
    gc.freeze()  # workers then share these objects' pages, and their collector skips them
    click.echo(f"Glitchwatch is at http://{f'[{host}]' if ':' in host else host}:{port}", err=True)
    server.run(app, service, host, port, workers)


@click.command()
def openapi() -> None:
    """Print the OpenAPI document."""
    from glitchwatch.api.app import openapi_yaml

    click.echo(openapi_yaml(), nl=False)
