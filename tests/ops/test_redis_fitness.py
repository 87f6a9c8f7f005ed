"""Which Redis servers are accepted, and what is said of the others."""

import pytest

from glitchwatch.store import open_store
from glitchwatch.store.interface import StoreError, Write
from glitchwatch.store.redis_client import require_fit
from tests.ops.topologies import PASSWORD, Topology
from tests.servers import free_port


@pytest.fixture
def topology(tmp_path):
    with Topology(tmp_path) as running:
        yield running


def refusal(url):
    with pytest.raises(StoreError) as error:
        open_store(url).check()
    assert "secret" not in str(error.value) and PASSWORD not in str(error.value)
    return str(error.value)


@pytest.mark.parametrize("policy", ["allkeys-lru", "volatile-lru"])
def test_a_redis_that_would_evict_is_refused_even_with_config_hidden(topology, policy):
    assert "noeviction" in refusal(topology.single(f"maxmemory-policy {policy}", 'rename-command CONFIG ""'))


def test_one_evicting_node_spoils_a_cluster(topology):
    url = topology.cluster()
    open_store(url).check()
    topology.primaries[2].control.config_set("maxmemory-policy", "allkeys-lru")
    assert "noeviction" in refusal(url)


@pytest.mark.parametrize("hidden", [["CONFIG"], ["CONFIG", "INFO", "CLIENT"]])
def test_a_managed_redis_may_hide_commands(topology, hidden):
    store = open_store(topology.single(*(f'rename-command {command} ""' for command in hidden)))
    store.check()
    assert store.write([Write("table", "key", b"value")])


def test_a_replica_is_refused_until_it_is_promoted(topology):
    url = topology.single(f"replicaof 127.0.0.1 {topology.node().port}")
    assert "replica" in refusal(url)
    topology.primary.control.replicaof("NO", "ONE")
    open_store(url).check()


def test_a_sentinel_is_not_taken_for_a_server(topology):
    sentinel = topology.node(sentinel=True)
    sentinel.control.execute_command("ACL", "SETUSER", "default", "nopass")
    assert "redis+sentinel://" in refusal(f"redis://127.0.0.1:{sentinel.port}")


def test_an_old_redis_is_refused():
    with pytest.raises(StoreError, match="too old"):
        require_fit({"redis_version": "6.2.14"})


def test_an_unknown_certificate_is_refused(tmp_path):
    with Topology(tmp_path, tls=True) as topology:
        assert "certificate" in refusal(topology.single().partition("?")[0])


@pytest.mark.parametrize(
    "url",
    [
        "redis://:secret@127.0.0.1:{port}",
        "redis://:secret@127.0.0.1:{closed}",
        "redis://:secret/more@127.0.0.1:{port}",
        "redis://:secret?more@127.0.0.1:{port}",
        "redis://:secret@127.0.0.1:{port}?no_such_option=1",
        "redis+sentinel://:secret@127.0.0.1:{port}",
        "redis+sentinel://:secret@127.0.0.1:{port}/main?no_such_option=1",
        "redis+sentinel://:secret@127.0.0.1:{closed}/main?sentinel_password=secret",
        "redis+cluster://:secret@127.0.0.1:{port}",
        "redis+cluster://:secret@127.0.0.1:{closed}",
    ],
)
def test_a_wrong_url_is_refused_without_its_password(topology, url):
    assert refusal(url.format(port=topology.node().port, closed=free_port()))
