"""Every route, as the application lists them, against every kind of key."""

import re

import pytest
import requests

from glitchwatch.api.access import Access
from glitchwatch.api.app import create_app
from glitchwatch.scoring.service import Service
from glitchwatch.store import open_store
from glitchwatch.web import pages
from tests.ops.watching import bearer
from tests.plays import NAN
from tests.servers import Server, fresh_name

GAME, OTHER_GAME = fresh_name(), fresh_name()
SCOPES = ("ingest", "read", "admin")
KEYS = {(scope, game): fresh_name() for scope in SCOPES for game in (None, GAME, OTHER_GAME)}
APP = create_app(Service(open_store("redis://never-opened")), Access(), [pages])
ROUTES = sorted(
    (method, rule.rule)
    for rule in APP.url_map.iter_rules()
    for method in rule.methods - {"OPTIONS"}
    if not rule.endpoint.startswith(f"{pages.name}.") and rule.rule not in ("/healthz", "/readyz", "/openapi.yaml")
)


def needed_scope(method):
    """What the manual promises, and not what the routes declare."""
    return {"GET": "read", "HEAD": "read", "POST": "ingest"}.get(method, "admin")


@pytest.fixture(scope="module")
def guarded(redis_url):
    entries = ",".join(":".join(filter(None, (key, scope, game))) for (scope, game), key in KEYS.items())
    with Server(redis_url, environment={"GLITCHWATCH_API_KEYS": entries}) as running:
        yield running


def test_the_routes_were_found():
    assert len(ROUTES) > 30 and ("POST", "/v1/games/<game>/sessions/<session>/events") in ROUTES


@pytest.mark.parametrize(("method", "rule"), ROUTES)
def test_a_route_needs_a_key_with_its_scope_for_its_game(guarded, method, rule):
    url = guarded.url + re.sub("<[^>]*>", "x", rule.replace("<game>", GAME))

    def status(headers):
        return requests.request(method, url, headers=headers, timeout=60).status_code

    strangers = [{}, bearer(fresh_name()), bearer(""), {"Authorization": KEYS["admin", None]}]
    assert [status(headers) for headers in strangers] == [401] * len(strangers)
    games = (None, GAME) if "<game>" in rule else (None,) if rule == "/metrics" else (None, GAME, OTHER_GAME)
    for (scope, game), key in KEYS.items():
        allowed = scope in (needed_scope(method), "admin") and game in games
        assert status(bearer(key)) in ((200, 204, 400, 404, 422) if allowed else (403,)), (scope, game)


def test_a_key_for_one_game_is_not_told_of_others(guarded):
    for name in (GAME, OTHER_GAME):
        guarded.game(name).ok("POST", "/sessions/s/events", {"events": [NAN]}, headers=bearer(KEYS["ingest", name]))
    listed = requests.get(f"{guarded.url}/v1/games", headers=bearer(KEYS["read", GAME])).json()
    assert listed["items"] == [{"game": GAME}]


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/openapi.yaml"])
def test_what_holds_no_data_needs_no_key(guarded, path):
    assert requests.get(guarded.url + path).status_code == 200


@pytest.mark.parametrize("headers", [{"Host": "example.test"}, {"Origin": "http://example.test"}])
def test_without_keys_other_sites_are_kept_out(server, headers):
    assert requests.get(f"{server.url}/v1/games", headers=headers).status_code == 403
