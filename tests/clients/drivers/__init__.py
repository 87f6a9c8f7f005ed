"""One small program for each client, so that the same test cases and the benchmark can drive all three.

A driver reads one JSON command a line: open, track, resync_all, flush, close or time. It answers each with
a line that holds the command's `result`, the client's `stats`, and the `anomalies` and `errors` since the last one.
"""

import fcntl
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
BUILD = ROOT / "build" / "client-drivers"
LANGUAGES = ("python", "csharp", "cpp")

ENVIRONMENT = {
    "PYTHONPATH": str(ROOT / "clients" / "python"),
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0",
    "DOTNET_NOLOGO": "1",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",  # so that libicu is not needed
    "LOCPATH": str(BUILD),
}
COMMA_LOCALE = "de_DE.ISO-8859-1"


def tool(name):
    folders = [os.environ["PATH"], str(ROOT / ".tools/dotnet/lib/dotnet"), "/usr/games"]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return found
    raise RuntimeError(f"{name} is missing: run scripts/install-client-tools.sh")


def run(*command):
    done = subprocess.run(command, env=os.environ | ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def build_folder(name):
    """Test workers share what is built, and take turns."""
    BUILD.mkdir(parents=True, exist_ok=True)
    with (BUILD / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield BUILD / name


@cache
def command(language):
    if language == "python":
        return [sys.executable, "-S", HERE / "python_driver.py"]  # -S: the standard library alone
    with build_folder(language) as folder:
        if language == "csharp":
            no_packages = ["--source", BUILD, "-p:NuGetAudit=false"]
            options = ["--configuration", "Release", "--artifacts-path", folder, "--disable-build-servers"]
            run(tool("dotnet"), "build", HERE / "csharp", *options, *no_packages)
            return [tool("dotnet"), folder / "bin/Driver/release/Driver.dll"]
        if not (BUILD / COMMA_LOCALE).exists():
            run(tool("localedef"), "--inputfile=de_DE", "--charmap=ISO-8859-1", BUILD / COMMA_LOCALE)
        run(tool("cmake"), "-S", HERE / "cpp", "-B", folder)
        run(tool("cmake"), "--build", folder)
        return [folder / "driver", COMMA_LOCALE]


class Driver:
    def __init__(self, language):
        self.process = subprocess.Popen(
            command(language),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ENVIRONMENT,
        )
        self.stats = {}
        self.anomalies = []
        self.errors = []

    def do(self, action, **arguments):
        self.process.stdin.write(json.dumps({"do": action, **arguments}).encode() + b"\n")
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        assert line, f"the driver ended with {self.process.wait()}"
        answer = json.loads(line)
        self.stats = answer["stats"]
        self.anomalies += answer["anomalies"]
        self.errors += answer["errors"]
        return answer["result"]

    @property
    def counts(self):
        return {name: self.stats[name] for name in ("sent", "dropped", "queued")}

    def track(self, events):
        """How many of the events the queue took."""
        return self.do("track", events=events)

    def flush(self, timeout=60):
        return self.do("flush", timeout=timeout)

    def close(self, outcome="completed"):
        return self.do("close", outcome=outcome)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
