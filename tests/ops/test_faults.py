"""Two replicas under load, while things break."""

import os
import random
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import redis
import requests

from glitchwatch.scoring.summary import path
from glitchwatch.store import open_store
from tests.ops.load import Load, lists_of
from tests.ops.tools import run
from tests.ops.topologies import PASSWORD, Topology, holds
from tests.ops.watching import workers
from tests.plays import NAN, shop
from tests.servers import RedisServer, Server, wait_until


@contextmanager
def two_replicas(url):
    with Server(url, workers=2) as first, Server(url, workers=2) as second:
        yield [first, second]


@pytest.fixture
def store(tmp_path):
    with RedisServer(tmp_path, "--appendonly", "yes", "--appendfsync", "always") as running:
        running.control = redis.Redis(port=running.port)
        yield running


def kill_workers(load, replica, store):
    for pid in wait_until(lambda: workers(replica)):
        os.kill(pid, signal.SIGKILL)


def kill_replica(load, replica, store):
    replica.kill()
    replica.start()


def stop_replica(load, replica, store):
    replica.process.terminate()
    assert replica.process.wait(60) == 0
    replica.start()


def kill_redis(load, replica, store):
    store.kill()
    load.await_more("retries")
    store.start()


def flush_scripts(load, replica, store):
    store.control.script_flush()


def cut_connections(load, replica, store):
    """Some commits then stand though their answer is lost."""
    for _ in range(300):
        store.control.client_kill_filter(_type="normal")


def fill_memory(load, replica, store):
    store.control.config_set("maxmemory", store.control.info("memory")["used_memory"] + 10_000)
    load.await_more("retries", of=any)
    store.control.config_set("maxmemory", 0)


FAULTS = [kill_workers, kill_replica, stop_replica, kill_redis, flush_scripts, cut_connections, fill_memory]


@pytest.mark.parametrize("laps", [1, pytest.param(4, marks=pytest.mark.slow)])
def test_retrying_clients_end_with_every_event_once_and_the_verdicts_of_a_calm_run(store, sqlite_server, laps):
    chance = random.Random(laps)
    with two_replicas(store.url) as replicas:
        with Load(replicas, alone=3, together=2) as load:
            for fault in chance.sample(FAULTS * laps, len(FAULTS) * laps):
                fault(load, chance.choice(replicas), store)
                load.await_more("answers")
        assert not any(writer.gaps for writer in load.writers)
        load.assert_as_calm(sqlite_server.game())


def test_sigterm_lets_a_batch_finish(store):
    with Server(store.url) as server, ThreadPoolExecutor(1) as pool:
        game, other_worker = server.game(), open_store(store.url)
        other_worker.claim(path(game.name, "s"), b"elsewhere", 50)
        sending = pool.submit(game.send, "s", shop(100))
        wait_until(lambda: store.control.info("commandstats").get("cmdstat_get", {}).get("calls", 0) > 10)
        server.process.terminate()
        with pytest.raises(TimeoutError):
            sending.result(1)
        other_worker.claim(path(game.name, "s"), b"elsewhere", 0)
        assert len(sending.result()) == 100 and server.process.wait(60) == 0


def test_a_full_redis_can_be_read_and_emptied(store):
    with Server(store.url) as server:
        game = server.game()
        for session in ("open", "closed", "kept"):
            game.send(session, [*shop(50), NAN], build="1")
        game.ok("POST", "/sessions/closed/close", {"outcome": "completed"})
        assert game.get("/builds/1")["anomalies"] == 3
        game.send("kept", shop(1))

        store.control.config_set("maxmemory", 1)
        assert game.call("POST", "/sessions/kept/events", {"events": [NAN]}).status_code == 503
        (incident,) = game.get("/incidents")["items"]
        reads = ["/sessions", "/sessions/kept", "/sessions/kept/events", "/sessions/kept/anomalies", "/builds"]
        reads += ["/builds/1", f"/incidents/{incident['id']}/examples", "/profiles", "/baselines"]
        assert [route for route in reads if not game.call("GET", route).ok] == []
        assert requests.get(f"{server.url}/readyz").ok
        assert [game.call("DELETE", f"/sessions/{name}").status_code for name in ("open", "closed")] == [204, 204]

        store.control.config_set("maxmemory", 0)
        wait_until(lambda: list(lists_of(game)[0]) == ["kept"] and game.get("/builds/1")["anomalies"] == 1)


@pytest.mark.slow
def test_a_backup_is_restored_as_the_manual_says(store, tmp_path):
    with Server(store.url) as server:
        game, play = server.game(), [*shop(500), NAN]
        calm = game.send("calm", play)
        verdicts = game.send("s", play[:300])
        run("redis-cli", "-p", store.port, "--rdb", tmp_path / "backup.rdb")
        store.control.flushall()

        shutil.rmtree(tmp_path / "appendonlydir")
        shutil.copy(tmp_path / "backup.rdb", tmp_path / "appendonly.aof")
        run("redis-cli", "-p", store.port, "shutdown", "nosave")
        store.process.wait()
        store.start()
        wait_until(lambda: requests.get(f"{server.url}/readyz").ok)
        assert verdicts + game.send("s", play[300:]) == calm
        assert sorted(lists_of(game)[0]) == ["calm", "s"]


def lose_writes_and_fail(load, primary, replica):
    """The primary dies with commits that its replica never got."""
    replica.control.config_set("masterauth", "wrong")
    primary.control.client_kill_filter(_type="replica")
    load.await_more("answers")
    primary.kill()
    replica.control.config_set("masterauth", PASSWORD)


def test_after_a_sentinel_failover_nothing_is_corrupt_and_the_gap_is_reported(tmp_path, sqlite_server):
    with Topology(tmp_path) as topology, two_replicas(topology.sentinel()) as replicas:
        with Load(replicas) as load:
            lose_writes_and_fail(load, topology.primary, topology.replica)
            wait_until(lambda: all(writer.gaps for writer in load.writers), 60)
            load.await_more("answers")
        load.assert_as_calm(sqlite_server.game())


@pytest.mark.slow
def test_a_cluster_survives_the_loss_of_each_primary(tmp_path, sqlite_server):
    with Topology(tmp_path) as topology, two_replicas(topology.cluster(replicated=True)) as replicas:
        with Load(replicas, alone=8) as load:
            for primary, replica in zip(topology.primaries, topology.replicas, strict=True):
                lose_writes_and_fail(load, primary, replica)
                holds(lambda: replica.control.info()["role"] == "master")  # noqa: B023
                primary.start()
                holds(lambda: primary.control.info()["master_link_status"] == "up")  # noqa: B023
                load.await_more("answers")
        assert any(writer.gaps for writer in load.writers)
        load.assert_as_calm(sqlite_server.game())


@pytest.mark.slow
def test_an_idle_service_becomes_ready_again_after_a_cluster_failover(tmp_path):
    with Topology(tmp_path) as topology, Server(topology.cluster(replicated=True)) as server:
        assert requests.get(f"{server.url}/readyz").ok
        topology.primaries[1].kill()
        assert requests.get(f"{server.url}/readyz").status_code == 503
        wait_until(lambda: requests.get(f"{server.url}/readyz").ok, 60)
