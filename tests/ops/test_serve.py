"""How `serve` starts, logs and stops."""

import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from click.testing import CliRunner

from glitchwatch.cli import main
from tests.ops.watching import bearer, log_entries, samples, total, workers
from tests.plays import NAN, shop
from tests.servers import RedisServer, Server, free_port, fresh_name, wait_until


def failure(server):
    result = subprocess.run(server.command, capture_output=True, text=True, timeout=120)
    assert result.returncode and "Traceback" not in result.stderr
    return result.stderr


def test_a_taken_port_is_named(redis_url):
    server = Server(redis_url)
    with socket.create_server(("127.0.0.1", server.port)):
        assert f"cannot listen on 127.0.0.1:{server.port}: Address already in use" in failure(server)


def test_a_unit_in_a_limit_is_explained():
    result = CliRunner().invoke(main, ["serve", "--session-lifetime", "3d"])
    assert (result.exit_code, "give seconds or bytes without a unit" in result.stderr) == (2, True)


def test_a_missing_store_is_named():
    assert "Connection refused" in failure(Server(f"redis://127.0.0.1:{free_port()}"))


def test_a_store_that_comes_late_can_be_waited_for(tmp_path):
    store = RedisServer(tmp_path)
    server = Server(store.url, "--wait-for-store", "60")
    with ThreadPoolExecutor(1) as pool:
        starting = pool.submit(server.start)
        wait_until(lambda: "waiting for the store" in server.output(), 120)
        with store:
            starting.result()
            try:
                assert requests.get(f"{server.url}/readyz").ok
            finally:
                server.kill()


@pytest.mark.slow
def test_a_stop_leaves_no_files(redis_url, tmp_path):
    with Server(redis_url, environment={"TMPDIR": str(tmp_path)}) as server:
        server.game().send("s", [NAN])
        assert list(tmp_path.iterdir())
        server.process.terminate()
        assert server.process.wait(60) == 0
    assert not list(tmp_path.iterdir())


def test_logs_are_json_with_request_ids_and_without_keys(tmp_path):
    key, wrong_key = fresh_name(), fresh_name()
    with (
        RedisServer(tmp_path) as store,
        Server(store.url, environment={"GLITCHWATCH_API_KEYS": f"{key}:admin"}) as server,
    ):
        game = server.game("g")

        def post(session, **headers):
            return game.call("POST", f"/sessions/{session}/events", {"events": [NAN]}, headers=bearer(key) | headers)

        named, unnamed = post("line%0Abreak", **{"X-Request-Id": "mine-1"}), post(key, **{"X-Request-Id": "a b"})
        post("s", **{"X-Request-Id": key})
        game.call("GET", f"/sessions?key={wrong_key}", headers=bearer(wrong_key))
        with socket.create_connection(("127.0.0.1", server.port)) as garbled:
            garbled.sendall(f"GET / HTTP/1.1\r\nAuthorization Bearer {wrong_key}\r\n\r\n".encode())
            assert b" 400 " in garbled.recv(4096)
        store.kill()
        failed = post("s")
        wait_until(lambda: '"status":503' in server.output())
        entries, text = log_entries(server), server.output()

    def about(response):
        return [entry for entry in entries if entry.get("request_id") == response.headers["X-Request-Id"]]

    assert named.headers["X-Request-Id"] == "mine-1" and len(unnamed.headers["X-Request-Id"]) == 16
    assert [(entry["status"], entry["path"]) for entry in about(named)] == [
        (200, "/v1/games/g/sessions/line\nbreak/events")
    ]
    assert [entry["level"] for entry in about(failed)] == ["error", "warning"]
    assert "Invalid request" in text and key not in text and wrong_key not in text


def test_waitress_serves_as_it_would_on_windows(redis_url):
    server = Server(redis_url)
    script = "from glitchwatch.api import server; server.run = lambda *all: server.run_waitress(*all[:4])"
    server.command[:1] = [sys.executable, "-c", f"{script}; from glitchwatch.cli import main; main()"]
    with server:
        response = server.game().call("POST", "/sessions/s/events", {"events": [NAN]})
        assert response.json()["verdicts"][0]["anomalous"] and response.headers["Server"] == "waitress"
        assert total(samples(server), "events_total") == 1


@pytest.mark.slow
def test_a_worker_that_compiles_a_detector_stays_alive(redis_url, tmp_path):
    environment = {"GLITCHWATCH_KERNEL_CACHE": str(tmp_path)}
    with Server(redis_url, environment=environment) as server, ThreadPoolExecutor(1) as pool:
        before, kernels = wait_until(lambda: workers(server)), len(list(tmp_path.rglob("*")))
        sending = pool.submit(server.game().send, "s", shop(), profile="thesis")
        wait_until(lambda: requests.get(f"{server.url}/healthz", timeout=5).ok and sending.done(), 120)
        assert len(sending.result()) == 600 and workers(server) == before
        assert len(list(tmp_path.rglob("*"))) > kernels
