"""More work, or slower clients, than a worker has room for."""

import gzip
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from itertools import islice

import pytest
import redis
import requests

from glitchwatch.api import admission
from glitchwatch.scoring.errors import Busy
from glitchwatch.scoring.summary import path
from glitchwatch.store import open_store
from tests.ops.watching import memory_bytes, workers
from tests.plays import shop
from tests.servers import RedisServer, Server, wait_until

BODY = {"events": shop(10)}
MIB = 2**20


@pytest.fixture(scope="module")
def small_server(redis_url):
    capacity = ["--max-requests", "24", "--max-request-bytes", str(16 * MIB), "--max-body-bytes", str(MIB)]
    with Server(redis_url, *capacity) as running:
        yield running


@contextmanager
def stuck(redis_url, game, *sessions):
    """Keep sessions busy, as the batches of another worker would."""
    store = open_store(redis_url)
    assert all(store.claim(path(game.name, session), b"elsewhere", 50) for session in sessions)
    try:
        yield
    finally:
        for session in sessions:
            store.claim(path(game.name, session), b"elsewhere", 0)


def post(game, session, body=BODY):
    return game.call("POST", f"/sessions/{session}/events", body)


def first_answers(futures, count):
    return [future.result() for future in islice(as_completed(futures, 40), count)]


def open_socket(server, sent):
    client = socket.create_connection(("127.0.0.1", server.port), timeout=40)
    client.sendall(sent)
    return client


def headers(length, game="slow"):
    return f"POST /v1/games/{game}/sessions/s/events HTTP/1.1\r\nContent-Length: {length}\r\n\r\n".encode()


def test_a_hundred_writers_to_one_session_are_served_in_turn(server):
    game = server.game()
    with ThreadPoolExecutor(100) as pool:
        batches = pool.map(lambda _: game.send("s", shop(20), batch=10), range(100))
    assert sorted(verdict["seq"] for batch in batches for verdict in batch) == list(range(2000))


def test_a_flooded_session_gets_half_of_the_room_and_others_carry_on(small_server, redis_url):
    game = small_server.game()
    with ThreadPoolExecutor(40) as pool, stuck(redis_url, game, "flooded"):
        flood = [pool.submit(post, game, "flooded") for _ in range(40)]
        assert {(r.status_code, r.headers["Retry-After"]) for r in first_answers(flood, 28)} == {(429, "1")}
        assert post(game, "calm").ok and game.get("/sessions/calm")["events"] == 10
    assert sum(future.result().ok for future in flood) == 12
    assert game.get("/sessions/flooded")["events"] == 120


def test_a_full_worker_refuses_at_once_and_still_answers_probes(small_server, redis_url):
    game, sessions = small_server.game(), [str(number) for number in range(40)]
    with ThreadPoolExecutor(40) as pool, stuck(redis_url, game, *sessions):
        flood = [pool.submit(post, game, session) for session in sessions]
        assert all("max-requests" in response.text for response in first_answers(flood, 16))
        assert all(requests.get(small_server.url + probe).ok for probe in ("/healthz", "/readyz", "/metrics"))
    assert sum(future.result().ok for future in flood) == 24


def test_waiting_bodies_take_bounded_memory(small_server, redis_url):
    game, body = small_server.game(), json.dumps(BODY).ljust(MIB).encode()
    assert post(game, "warm").ok
    before = memory_bytes(workers(small_server)[0])
    with ThreadPoolExecutor(30) as pool, stuck(redis_url, game, "s"):
        flood = [pool.submit(game.call, "POST", "/sessions/s/events", data=body) for _ in range(200)]
        assert all("max-request-bytes" in response.text for response in first_answers(flood, 192))
        assert memory_bytes(workers(small_server)[0]) - before < 80 * MIB
    assert post(game, "s").ok


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_large_batches_leave_places_for_small_ones(small_server, redis_url, encoding):
    game, sessions, body = small_server.game(), "abcdefghij", json.dumps(BODY).ljust(MIB).encode()
    large = {"data": gzip.compress(body) if encoding == "gzip" else body, "headers": {"Content-Encoding": encoding}}
    with ThreadPoolExecutor(10) as pool, stuck(redis_url, game, *sessions):
        flood = [pool.submit(game.call, "POST", f"/sessions/{session}/events", **large) for session in sessions]
        for _ in range(30):
            assert requests.post(f"{game.url}/sessions/small/events", json=BODY, timeout=20).ok
    assert all(future.result().ok for future in flood)


def test_slow_clients_do_not_hold_up_others(small_server):
    stalled = [b"", b"POST /v1/ga", headers(MIB) + b"{", b"GET /healthz HTTP/1.0\r\n\r\n"]
    with ExitStack() as clients:
        for sent in stalled * 10:
            clients.enter_context(open_socket(small_server, sent))
        assert requests.post(f"{small_server.game().url}/sessions/s/events", json=BODY, timeout=10).ok


def test_slow_clients_that_hold_every_thread_are_cut_off(small_server):
    with ExitStack() as clients:
        slow = [clients.enter_context(open_socket(small_server, headers(100) + b"{")) for _ in range(80)]
        assert requests.post(f"{small_server.game().url}/sessions/s/events", json=BODY, timeout=30).ok
        assert slow[0].recv(4096).startswith(b"HTTP/1.1 408")


def test_limits_on_slow_clients_and_open_sessions(tmp_path):
    with Server(f"sqlite:///{tmp_path}/store.db", "--client-timeout", "2", "--max-open-sessions", "2") as server:
        with open_socket(server, headers(100) + b"{") as body, open_socket(server, b"GET /hea") as head:
            assert body.recv(4096).startswith(b"HTTP/1.1 408") and head.recv(4096) == b""
        game = server.game()
        assert [post(game, session).status_code for session in "abca"] == [200, 200, 429, 200]
        game.ok("POST", "/sessions/a/close", {"outcome": "completed"})
        assert post(game, "c").ok


def test_a_store_that_hangs_is_not_waited_for_by_each_in_turn(tmp_path):
    with RedisServer(tmp_path) as store, Server(f"{store.url}?socket_timeout=1.2") as server:
        game = server.game()
        assert post(game, "s").ok
        redis.Redis(port=store.port).client_pause(50_000)
        with ThreadPoolExecutor(30) as pool:  # one after the other, they would take over a minute
            assert {r.status_code for r in first_answers([pool.submit(post, game, "s") for _ in range(30)], 30)} == {
                503
            }


def test_a_line_serves_in_order_and_forgets_those_who_give_up(monkeypatch):
    line, lock, served = admission.Line(1), threading.Lock(), []

    def join(number):
        with lock:
            line.take_place(lock)
            served.append(number)
            line.give_up_place()

    line.take_place(lock)
    with monkeypatch.context() as patch, pytest.raises(Busy):
        patch.setattr(admission, "PATIENCE_SECONDS", 0.01)
        join("impatient")
    with ThreadPoolExecutor(5) as pool:
        for number in range(5):
            pool.submit(join, number)
            wait_until(lambda: len(line.waiting) == number + 1)  # noqa: B023
        with lock:
            line.give_up_place()
    assert (served, line.free) == ([0, 1, 2, 3, 4], 1)
