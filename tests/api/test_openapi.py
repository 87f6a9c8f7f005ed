import subprocess
import sys
from pathlib import Path

import requests

from tests.plays import NAN, shop
from tests.servers import Server

ROOT = Path(__file__).parents[2]


def test_the_committed_file_is_the_served_one(server):
    assert requests.get(f"{server.url}/openapi.yaml").content == (ROOT / "openapi.yaml").read_bytes(), (
        "run `make openapi`"
    )


def test_schemathesis_finds_nothing(tmp_path):
    with Server(f"sqlite:///{tmp_path}/store.db") as server:
        server.game("game").send("session", [*shop(), NAN], build="build")
        command = [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "--config-file",
            ROOT / "schemathesis.toml",
            "run",
            ROOT / "openapi.yaml",
            "--url",
            server.url,
        ]
        options = ["--max-examples", "25", "--seed", "1", "--generation-database", "none"]
        result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
