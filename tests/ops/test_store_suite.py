"""The suite of every store, on Sentinel, Cluster, TLS and Valkey."""

import pytest

from tests.ops.tools import tool
from tests.ops.topologies import Topology
from tests.store.test_stores import *  # noqa: F403

SETUPS = [
    ("single", "tls", "redis"),
    ("sentinel", "tls", "redis"),
    ("cluster", "tls", "redis"),
    pytest.param(("single", "plain", "valkey"), marks=pytest.mark.toolchains),
    pytest.param(("sentinel", "plain", "redis"), marks=pytest.mark.slow),
    pytest.param(("cluster", "plain", "redis"), marks=pytest.mark.slow),
    pytest.param(("sentinel", "tls", "valkey"), marks=pytest.mark.slow),
    pytest.param(("cluster", "tls", "valkey"), marks=pytest.mark.slow),
]


@pytest.fixture(scope="module", params=SETUPS, ids="-".join)
def store_url(request, tmp_path_factory):
    kind, transport, program = request.param
    program = tool("valkey-server") if program == "valkey" else "redis-server"
    with Topology(tmp_path_factory.mktemp(kind), transport == "tls", program) as topology:
        yield getattr(topology, kind)()
