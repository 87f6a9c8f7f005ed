"""Builds the Dockerfile with buildah, and runs the image read-only in a chroot. This needs root.

A minimal Debian with its Python stands in for the base image, so that no registry is needed.
"""

import json
import os
import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
import pytest

from glitchwatch.lab import recordings
from glitchwatch.lab.traces import read_trace
from glitchwatch_detectors.registry import BUILT_IN
from tests.ops.charts import Objects
from tests.ops.tools import ROOT, run
from tests.ops.watching import bearer
from tests.plays import NAN, shop
from tests.servers import Game, Process, free_port, fresh_name, wait_until

pytestmark = pytest.mark.slow

MOUNTS = """
mount --bind "$0" "$0" && mount -o remount,bind,ro "$0"
mount -t proc proc "$0/proc"
mount -t tmpfs tmpfs "$0/dev/shm"
mount -t tmpfs tmpfs "$0/data"
exec "$@"
"""


class Image:
    def __init__(self, folder):
        def buildah(*arguments):
            storage = ["--storage-driver=vfs", f"--root={folder}/store", f"--runroot={folder}/run"]
            return run("buildah", *storage, *arguments, env=os.environ | {"BUILDAH_ISOLATION": "chroot"}).strip()

        base = buildah("from", "scratch")
        buildah("copy", base, ROOT / ".tools/base-system", "/")
        buildah("copy", base, ssl.get_default_verify_paths().cafile, "/etc/authorities.pem")  # those of this machine
        buildah("run", base, "ln", "-s", "python3", "/usr/bin/python")
        buildah("config", "--env=PATH=/usr/sbin:/usr/bin", "--env=PIP_CERT=/etc/authorities.pem", base)
        buildah("commit", "--rm", base, "localhost/base")
        buildah("build", "--format=docker", "--pull-never", "--build-arg=BASE=localhost/base", "-t", "built", ROOT)
        self.config = json.loads(buildah("inspect", "--type=image", "built"))["Docker"]["config"]
        self.root = Path(buildah("mount", buildah("from", "--pull-never", "built")))
        self.remove = lambda: (buildah("rm", "--all"), buildah("rmi", "--all"))

    def command(self, words, environment=None):
        variables = [*self.config["Env"], *(f"{name}={value}" for name, value in (environment or {}).items())]
        inside = ["chroot", f"--userspec={self.config['User']}", self.root, "env", "-i", *variables, *words]
        return ["unshare", "--mount", "sh", "-ec", MOUNTS, self.root, *inside]


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    built = Image(tmp_path_factory.mktemp("image"))
    yield built
    built.remove()


def test_the_image_scores_a_recording_with_every_detector_and_compiles_nothing(image):
    port, key = free_port(), fresh_name()
    environment = {"GLITCHWATCH_HOST": "127.0.0.1", "GLITCHWATCH_PORT": port, "GLITCHWATCH_API_KEYS": f"{key}:admin"}
    # numba then reports each kernel that it loads, and each that it compiles.
    environment |= {"NUMBA_DEBUG_CACHE": 1, "NUMBA_DUMP_BYTECODE": 1, "PYTHONUNBUFFERED": 1}
    command = image.command([*image.config["Entrypoint"], *image.config["Cmd"]], environment)
    with Process(command, port) as container:
        game = Game(f"http://127.0.0.1:{port}", "g")

        def send(session, events, **settings):
            body = {"events": events, **settings}
            return game.ok("POST", f"/sessions/{session}/events", body, headers=bearer(key))["verdicts"]

        events = msgspec.json.decode(msgspec.json.encode(read_trace(recordings.OPENTTD).events[:5000]))
        assert any(verdict["score"] for verdict in send("recording", events))
        for name in BUILT_IN:
            game.ok("PUT", f"/profiles/{name}", {"detectors": [name]}, headers=bearer(key))
            send(name, shop(), profile=name)
            assert send(name, [*shop(50), {"changes": {"gold": 10**6, "gems": 1}}, NAN])[-1]["anomalous"]
        game.ok("PUT", "/baselines/good", {"sessions": ["recording"]}, headers=bearer(key))
        send("judged", events[:500], baseline="good")

        subprocess.run(image.command(image.config["Healthcheck"]["Test"][1:], environment), check=True)
        assert Path(f"/proc/{container.process.pid}").stat().st_uid == int(image.config["User"]) != 0
        assert "data loaded from" in container.output() and "RESUME" not in container.output()


@contextmanager
def started(command):
    with subprocess.Popen(command) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_the_image_starts_with_exactly_the_charts_command_and_environment(image, tmp_path):
    """In a network of its own, where the Services' names lead to loopback."""
    objects = Objects.rendered()
    (image.root / "etc/hosts").write_text("127.0.0.1 glitchwatch glitchwatch-redis\n")
    with ExitStack() as running:
        holder = running.enter_context(started(["unshare", "--net", "sh", "-c", "ip link set lo up && exec sleep 600"]))
        wait_until(lambda: Path(f"/proc/{holder.pid}/comm").read_text() == "sleep\n")
        network = ["nsenter", f"--target={holder.pid}", "--net"]
        service = running.enter_context(started(network + image.command(*objects.launch("Deployment", "glitchwatch"))))
        redis, _ = objects.launch("StatefulSet", "glitchwatch-redis")
        running.enter_context(started(network + [tmp_path if word == "/data" else word for word in redis]))

        test = network + image.command(*objects.launch("Pod", "glitchwatch-test"))
        wait_until(lambda: subprocess.run(test, capture_output=True).returncode == 0, 120)
        service.terminate()
        assert service.wait(45) == 0
