"""The wheel, and an install from a git URL, run outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests.plays import NAN
from tests.servers import Game, Process, free_port

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def as_wheel(folder):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def as_git_url(folder):
    """A repository of its own, so that the test also works in an unpacked archive."""
    for name in ("detectors", "service"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for arguments in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "test"]):
        run("git", *arguments, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [as_wheel, as_git_url])
def test_an_install_serves_on_its_own(source, tmp_path, redis_url):
    site, port = tmp_path / "site", free_port()
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index"]
    run(*pip, "--target", site, source(tmp_path / "source"))
    environment = {"PYTHONPATH": str(site)}
    where = "import glitchwatch as a, glitchwatch_detectors as b; print(a.__file__, b.__file__, sep='\\n')"
    places = run(sys.executable, "-c", where, cwd=tmp_path, env=os.environ | environment).splitlines()
    assert [Path(place).is_relative_to(site) for place in places] == [True, True]

    for store in (redis_url, f"sqlite:///{tmp_path}/store.db"):
        command = [site / "bin/glitchwatch", "serve", "--port", str(port), "--store", store, "--workers", "1"]
        with Process(command, port, environment):
            assert Game(f"http://127.0.0.1:{port}", tmp_path.name).send("s", [NAN])[0]["anomalous"]
            assert "Glitchwatch" in requests.get(f"http://127.0.0.1:{port}/").text
