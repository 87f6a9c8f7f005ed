"""Reads what a running service says of itself."""

import json
from pathlib import Path

import requests
from prometheus_client.parser import text_string_to_metric_families


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def samples(server):
    response = requests.get(f"{server.url}/metrics", timeout=60)
    return [sample for family in text_string_to_metric_families(response.text) for sample in family.samples]


def total(found, name, **labels):
    return sum(s.value for s in found if s.name == f"glitchwatch_{name}" and labels.items() <= s.labels.items())


def log_entries(server):
    return [json.loads(line) for line in server.output().split("\n")[:-1]]


def workers(server):
    pid = server.process.pid
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def memory_bytes(pid, kind="VmHWM"):
    """VmHWM is the most that the process has ever had in memory, VmRSS what it has now."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status[kind].split()[0]) * 1024
