"""`glitchwatch replay`."""

import gc
import os
from collections.abc import Iterator, Sequence
from heapq import nlargest
from pathlib import Path
from typing import TYPE_CHECKING

import click

from glitchwatch.cli.compiling import announced_warm_up
from glitchwatch.cli.stores import with_password
from glitchwatch.cli.terminal import EXISTING_FILE, explaining, printable, progress_bar, say, show_table

if TYPE_CHECKING:
    from glitchwatch.lab.metrics import Tally
    from glitchwatch.lab.replay import Replay
    from glitchwatch.lab.traces import Chunk


@click.command()
@click.argument("files", type=EXISTING_FILE, nargs=-1, required=True, metavar="FILE...")
@click.option("--profile", default="default", show_default=True, help="A profile's name, or a .json file with one.")
@click.option("--top", type=click.IntRange(0), default=40, show_default=True, help="Anomalies shown for each file.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document, with every anomaly.")
@click.option("--store", metavar="URL", help="Keep each file as a session in this store, as `serve` names it.")
@click.option("--game", help="With --store: the game. Default: replay.")
@click.option("--session", help="With --store: the session, or a prefix for several. Default: the file's name.")
@click.option("--build", help="With --store: the build that was played.")
@click.option("--baseline", help="With --store: a baseline to start from.")
def replay(
    files: tuple[Path, ...],
    profile: str,
    top: int,
    as_json: bool,
    store: str | None,
    game: str | None,
    session: str | None,
    build: str | None,
    baseline: str | None,
) -> None:
    """Score recorded sessions, with no server.

    Each FILE is one session, as CSV or JSON Lines, plain or gzipped. Where events have labels, precision and
    recall are printed too.
    """
    from glitchwatch.lab.files import distinct_names
    from glitchwatch.lab.replay import open_player

    if not store and (game or session or build or baseline):
        raise click.UsageError("--game, --session, --build and --baseline need --store")
    store = store and with_password(store, os.environ.get("GLITCHWATCH_STORE_PASSWORD"))
    names = distinct_names(files)
    if session:
        names = [f"{session}-{name}" for name in names] if len(files) > 1 else [session]
    replays = []
    with explaining(), open_player(store, game or "replay", profile, build, baseline) as player:
        announced_warm_up([player.profile])
        gc.freeze()  # numba's objects; walking them again and again takes a fifth of the time
        for path, name in zip(files, names, strict=True):
            replays.append(player.play(path, name, _with_progress(path)))
            if not as_json:
                _show(replays[-1], top)
            if store:
                say(f"Kept as session {name} of game {game or 'replay'}.", err=True)
    if as_json:
        _show_json(replays)
    elif len(replays) > 1 and (tally := _total(replays)).faults:
        say(f"All {len(replays)} files: {tally}")


def _with_progress(path: Path) -> Iterator["Chunk"]:
    from glitchwatch.lab.traces import read_chunks

    with progress_bar() as bar:
        task = bar.add_task(printable(path.name), total=path.stat().st_size or None)
        for chunk in read_chunks(path):
            yield chunk
            bar.update(task, completed=chunk.position)


def _total(replays: Sequence["Replay"]) -> "Tally":
    return sum((each.tally for each in replays[1:]), replays[0].tally)


def _show(replay: "Replay", top: int) -> None:
    found = replay.sightings
    say(f"{replay.path}: {replay.events:,} events, {len(found):,} anomalies")
    if shown := sorted(nlargest(top, found, key=lambda each: each.score), key=lambda each: each.seq):
        columns: dict[str, list[object]] = {
            "Line": [each.line for each in shown],
            "Tick": [each.tick for each in shown],
            "Entity": [each.entity for each in shown],
            "Score": [f"{each.score:.2f}" for each in shown],
            "Label": [each.label or None for each in shown],
            "Finding": [each.findings[0].message for each in shown],
        }
        used = {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}
        show_table(list(used), zip(*used.values(), strict=True))
    if len(found) > len(shown):
        say(f"{len(found) - len(shown):,} more score lower; --top or --json shows them.")
    say(f"Verdict: {replay.ruling.verdict} ({replay.ruling.reason})")
    if replay.tally.faults:
        say(f"Against the labels: {replay.tally}")
    say()


def _show_json(replays: Sequence["Replay"]) -> None:
    import msgspec

    def against_labels(tally: "Tally") -> dict[str, float]:
        return {"faults": tally.faults, **tally.figures()} if tally.faults else {}

    sessions = [
        {
            "file": printable(each.path),
            "session": printable(each.session),
            "events": each.events,
            **each.ruling._asdict(),
            **against_labels(each.tally),
            "anomalies": each.sightings,
        }
        for each in replays
    ]
    click.echo(msgspec.json.encode({**against_labels(_total(replays)), "sessions": sessions}))
