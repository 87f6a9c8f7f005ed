"""The chart against a real API server. No pods run: nothing schedules them."""

import json
import subprocess

import pytest

from tests.ops.charts import EVERY_OPTION, EXTERNAL, Objects
from tests.ops.tools import CHART, run, tool
from tests.servers import Process, free_port, fresh_name, wait_until

pytestmark = pytest.mark.slow


def stand_in_definition(kind):
    """For a resource of the Prometheus Operator. It accepts any spec."""
    plural, anything = f"{kind.lower()}s", {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": anything}}
    spec = {"group": "monitoring.coreos.com", "scope": "Namespaced", "names": {"kind": kind, "plural": plural}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{spec['group']}"},
        "spec": spec | {"versions": [version]},
    }


@pytest.fixture(scope="module")
def kubeconfig(tmp_path_factory):
    folder, token = tmp_path_factory.mktemp("kubernetes"), fresh_name()
    etcd_port, port = free_port(), free_port()
    etcd_url, key, config = f"http://127.0.0.1:{etcd_port}", folder / "accounts.key", folder / "config"
    run("openssl", "genrsa", "-out", key, 2048)
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    etcd = [tool("etcd"), f"--data-dir={folder}/etcd", f"--listen-peer-urls=http://127.0.0.1:{free_port()}"]
    etcd += [f"--listen-client-urls={etcd_url}", f"--advertise-client-urls={etcd_url}"]
    api = [tool("kube-apiserver"), f"--etcd-servers={etcd_url}", f"--secure-port={port}", f"--cert-dir={folder}"]
    api += ["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"]
    api += [f"--token-auth-file={folder}/tokens.csv", "--disable-admission-plugins=ServiceAccount"]
    api += [f"--service-account-{flag}={key}" for flag in ("key-file", "signing-key-file", "issuer")]
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": f"{folder}/apiserver.crt"}
    config.touch(0o600)
    config.write_text(
        json.dumps(
            {
                "clusters": [{"name": "test", "cluster": cluster}],
                "users": [{"name": "test", "user": {"token": token}}],
                "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
                "current-context": "test",
            }
        )
    )
    with Process(etcd, etcd_port), Process(api, port):
        ready = [tool("kubectl"), "--kubeconfig", config, "get", "--raw", "/readyz"]
        wait_until(lambda: subprocess.run(ready, capture_output=True).returncode == 0, 180)
        for kind in ("ServiceMonitor", "PrometheusRule"):
            run("kubectl", "--kubeconfig", config, "create", "-f", "-", input=json.dumps(stand_in_definition(kind)))
        yield config


class Namespace:
    """It admits only pods that meet the restricted profile."""

    def __init__(self, kubeconfig):
        self.name = f"qa-{fresh_name()}"
        self._options = ["--kubeconfig", kubeconfig, "--namespace", self.name]
        self.kubectl("create", "namespace", self.name)
        self.kubectl("label", "namespace", self.name, "pod-security.kubernetes.io/enforce=restricted")

    def kubectl(self, *arguments, **options):
        return run("kubectl", *self._options, *arguments, **options)

    def helm(self, *arguments, **options):
        return run("helm", *self._options, *arguments, **options)

    def deploy(self, values):
        self.helm("upgrade", "--install", "glitchwatch", CHART, "-f", "-", input=json.dumps(values))
        return self.objects()

    def objects(self):
        kinds = "secret,deployment,statefulset,service,ingress,hpa,pdb,networkpolicy,cm,servicemonitor,prometheusrule"
        return Objects(json.loads(self.kubectl("get", kinds, "-l", "app.kubernetes.io/name", "-o", "json"))["items"])

    def try_pod(self, spec, **options):
        volumes = [*spec.get("volumes", []), {"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": spec | {"volumes": volumes}}
        return self.kubectl("create", "--dry-run=server", "-f", "-", input=json.dumps(pod), **options)


@pytest.fixture
def namespace(kubeconfig):
    return Namespace(kubeconfig)


def secrets_of(objects):
    return objects.secret("glitchwatch-keys"), objects.secret("glitchwatch-redis")


def pods_of(objects):
    return objects.pod("Deployment", "glitchwatch"), objects.pod("StatefulSet", "glitchwatch-redis")


def test_install_upgrade_and_rollback_keep_the_secrets(namespace):
    installed = namespace.deploy({})
    assert pods_of(namespace.deploy({})) == pods_of(installed), "an upgrade that changes nothing restarts pods"

    upgraded = namespace.deploy(EVERY_OPTION | {"image": {"tag": "next"}})
    assert {kind for kind, _ in upgraded.keys() - installed.keys()} == {
        *("Ingress", "HorizontalPodAutoscaler", "PodDisruptionBudget", "NetworkPolicy"),
        *("ServiceMonitor", "PrometheusRule", "ConfigMap"),
    }
    assert [new == old for new, old in zip(pods_of(upgraded), pods_of(installed), strict=True)] == [False, True]
    assert secrets_of(upgraded) == secrets_of(installed)

    namespace.helm("rollback", "glitchwatch", "1")
    restored = namespace.objects()
    assert restored.keys() == installed.keys()
    assert (pods_of(restored), secrets_of(restored)) == (pods_of(installed), secrets_of(installed))
    namespace.helm("uninstall", "glitchwatch")
    assert not namespace.objects()


def test_a_key_is_rotated_as_the_manual_says(namespace):
    installed, new = namespace.deploy({}), fresh_name()
    old, upgrade = installed.secret("glitchwatch-keys"), ["upgrade", "glitchwatch", CHART, "--reuse-values"]
    namespace.helm(*upgrade, "--set", f"auth.keys.ingest={new},auth.extraKeys={{{old['ingest']}:ingest}}")
    both, wanted = namespace.objects(), f"{old['admin']}:admin,{new}:ingest,{old['read']}:read"
    assert both.secret("glitchwatch-keys")["api-keys"] == f"{wanted},{old['ingest']}:ingest"
    assert pods_of(both)[0] != pods_of(installed)[0]
    namespace.helm(*upgrade, "--set-json", "auth.extraKeys=[]")
    assert namespace.objects().secret("glitchwatch-keys")["api-keys"] == wanted


def test_a_new_redis_password_restarts_redis_and_the_service(namespace):
    installed = namespace.deploy({})
    namespace.kubectl("delete", "secret", "glitchwatch-redis")
    renewed = namespace.deploy({})
    assert [new == old for new, old in zip(secrets_of(renewed), secrets_of(installed), strict=True)] == [True, False]
    assert all(new != old for new, old in zip(pods_of(renewed), pods_of(installed), strict=True))


@pytest.mark.parametrize("values", [{}, EXTERNAL])
def test_every_pod_meets_the_restricted_profile(namespace, values):
    namespace.deploy(values)
    objects = Objects.rendered(values)
    for kind, name in [key for key in objects if key[0] in ("Deployment", "StatefulSet", "Pod")]:
        spec = objects.pod(kind, name)["spec"]
        assert "created" in namespace.try_pod(spec)
        assert "violates PodSecurity" in namespace.try_pod(spec | {"securityContext": {}}, fails=True)
