"""The machine's own Chromium, for tests and benchmarks."""

import os
import shutil

NAMES = ("chromium", "chromium-browser", "google-chrome")
WINDOW = {"width": 1280, "height": 900}


def launch_options():
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    assert program, "Chromium is missing; `make test` installs it, or set CHROMIUM to its path"
    return {"executable_path": program, "args": ["--disable-gpu"]}
