"""How long a session's page takes to draw, beside a bare page that hands the same events to plotly.js.

python -m benchmarks.pages
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from itertools import cycle, islice, product
from pathlib import Path
from typing import NamedTuple

import msgspec

from glitchwatch.lab import recordings
from glitchwatch.lab.traces import read_trace
from tests.servers import Game, Server
from tests.web.devtools import Tab, fresh_tab

SETTLING_SECONDS = 1  # for the browser to finish starting, or writing its cache
READING_SECONDS = 2  # on the list, before the click
VISITS = (1, 2, 3)  # the first finds the cache empty, and the last finds compiled code in it

# Each gives the milliseconds from the start of navigation until the plots in the window are painted.
PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done))); return performance.now();"
OUR_PAGE = f"""async () => {{
  const done = (plot) => plot.querySelector(".xtick") || plot.getBoundingClientRect().top >= innerHeight;
  const plots = document.getElementsByClassName("plot");
  const change = () => new Promise((seen) => {{
    new MutationObserver((_, self) => seen(self.disconnect())).observe(document, {{childList: true, subtree: true}});
  }});
  while (!plots.length || ![...plots].every(done)) await change();
  {PAINTED}
}}"""
FROM_A_LIST = f"""async (hash) => {{
  const clicked = performance.now();
  location.hash = hash;
  return await ({OUR_PAGE})() - clicked;
}}"""
BARE_PAGE = f"""async (session, count) => {{
  while (!document.body) await new Promise((later) => setTimeout(later));
  const script = Object.assign(document.createElement("script"), {{src: "/static/plotly.js"}});
  const loaded = new Promise((done) => document.head.appendChild(script).addEventListener("load", done));
  const starts = Array.from({{length: Math.ceil(count / 10000)}}, (_, page) => page * 10000);
  const pageAt = async (start) => (await fetch(`${{session}}/events?limit=10000&from_seq=${{start}}`)).json();
  const events = (await Promise.all(starts.map(pageAt))).flatMap(({{items}}) => items);
  await loaded;
  for (const name of Object.keys(events[0].values).slice(0, 4)) {{
    const line = {{x: events.map(({{tick}}) => tick), y: events.map(({{values}}) => values[name])}};
    await Plotly.newPlot(document.body.appendChild(document.createElement("div")), [line], {{height: 160}});
  }}
  {PAINTED}
}}"""


def send_session(game: Game, recording: Path, count: int) -> None:
    """The recording, played again until there are enough events."""
    events = msgspec.to_builtins(read_trace(recording).events)
    game.send("s", [event | {"tick": tick} for tick, event in enumerate(islice(cycle(events), count))], batch=5000)
    game.ok("POST", "/sessions/s/close")


class Timing(NamedTuple):
    """In milliseconds. `cpu` is that of all the browser's processes, which a busy machine distorts far less."""

    elapsed: float
    cpu: float


def time_visit(tab: Tab, address: str, script: str, *arguments: object) -> Timing:
    tab.go("about:blank")
    time.sleep(SETTLING_SECONDS)
    before = tab.cpu_seconds()
    tab.go(address)
    elapsed = tab.run(script, *arguments)
    return Timing(elapsed, 1000 * sum(cpu - before.get(process, 0) for process, cpu in tab.cpu_seconds().items()))


def time_click(server: Server, game: Game) -> float:
    """From the list of sessions, which was the first page that the browser saw."""
    with fresh_tab() as tab:
        tab.go(f"{server.url}/#/games/{game.name}/sessions")
        time.sleep(READING_SECONDS)
        return tab.run(FROM_A_LIST, f"#/games/{game.name}/sessions/s")


def report(server: Server, game: Game, count: int, rounds: int) -> None:
    pages = {
        "ours": (f"{server.url}/#/games/{game.name}/sessions/s", OUR_PAGE),
        "bare": (f"{server.url}/healthz", BARE_PAGE, f"{game.url}/sessions/s", count),
    }
    timings = defaultdict(list)
    for _, (name, how) in product(range(rounds), pages.items()):
        with fresh_tab() as tab:
            for visit in VISITS:
                timings[name, visit].append(time_visit(tab, *how))
    for visit in VISITS:
        ours, bare = (Timing(*map(statistics.median, zip(*timings[name, visit], strict=True))) for name in pages)
        print(
            f"  visit {visit}: {ours.elapsed:5.0f} ms = {ours.elapsed / bare.elapsed:.2f} x the bare page; "
            f"{ours.cpu:5.0f} ms of CPU = {ours.cpu / bare.cpu:.2f} x"
        )
    print(f"  from the list: {statistics.median(time_click(server, game) for _ in range(rounds)):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=30_000, help="all of them are kept")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(f"sqlite:///{folder}/store.db", "--kept-events", str(options.events), workers=2) as server,
    ):
        for recording in (recordings.OPENTTD, recordings.VIZDOOM):
            game = server.game()
            send_session(game, recording, options.events)
            print(f"{options.events:,} events of {recording.name}")
            report(server, game, options.events, options.rounds)


if __name__ == "__main__":
    main()
