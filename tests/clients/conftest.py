import pytest

from tests.clients.drivers import Driver
from tests.clients.relay import Relay


@pytest.fixture
def game(server):
    """On one store only, as clients cannot tell them apart."""
    return server.game()


@pytest.fixture
def relay(server):
    with Relay(server.url) as running:
        yield running


@pytest.fixture(params=["python", *(pytest.param(name, marks=pytest.mark.toolchains) for name in ("csharp", "cpp"))])
def driver(request):
    with Driver(request.param) as running:
        yield running


@pytest.fixture
def start(driver, relay, game):
    """Opens the driver's session. Unless told otherwise, it sends through the relay, and only when flushed or full."""

    def open_session(**options):
        driver.do("open", **{"url": relay.url, "game": game.name, "session": "s", "flush_interval": 600, **options})
        return driver

    return open_session
