"""How long a session's page takes to draw, beside a bare page that hands the same events to plotly.js.

python -m benchmarks.pages
"""

import argparse
import statistics
import tempfile
from itertools import cycle, islice
from pathlib import Path

import msgspec
from playwright.sync_api import Browser, Page

from glitchwatch.lab import recordings
from glitchwatch.lab.traces import read_trace
from tests.servers import Game, Server
from tests.web.chromium import chromium

WINDOW = {"width": 1280, "height": 900}

# Each gives the milliseconds from the start of navigation until the plots in the window are painted.
PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done))); return performance.now();"
OUR_PAGE = f"""async () => {{
  const done = (plot) => plot.querySelector(".xtick") || plot.getBoundingClientRect().top >= innerHeight;
  const plots = document.getElementsByClassName("plot");
  while (!plots.length || ![...plots].every(done)) await new Promise(requestAnimationFrame);
  {PAINTED}
}}"""
BARE_PAGE = f"""async ([session, count]) => {{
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


def draw(page: Page, server: Server, game: Game, count: int, bare: bool) -> float:
    page.goto("about:blank")
    if bare:
        page.goto(f"{server.url}/healthz", wait_until="commit")
        return page.evaluate(BARE_PAGE, [f"{game.url}/sessions/s", count])
    page.goto(f"{server.url}/#/games/{game.name}/sessions/s", wait_until="commit")
    return page.evaluate(OUR_PAGE)


def measure(browser: Browser, server: Server, game: Game, count: int, rounds: int) -> str:
    first, later = ({False: [], True: []} for _ in range(2))
    for _ in range(rounds):
        for bare in (False, True):
            with browser.new_context(viewport=WINDOW) as context:
                page = context.new_page()
                visits = [draw(page, server, game, count, bare) for _ in range(3)]
            first[bare].append(visits[0])
            later[bare].append(visits[-1])  # Chromium keeps compiled scripts from their second use on

    def told(times: dict[bool, list[float]]) -> str:
        ours, peer = statistics.median(times[False]), statistics.median(times[True])
        return f"{ours:.0f} ms (best {min(times[False]):.0f}) = {ours / peer:.2f} x the bare page"

    return f"empty cache {told(first)}; later {told(later)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=30_000, help="all of them are kept")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(f"sqlite:///{folder}/store.db", "--kept-events", str(options.events), workers=2) as server,
        chromium() as browser,
    ):
        for recording in (recordings.OPENTTD, recordings.VIZDOOM):
            game = server.game()
            send_session(game, recording, options.events)
            print(f"{recording.name}: {measure(browser, server, game, options.events, options.rounds)}")


if __name__ == "__main__":
    main()
