"""The chart without a cluster. test_kubernetes.py installs it on a real API server."""

import dataclasses
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import redis

from glitchwatch.api.capacity import Capacity
from glitchwatch.cli.serve import serve
from glitchwatch.scoring.limits import Limits
from tests.ops.charts import EVERY_OPTION, EXTERNAL, Objects, template
from tests.ops.tools import CHART, run
from tests.ops.topologies import PASSWORD, Topology
from tests.plays import NAN
from tests.servers import Process, Server, free_port

pytestmark = pytest.mark.toolchains


@pytest.mark.parametrize("values", [{}, EVERY_OPTION, EXTERNAL])
def test_the_chart_is_clean(values, tmp_path):
    (tmp_path / "values.json").write_text(json.dumps(values))
    assert "0 chart(s) failed" in run("helm", "lint", "--strict", CHART, "-f", tmp_path / "values.json")


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"replicas": 3}, "replicas"),
        ({"settings": {"max-evnets": 5}}, "max-evnets"),
        ({"auth": {"keys": {"admin": "short"}}}, "admin"),
        ({"auth": {"extraKeys": ["0123456789abcdef:write"]}}, "extraKeys"),
        ({"redis": {"enabled": False}}, "externalRedis.url"),
        ({"externalRedis": {"url": "redis://elsewhere"}}, "redis.enabled=false"),
        ({"ingress": {"enabled": True}}, "ingress.host"),
        ({"redis": {"maxmemory": "2gb"}}, "redis.resources.limits.memory"),
        ({"redis": {"resources": {"limits": {"memory": "512Mi"}}}}, "redis.resources.limits.memory"),
    ],
)
def test_wrong_values_are_named(values, complaint):
    assert complaint in template(values, fails=True)


@pytest.mark.parametrize("resources", [{"limits": {"memory": "7.5Gi"}}, {"limits": None}])
def test_a_larger_redis_is_taken_with_room_for_it(resources):
    objects = Objects.rendered({"redis": {"maxmemory": "4GB", "resources": resources}})
    assert "4GB" in objects.launch("StatefulSet", "glitchwatch-redis")[0]


def test_the_chart_and_serve_know_the_same_settings():
    schema = json.loads((CHART / "values.schema.json").read_text())
    bounds = {field.name.replace("_", "-") for kind in (Limits, Capacity) for field in dataclasses.fields(kind)}
    assert set(schema["properties"]["settings"]["propertyNames"]["enum"]) == {"log-level", *bounds}
    _, environment = Objects.rendered(EVERY_OPTION).launch("Deployment", "glitchwatch")
    assert environment.keys() - {option.envvar for option in serve.params} == {"TZ"}
    assert environment["GLITCHWATCH_MAX_REQUEST_BYTES"] == "1073741824"


def test_the_service_selects_only_its_own_pods():
    objects = Objects.rendered()
    selector = objects["Service", "glitchwatch"]["spec"]["selector"].items()
    workloads = [key for key in objects if key[0] in ("Deployment", "StatefulSet", "Pod")]
    chosen = [kind for kind, name in workloads if selector <= objects.pod(kind, name)["metadata"]["labels"].items()]
    assert (len(workloads), chosen) == (3, ["Deployment"])


def test_existing_secrets_and_an_external_redis_replace_the_charts_own():
    assert sorted(kind for kind, _ in Objects.rendered(EXTERNAL)) == ["Deployment", "Pod", "Service"]


def test_the_default_values_give_a_service_that_passes_helm_test(tmp_path):
    """Only addresses and paths are changed here. test_image.py changes none."""
    objects, redis_port, port = Objects.rendered(), free_port(), free_port()
    command, _ = objects.launch("StatefulSet", "glitchwatch-redis")
    own = ["--dir", tmp_path, "--bind", "127.0.0.1", "--port", str(redis_port)]
    with Process([word for word in command if word not in ("--dir", "/data")] + own, redis_port):
        config = redis.Redis(
            port=redis_port, password=objects.secret("glitchwatch-redis")["redis-password"]
        ).config_get()
        assert (config["appendonly"], config["maxmemory-policy"]) == ("yes", "noeviction")

        command, environment = objects.launch("Deployment", "glitchwatch")
        environment |= {"GLITCHWATCH_HOST": "127.0.0.1", "GLITCHWATCH_PORT": str(port)}
        environment |= {"GLITCHWATCH_STORE": f"redis://127.0.0.1:{redis_port}"}
        path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        with Process(command, port, environment | path):
            command, environment = objects.launch("Pod", "glitchwatch-test")
            environment |= path | {"URL": f"http://127.0.0.1:{port}"}
            assert b"DELETE" in subprocess.check_output(command, env=environment)
            assert subprocess.run(command, env=environment | {"READ_KEY": "wrong"}, capture_output=True).returncode


def test_an_external_redis_takes_its_password_and_authority_as_the_chart_passes_them(tmp_path):
    with Topology(tmp_path, tls=True) as topology:
        topology.single()
        environment = {"GLITCHWATCH_STORE_PASSWORD": PASSWORD, "SSL_CERT_FILE": str(topology.certificate)}
        (container,) = Objects.rendered(EXTERNAL).pod("Deployment", "glitchwatch")["spec"]["containers"]
        assert environment.keys() <= {variable["name"] for variable in container["env"]}
        with Server(f"rediss://127.0.0.1:{topology.primary.port}", environment=environment) as server:
            assert server.game().send("s", [NAN])[0]["anomalous"]
