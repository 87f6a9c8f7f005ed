import os
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from glitchwatch.api.metrics import MAX_GAME_LABELS, OTHER_GAMES
from tests.ops.watching import samples, total, workers
from tests.plays import NAN, shop
from tests.servers import RedisServer, Server, wait_until


@pytest.fixture
def store(tmp_path):
    with RedisServer(tmp_path) as running:
        yield running


@pytest.fixture
def server(store, tmp_path):
    with Server(store.url, workers=3, environment={"TMPDIR": str(tmp_path)}) as running:
        wait_until(lambda: len(workers(running)) == 3)
        yield running


def test_totals_are_right_across_workers_and_their_deaths(server, tmp_path):
    game, verdicts = server.game('a "quoted"\\name'), []
    for lap in range(3):
        with ThreadPoolExecutor(6) as pool:
            names = [f"{lap}-{number}" for number in range(6)]
            for sent in pool.map(lambda name: game.send(name, [*shop(99), NAN], batch=20), names):
                verdicts += sent
        killed = set(workers(server))
        for pid in killed:
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: len(set(workers(server)) - killed) == 3)  # noqa: B023

    found = samples(server)
    assert total(found, "events_total", game=game.name) == total(found, "batch_events_sum") == 1800
    assert total(found, "requests_total", route="post_events", status="200") == 90
    assert total(found, "request_seconds_count", route="post_events") == total(found, "scoring_seconds_count") == 90
    kinds = Counter((v["findings"][0]["kind"], v["findings"][0]["detector"]) for v in verdicts if v["anomalous"])
    assert total(found, "anomalies_total") == kinds.total() >= 18
    assert all(total(found, "anomalies_total", kind=kind, detector=by) == n for (kind, by), n in kinds.items())
    assert (total(found, "worker_restarts_total"), total(found, "open_sessions")) == (9, 18)
    assert len(list(tmp_path.glob("glitchwatch-metrics-*/counter_*"))) <= 4


def test_workers_agree_on_the_games_that_get_a_label(server):
    games = [server.game() for _ in range(MAX_GAME_LABELS + 10)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda game: game.send("s", shop(1)), games * 2))
    counts = {s.labels["game"]: s.value for s in samples(server) if s.name == "glitchwatch_events_total"}
    assert counts.pop(OTHER_GAMES) == 20
    assert list(counts.values()) == [2] * MAX_GAME_LABELS


def test_retries_and_the_stores_troubles_are_counted(server, store):
    game, body = server.game(), {"events": shop(10)}
    for _ in range(2):
        game.ok("POST", "/sessions/s/events", body, headers={"Idempotency-Key": "once"})
    redis.Redis(port=store.port).config_set("maxmemory", 1)
    assert game.call("POST", "/sessions/s/events", body).status_code == 503
    found = samples(server)
    names = ("events_total", "repeated_batches_total", "store_errors_total", "store_up")
    assert [total(found, name) for name in names] == [10, 1, 1, 1]
    assert total(found, "store_memory_ratio") > 1
    store.kill()
    found = samples(server)
    assert [total(found, name) for name in names] == [10, 1, 1, 0]
