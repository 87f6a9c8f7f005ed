"""Plays OpenTTD without a screen, streams the companies' books into Glitchwatch, and causes one money glitch."""

import argparse
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from glitchwatch_client import Anomaly, Game, ServiceError, Session

HERE = Path(__file__).parent
GAME = "openttd"
TICKS_A_YEAR = 74 * 365
MAX_BACKLOG = 20_000  # events
REPORT = re.compile(r"\[18\] \[I\] (EVENT|GLITCH) (\{.*\})$")  # 18 is the GameScript's place among the scripts
SCRIPT_ERROR = re.compile(r"\[script\] \[\d+\] \[[ES]\] ")

CONFIG = """\
[gui]
autosave = off
[difficulty]
max_no_competitors = 0
[game_scripts]
Reporter = glitch_tick={glitch_tick},glitch_money={glitch_money}
"""


@contextmanager
def own_service(folder: Path) -> Iterator[str]:
    """`glitchwatch serve` on a free port, with a store that is thrown away."""
    program = shutil.which("glitchwatch", path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))
    if program is None:
        sys.exit("glitchwatch is not installed; install it, or give --url")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    command = [program, "serve", "--host", address[0], "--port", str(address[1]), "--workers", "1"]
    command += ["--store", f"sqlite:///{folder / 'store.db'}", "--log-level", "warning"]
    with subprocess.Popen(command) as service:
        try:
            while not is_listening(address):
                if service.poll() is not None:
                    sys.exit("the service did not start")
                time.sleep(0.1)
            yield f"http://{address[0]}:{address[1]}"
        finally:
            service.terminate()


def is_listening(address: tuple[str, int]) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


def prepare_game(folder: Path, options: argparse.Namespace) -> list[str]:
    """OpenTTD looks for scripts beside its config file, as well as in the user's own folders."""
    program = shutil.which("openttd", path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))
    if program is None:
        sys.exit("openttd is not installed; on Debian: apt install openttd openttd-opengfx")
    for scripts in ("ai", "game"):
        shutil.copytree(HERE / scripts, folder / scripts)
    ticks = round(options.years * TICKS_A_YEAR)
    config = folder / "openttd.cfg"
    config.write_text(CONFIG.format(glitch_tick=ticks * 3 // 4, glitch_money=options.glitch))
    (folder / "scripts").mkdir()
    (folder / "scripts" / "game_start.scr").write_text(f'start_ai "{options.ai}"\n' * options.companies, "utf-8")
    command = [program, "-x", "-c", str(config), "-s", "null", "-m", "null"]
    listing = subprocess.run([*command, "-h"], capture_output=True, encoding="utf-8", errors="replace").stdout
    installed = re.findall(r"^\s*(.+?) \(v\d+\):", listing.partition("List of AIs:")[2].split("\n\n")[0], re.MULTILINE)
    if options.ai.lower() not in map(str.lower, installed):
        sys.exit(f"OpenTTD has no AI named {options.ai!r}; it has {', '.join(installed)}")
    return [*command, "-g", "-G", str(options.seed), "-v", f"null:ticks={ticks}", "-d", "script=4"]


def play(command: list[str], session: Session) -> tuple[int, str] | None:
    """Track the game's events as they come. Returns the tick and the entity of the glitch, if there was one."""
    glitch = None
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", errors="replace") as game:
        for number, line in enumerate(game.stderr or (), 1):
            if report := REPORT.search(line):
                fields = json.loads(report[2])
                if report[1] == "EVENT":
                    session.track(**fields)
                    if number % MAX_BACKLOG == 0:
                        session.flush()  # with no screen the game runs flat out, and could outrun the service
                else:
                    glitch = fields["tick"], fields["entity"]
                    print(f"glitch   tick {glitch[0]}: {glitch[1]} gets money from nowhere")
            elif SCRIPT_ERROR.search(line) or "[script]" not in line:
                print(line, end="", file=sys.stderr)
    if game.returncode:
        raise RuntimeError(f"openttd ended with status {game.returncode}")
    return glitch


def watch_game(url: str, command: list[str], options: argparse.Namespace) -> bool:
    """Whether all went as it should: every event arrived, and a glitch was flagged."""
    flagged = set()

    def announce(anomaly: Anomaly) -> None:
        print(f"anomaly  {anomaly}")
        flagged.add((anomaly.event["tick"], anomaly.event["entity"]))

    meta = {"ai": options.ai, "seed": options.seed}
    with Session(url, GAME, f"live-{uuid.uuid4().hex[:8]}", meta=meta, on_anomaly=announce) as session:
        glitch = play(command, session)
    stats = session.stats
    print(f"{stats.sent} events sent, {stats.anomalies} anomalous, {stats.dropped} dropped")
    if stats.dropped or not stats.sent:
        return False
    verdict = Game(url, GAME).session(session.name)
    print(f"session {session.name}: {verdict['verdict']}: {verdict['reason']}")
    caught = glitch in flagged
    if options.glitch:
        print("The glitch was caught." if caught else "The glitch was missed.")
    return caught or not options.glitch


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--url", help="a running service; without it, one is started for this game")
    parser.add_argument("--ai", default="TownBuses", help="any AI that your OpenTTD has")
    parser.add_argument("--companies", type=int, choices=range(1, 16), default=4, metavar="1-15", help="AI players")
    parser.add_argument("--years", type=float, default=1, help="length of the game")
    parser.add_argument("--seed", type=int, default=1, help="of the map")
    parser.add_argument("--glitch", type=int, default=250_000, metavar="MONEY", help="0 for an honest game")
    options = parser.parse_args()
    if not 0 <= options.glitch <= 2_000_000_000 or not 0.01 <= options.years <= 1000:
        parser.error("--glitch takes 0 to 2000000000, and --years 0.01 to 1000")
    with tempfile.TemporaryDirectory(prefix="glitchwatch-openttd-") as name:
        command = prepare_game(Path(name), options)
        with nullcontext(options.url) if options.url else own_service(Path(name)) as url:
            try:
                return 0 if watch_game(url, command, options) else 1
            except (RuntimeError, ServiceError, ValueError) as error:
                sys.exit(str(error))


if __name__ == "__main__":
    sys.exit(main())
