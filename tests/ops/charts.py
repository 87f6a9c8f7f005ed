"""Renders the chart, and works out what a kubelet would start."""

import json
import re
from base64 import b64decode

import yaml

from tests.ops.tools import CHART, run

EVERY_OPTION = {
    "ingress": {"enabled": True, "host": "glitchwatch.example", "className": "nginx", "tlsSecret": "tls"},
    "networkPolicy": {"enabled": True, "from": [{"namespaceSelector": {}}]},
    "serviceMonitor": {"enabled": True, "labels": {"release": "monitoring"}},
    "settings": {"max-request-bytes": 2**30, "log-level": "warning"},
    "podLabels": {"team": "qa"},
    "podAnnotations": {"owner": "qa"},
    "extraEnv": [{"name": "TZ", "value": "UTC"}],
} | {option: {"enabled": True} for option in ("autoscaling", "podDisruptionBudget", "prometheusRule", "dashboard")}

EXTERNAL = {"redis": {"enabled": False}, "auth": {"existingSecret": "my-keys"}} | {
    "externalRedis": {"url": "rediss://redis.example", "existingSecret": "my-redis", "caSecret": "my-ca"}
}


def template(values, release="glitchwatch", **options):
    return run("helm", "template", release, CHART, "--namespace", "qa", "-f", "-", input=json.dumps(values), **options)


class Objects(dict):
    """Kubernetes objects by kind and name."""

    def __init__(self, objects):
        super().__init__({(each["kind"], each["metadata"]["name"]): each for each in objects if each})

    @classmethod
    def rendered(cls, values=None, release="glitchwatch"):
        return cls(yaml.safe_load_all(template(values or {}, release)))

    def secret(self, name):
        return {field: b64decode(value).decode() for field, value in self["Secret", name]["data"].items()}

    def pod(self, kind, name):
        return self[kind, name] if kind == "Pod" else self[kind, name]["spec"]["template"]

    def launch(self, kind, name):
        """The command and environment of a workload's container."""
        (container,), environment = self.pod(kind, name)["spec"]["containers"], {}
        for variable in container["env"]:
            source = variable.get("valueFrom", {}).get("secretKeyRef")
            environment[variable["name"]] = self.secret(source["name"])[source["key"]] if source else variable["value"]
        words = [*container["command"], *container.get("args", [])]
        return [re.sub(r"\$\((\w+)\)", lambda found: environment[found[1]], word) for word in words], environment
