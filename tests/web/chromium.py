"""The machine's own Chromium, for tests and benchmarks."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
WINDOW = {"width": 1280, "height": 900}


def program():
    found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    assert found, "Chromium is missing; `make test` installs it, or set CHROMIUM to its path"
    return found


def _launch_options():
    return {"executable_path": program(), "args": ["--disable-gpu"]}


@contextmanager
def chromium():
    with sync_playwright() as playwright, playwright.chromium.launch(**_launch_options()) as browser:
        yield browser


@contextmanager
def chromium_with_profile(folder):
    """The profile is on disk, as a private window cannot cache the compiled chart library."""
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch_persistent_context(folder, viewport=WINDOW, **_launch_options()) as context,
    ):
        yield context
