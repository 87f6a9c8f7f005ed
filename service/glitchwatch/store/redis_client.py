"""Turns a Redis URL into a client for one server, a Sentinel group or a Cluster."""

from typing import Any
from urllib.parse import unquote, urlsplit

from redis import Redis, RedisCluster, Sentinel
from redis.backoff import ConstantBackoff
from redis.cluster import ClusterNode
from redis.connection import parse_url
from redis.retry import Retry

from glitchwatch.store.interface import StoreError

TIMEOUT_SECONDS = 3.0


def connect(url: str) -> Any:
    scheme, _, topology = urlsplit(url).scheme.partition("+")
    # One resend hides a stale connection, and is safe since commits recognise their own.
    options: dict[str, Any] = {
        "retry": Retry(ConstantBackoff(0.05), retries=1),
        "socket_timeout": TIMEOUT_SECONDS,
        "socket_connect_timeout": TIMEOUT_SECONDS,
        "protocol": 2,
    }
    if not topology:
        return Redis.from_url(url, **options)

    parts = urlsplit(url)
    credentials, at, hosts = parts.netloc.rpartition("@")
    options |= parse_url(f"redis://{credentials}{at}?{parts.query}") | {"ssl": scheme == "rediss"}
    default_port = 6379 if topology == "cluster" else 26379
    addresses = [urlsplit(f"//{host}") for host in hosts.split(",")]
    nodes = [(address.hostname or "", address.port or default_port) for address in addresses]
    if topology == "cluster":
        return RedisCluster(startup_nodes=[ClusterNode(*node) for node in nodes], **options)

    group, _, database = parts.path.strip("/").partition("/")
    if not group:
        raise StoreError("name the group to follow: redis+sentinel://HOST:PORT[,HOST:PORT...]/GROUP[/DB]")
    own = {"username": options.pop("sentinel_username", None), "password": options.pop("sentinel_password", None)}
    sentinel = Sentinel(nodes, sentinel_kwargs=options | own, **options)
    return sentinel.master_for(unquote(group), db=int(database or 0))
