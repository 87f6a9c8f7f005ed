"""The dashboard and the alerts, with a real Prometheus."""

import json
import os
import re
from pathlib import Path

import pytest
import requests
import yaml

from tests.ops.charts import EVERY_OPTION, Objects
from tests.ops.tools import CHART, ROOT, run, tool
from tests.ops.watching import bearer
from tests.plays import NAN, shop
from tests.servers import Process, RedisServer, Server, free_port, fresh_name, wait_until

pytestmark = pytest.mark.toolchains

ALERTS, DASHBOARD = CHART / "files/alerts.yaml", CHART / "files/dashboard.json"
ALERT_CASES = Path(__file__).with_name("alerts.test.yaml")


def rules():
    return [rule for group in yaml.safe_load(ALERTS.read_text())["groups"] for rule in group["rules"]]


def test_each_alert_fires_on_its_trouble_and_on_no_other():
    assert "SUCCESS" in run("promtool", "test", "rules", ALERT_CASES)
    assert set(re.findall(r'alertname="(\w+)"', ALERT_CASES.read_text())) == {rule["alert"] for rule in rules()}


def test_the_chart_ships_the_dashboard_and_ties_the_alerts_to_its_release(tmp_path):
    objects = Objects.rendered(EVERY_OPTION, "blue")
    assert objects["ConfigMap", "blue-glitchwatch"]["data"]["glitchwatch.json"] == DASHBOARD.read_text()
    spec = objects["PrometheusRule", "blue-glitchwatch"]["spec"]
    (tmp_path / "rules.yaml").write_text(yaml.dump(spec))
    assert "SUCCESS" in run("promtool", "check", "rules", tmp_path / "rules.yaml")
    assert all('job="blue-glitchwatch", namespace="qa"' in rule["expr"] for rule in spec["groups"][0]["rules"])


def test_every_query_of_the_dashboard_and_every_series_of_the_alerts_has_data(tmp_path):
    queries = [target["expr"] for panel in json.loads(DASHBOARD.read_text())["panels"] for target in panel["targets"]]
    queries = {re.sub(r"\$(namespace|job)", ".*", query).replace("$__rate_interval", "1m") for query in queries}
    queries |= {re.sub(r", status=[^}]*", "", found) for r in rules() for found in re.findall(r"\w+{.*?}", r["expr"])}
    key, port = fresh_name(), free_port()
    with (
        RedisServer(tmp_path, "--maxmemory", "100mb") as store,
        Server(store.url, workers=2, environment={"GLITCHWATCH_API_KEYS": f"{key}:admin"}) as server,
    ):
        scraping = yaml.safe_load((ROOT / "compose.yaml").read_text())["configs"]["scraping"]["content"]
        changes = {"${GLITCHWATCH_KEY}": key, "glitchwatch:8080": f"127.0.0.1:{server.port}", "15s": "1s"}
        for old, new in (changes | {"alerts.yaml": str(ALERTS)}).items():
            scraping = scraping.replace(old, new)
        (tmp_path / "prometheus.yml").write_text(scraping)
        flags = [f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/series"]
        game = server.game()

        def has_data(query):
            response = requests.get(f"http://127.0.0.1:{port}/api/v1/query", params={"query": query})
            return response.ok and any(series["value"][1] != "NaN" for series in response.json()["data"]["result"])

        def all_answered():
            game.ok("POST", "/sessions/s/events", {"events": [*shop(20), NAN]}, headers=bearer(key))
            return all(map(has_data, queries))

        with Process([tool("prometheus"), *flags, f"--web.listen-address=127.0.0.1:{port}"], port):
            wait_until(all_answered, 60)
            assert len(queries) > 20 and not has_data("glitchwatch_no_such_metric")


@pytest.mark.slow
def test_the_compose_file_is_valid_and_stays_on_loopback():
    arguments = ["docker-compose", "--file", ROOT / "compose.yaml", "config", "--format", "json"]
    config = json.loads(run(*arguments, env=os.environ | {"GLITCHWATCH_KEY": fresh_name()}))
    assert {port["host_ip"] for each in config["services"].values() for port in each.get("ports", [])} == {"127.0.0.1"}
    assert all(Path(each["file"]).exists() for each in config["configs"].values() if "file" in each)
    assert "openssl rand" in run(*arguments, env=os.environ | {"GLITCHWATCH_KEY": ""}, fails=True)
