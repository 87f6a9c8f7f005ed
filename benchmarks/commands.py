"""How long the command line keeps its user waiting."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import requests

from benchmarks.load import seconds
from benchmarks.throughput import Plays, peer_rate
from tests.servers import Server

REPLAYED_EVENTS = 1_000_000


def _run(*arguments: str | Path) -> float:
    program = shutil.which("glitchwatch", path=Path(sys.executable).parent) or "glitchwatch"
    return seconds(lambda: subprocess.run([program, *arguments], check=True, capture_output=True))


def _until_ready(folder: str, environment: dict[str, str]) -> float:
    server = Server(f"sqlite:///{folder}/store.db", workers=2, environment=environment)
    try:
        return seconds(lambda: requests.get(f"{server.start().url}/readyz", timeout=60).raise_for_status())
    finally:
        server.kill()


def report(files: list[Path], plays: Plays) -> None:
    print("\nCommands, by the wall clock")
    print(f"  --help: {min(_run('--help') for _ in range(5)):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        empty_cache = {"GLITCHWATCH_KERNEL_CACHE": f"{folder}/kernels"}
        print(f"  serve, compiling: ready in {_until_ready(folder, empty_cache):.1f} s")
        print(f"  serve, warm: ready in {_until_ready(folder, empty_cache):.1f} s")
    events = sum(map(len, plays))
    for laps, chosen, count in ((1, files[:1], len(plays[0])), (-(-REPLAYED_EVENTS // events), files, events)):
        rate = laps * count / _run("replay", "--json", *chosen * laps)
        print(f"  replay of {laps * count:9,} events, start-up included: {rate:7,.0f} a second", end="")
        print(f" = {rate / peer_rate(plays):.2f} x HalfSpaceTrees")
