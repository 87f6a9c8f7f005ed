import pytest
from hypothesis import settings

from tests.servers import RedisServer, Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as redis:
        yield redis.url


@pytest.fixture(scope="session")
def redis_server(redis_url):
    with Server(redis_url, workers=2) as running:
        yield running


@pytest.fixture(scope="session")
def sqlite_server(tmp_path_factory):
    with Server(f"sqlite:///{tmp_path_factory.mktemp('sqlite')}/store.db", workers=2) as running:
        yield running


@pytest.fixture(scope="session")
def server(redis_server):
    """A running service, for tests that do not care about the store."""
    return redis_server


@pytest.fixture(params=["sqlite", "redis"])
def game(request):
    """A new game, once on each store."""
    return request.getfixturevalue(f"{request.param}_server").game()


@pytest.fixture(params=["sqlite", "redis"])
def store_url(request, tmp_path):
    return request.getfixturevalue("redis_url") if request.param == "redis" else f"sqlite:///{tmp_path}/store.db"
