"""The machine's own Chromium, for tests and benchmarks."""

import os
import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def chromium():
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    assert program, "Chromium is missing; `make test` installs it, or set CHROMIUM to its path"
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])) as browser,
    ):
        yield browser
