"""Tells the user why a first run is slow."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from glitchwatch.scoring.profiles import Profile


def announced_warm_up(profiles: Iterable["Profile"]) -> None:
    """Load these profiles' kernels, and say so if they must be compiled first."""
    from numba.core import event

    from glitchwatch.scoring.warm_up import warm_up

    class Announcer(event.Listener):  # type: ignore[misc]
        announced = False

        def on_start(self, _: Any) -> None:
            if not self.announced:
                self.announced = True
                click.echo("Compiling the detectors for this machine. This happens once, in under a minute.", err=True)

        def on_end(self, _: Any) -> None: ...

    with event.install_listener("numba:compile", Announcer()):
        warm_up(profiles)
