"""Restarts, and stores that are down or full."""

import redis
import requests

from tests.plays import NAN, shop
from tests.servers import RedisServer, Server

PLAY = [*shop(700), NAN, {"changes": {"gold": 9000}}, *shop(300, seed=2), {"changes": {"gold": 40, "potions": 2}}]


def test_killing_the_service_changes_no_verdict_on_either_store(store_url, sqlite_server):
    calm = sqlite_server.game().send("s", PLAY, batch=len(PLAY))
    assert sum(verdict["anomalous"] for verdict in calm) >= 3
    with Server(store_url) as server:
        game = server.game()
        verdicts = game.send("s", PLAY[:650], batch=130)
        server.kill()
        server.start()
        assert verdicts + game.send("s", PLAY[650:], batch=77) == calm


def test_a_store_that_is_down_or_full_gives_503_and_loses_nothing(tmp_path):
    with RedisServer(tmp_path, "--appendonly", "yes", "--appendfsync", "always") as store, Server(store.url) as server:
        game, control = server.game(), redis.Redis(port=store.port)
        calm = game.send("calm", PLAY)
        verdicts = game.send("s", PLAY[:500])

        def assert_refused():
            response = game.call("POST", "/sessions/s/events", {"events": PLAY[500:]})
            assert (response.status_code, response.headers["Retry-After"]) == (503, "1")

        control.config_set("maxmemory", 1)
        assert_refused()
        assert game.get("/sessions/s")["events"] == 500
        store.kill()
        assert_refused()
        assert [requests.get(server.url + probe).status_code for probe in ("/healthz", "/readyz")] == [200, 503]
        store.start()
        assert verdicts + game.send("s", PLAY[500:]) == calm
