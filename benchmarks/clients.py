"""What a call of `track` costs the game in each client, beside formatting the same event as a line of JSON.

Run scripts/install-client-tools.sh first, then: python -m benchmarks.clients
"""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from tests.clients.drivers import LANGUAGES, Driver
from tests.servers import Server, fresh_name

PEERS = {"python": "json.dumps", "csharp": "JsonSerializer", "cpp": "snprintf"}
WARM_UP_ROUNDS = 20  # .NET compiles hot methods a second time, and the C# client fills its pool


def process_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(language: str, url: str, calls: int, rounds: int) -> str:
    with Driver(language) as driver:
        driver.do("open", url=url, game="benchmark", session=fresh_name(), queue_size=max(calls, 100_000))
        timings = []
        for number in range(WARM_UP_ROUNDS + rounds):
            if number == WARM_UP_ROUNDS:
                timings.clear()
                started = process_seconds(driver.process.pid)
            timings.append(driver.do("time", first=number * calls, calls=calls))
            if not driver.flush() or driver.stats["dropped"]:
                raise RuntimeError(f"{language} did not deliver: {driver.stats}")
        in_all = (process_seconds(driver.process.pid) - started) * 1e9 - sum(timing["peer"] for timing in timings)
    track, peer = (statistics.median(timing[name] for timing in timings) / calls / 1000 for name in ("track", "peer"))
    garbage = f", {timings[-1]['allocated'] / calls:.0f} bytes of garbage" if "allocated" in timings[-1] else ""
    return (
        f"{language:7} track {track:.2f} µs = {track / peer:.2f} x {PEERS[language]} ({peer:.2f} µs){garbage}; "
        f"with the sender's thread {in_all / rounds / calls / 1000:.1f} µs of CPU an event"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=2000, help="in one burst")
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(f"sqlite:///{folder}/store.db") as server:
        for language in LANGUAGES:
            print(measure(language, server.url, options.calls, options.rounds))


if __name__ == "__main__":
    main()
