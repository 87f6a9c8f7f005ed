"""Redis as it is run in production: behind passwords and TLS, watched by Sentinels, or as a Cluster."""

from contextlib import ExitStack, suppress
from urllib.parse import quote, urlencode

import redis

from tests.ops.tools import run
from tests.servers import Process, free_port, wait_until

PASSWORD = "p@ss/w:rd%25"
SENTINEL_PASSWORD = "another/0ne"
SLOTS = 16_384


def holds(condition):
    """Wait for something that cannot even be asked at first."""

    def attempt():
        with suppress(redis.RedisError, KeyError):
            return condition()

    return wait_until(attempt, 60)


class Topology(ExitStack):
    def __init__(self, folder, tls=False, program="redis-server"):
        super().__init__()
        self.folder, self.tls, self.program = folder, tls, program
        self.certificate, self._key = folder / "certificate.pem", folder / "key.pem"
        if tls:
            subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
            key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", self._key]
            run("openssl", "req", "-x509", *key, *subject, "-out", self.certificate)

    def node(self, *settings, sentinel=False):
        port, password = free_port(), SENTINEL_PASSWORD if sentinel else PASSWORD
        home = self.folder / str(port)
        home.mkdir()
        lines = ["bind 127.0.0.1", f"dir {home}", f"requirepass {password}", *settings]
        lines += [] if sentinel else [f"masterauth {PASSWORD}", 'save ""', "repl-diskless-sync-delay 0"]
        if self.tls:
            lines += ["port 0", f"tls-port {port}", "tls-auth-clients no", "tls-replication yes", "tls-cluster yes"]
            lines += [f"tls-{kind}-file {self.certificate}" for kind in ("cert", "ca-cert")]
            lines += [f"tls-key-file {self._key}"]
        else:
            lines += [f"port {port}"]
        (home / "redis.conf").write_text("\n".join(lines))
        node = self.enter_context(Process([self.program, home / "redis.conf", *["--sentinel"] * sentinel], port))
        node.control = redis.Redis(
            "127.0.0.1", port, password=password, ssl=self.tls, ssl_ca_certs=self.certificate, retry=None, protocol=2
        )
        return node

    def address(self, kind, nodes, path="", **query):
        query |= {"ssl_ca_certs": self.certificate} if self.tls else {}
        hosts = ",".join(f"127.0.0.1:{node.port}" for node in nodes)
        return f"redis{'s' * self.tls}{kind}://:{quote(PASSWORD, safe='')}@{hosts}{path}?{urlencode(query)}"

    def single(self, *settings):
        self.primary = self.node(*settings)
        return self.address("", [self.primary])

    def sentinel(self):
        self.primary = self.node()
        self.replica = self.node(f"replicaof 127.0.0.1 {self.primary.port}")
        holds(lambda: self.replica.control.info()["master_link_status"] == "up")
        settings = (
            f"sentinel monitor main 127.0.0.1 {self.primary.port} 1",
            f"sentinel auth-pass main {PASSWORD}",
            "sentinel down-after-milliseconds main 1500",
            "sentinel failover-timeout main 3000",
        )
        watcher = self.node(*settings, sentinel=True)
        holds(lambda: [each["master-link-status"] for each in watcher.control.sentinel_slaves("main")] == ["ok"])
        dead = self.node(sentinel=True)
        dead.kill()
        return self.address("+sentinel", [dead, watcher], "/main/2", sentinel_password=SENTINEL_PASSWORD)

    def cluster(self, replicated=False):
        """Three primaries, each with a replica if asked for."""
        buses = [free_port() for _ in range(6 if replicated else 3)]
        settings = ("cluster-enabled yes", "cluster-node-timeout 1500", "cluster-replica-validity-factor 0")
        nodes = [self.node(*settings, f"cluster-port {bus}") for bus in buses]
        self.primaries, self.replicas = nodes[:3], nodes[3:]
        for at, node in enumerate(self.primaries):
            node.control.execute_command("CLUSTER", "ADDSLOTSRANGE", at * SLOTS // 3, (at + 1) * SLOTS // 3 - 1)
            node.control.execute_command("CLUSTER", "SET-CONFIG-EPOCH", at + 1)
        for node in nodes[1:]:
            node.control.execute_command("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, buses[0])
        for primary, replica in zip(self.primaries, self.replicas, strict=False):
            self._replicate(primary, replica)
        holds(lambda: all(self._knows_everyone(node, len(self.replicas)) for node in nodes))
        return self.address("+cluster", self.primaries)

    @staticmethod
    def _replicate(primary, replica):
        name = primary.control.execute_command("CLUSTER", "MYID")
        holds(lambda: replica.control.execute_command("CLUSTER", "REPLICATE", name))
        holds(lambda: replica.control.info()["master_link_status"] == "up")

    @staticmethod
    def _knows_everyone(node, replicas):
        ask = node.control.execute_command
        return b"cluster_state:ok" in ask("CLUSTER", "INFO") and ask("CLUSTER", "NODES").count(b"slave") == replicas
