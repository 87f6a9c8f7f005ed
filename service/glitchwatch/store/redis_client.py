"""Turns a Redis URL into a client for one server, a Sentinel group or a Cluster, and tells if they are fit for use."""

from contextlib import nullcontext, suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from redis import Redis, RedisCluster, Sentinel
from redis.backoff import ConstantBackoff, NoBackoff
from redis.cluster import ClusterNode
from redis.connection import parse_url
from redis.exceptions import ReadOnlyError, RedisError, ResponseError
from redis.retry import Retry

from glitchwatch.store.interface import StoreError

TIMEOUT_SECONDS = 3.0
SENTINEL_TIMEOUT_SECONDS = 0.5  # there are others to ask
OLDEST_VERSION = 7  # scripts with a shebang, which respect maxmemory


def connect(url: str) -> Any:
    parts = urlsplit(url)
    scheme, _, topology = parts.scheme.partition("+")
    # One resend hides a stale connection, and is safe since commits recognise their own.
    options: dict[str, Any] = {
        "retry": Retry(ConstantBackoff(0.05), retries=1),
        "socket_timeout": TIMEOUT_SECONDS,
        "socket_connect_timeout": TIMEOUT_SECONDS,
        "protocol": 2,
    }
    if "@" in parts.path + parts.fragment:
        raise ValueError("a password with / or # would be taken for the host, and quoted in errors")
    if not topology:
        # A managed service fails over by pointing its name at another server, which only a new connection finds.
        client = Redis.from_url(url, retry_on_error=[ReadOnlyError], **options)
        client.connection_pool.make_connection()  # opens no socket, but refuses an unknown option now
        return client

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
    for_sentinels = {
        "username": options.pop("sentinel_username", None),
        "password": options.pop("sentinel_password", None),
        "retry": Retry(NoBackoff(), retries=0),
        "socket_timeout": SENTINEL_TIMEOUT_SECONDS,
        "socket_connect_timeout": SENTINEL_TIMEOUT_SECONDS,
        "db": 0,
    }
    sentinel = Sentinel(nodes, sentinel_kwargs=options | for_sentinels, **options)
    return sentinel.master_for(unquote(group), db=int(database or options.get("db", 0)))


def _report(server: Redis) -> dict[str, Any]:
    try:
        return dict(server.info())  # INFO and not CONFIG, which managed services hide
    except ResponseError:
        server.ping()  # some hide INFO too, and must then be trusted
        return {}


def server_reports(client: Any) -> list[dict[str, Any]]:
    """What each server that takes writes says of itself."""
    clustered = isinstance(client, RedisCluster)

    def ask() -> list[dict[str, Any]]:
        servers = map(client.get_redis_connection, client.get_primaries()) if clustered else [client]
        return [_report(server) for server in servers]

    with suppress(RedisError) if clustered else nullcontext():
        reports = ask()
        if not any(report.get("role") == "slave" for report in reports):
            return reports
    # There may have been a failover, and a service that is not ready gets no traffic that would tell it so.
    if clustered:
        client.nodes_manager.initialize()
    else:
        client.connection_pool.disconnect(inuse_connections=False)
    return ask()


def require_fit(report: dict[str, Any]) -> None:
    version = str(report.get("redis_version", OLDEST_VERSION))
    if int(version.partition(".")[0]) < OLDEST_VERSION:
        raise StoreError(f"Redis {version} is too old: use Redis {OLDEST_VERSION} or later, or Valkey")
    if (policy := report.get("maxmemory_policy", "noeviction")) != "noeviction":
        raise StoreError(f"Redis would evict sessions: set maxmemory-policy to noeviction, not {policy}")
    if report.get("loading"):
        raise StoreError("Redis is still loading its data")
    if report.get("role") == "slave":
        raise StoreError("this Redis is a replica: name the primary, or use redis+sentinel:// to follow it")
    if report.get("redis_mode", report.get("server_mode")) == "sentinel":
        raise StoreError("this is a Sentinel: use redis+sentinel://HOST:PORT/GROUP")
