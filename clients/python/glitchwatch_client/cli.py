"""The command `glitchwatch-client`."""

import argparse
import gzip
import io
import json
import os
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from .connection import DEFAULT_URL, Json
from .gate import Result, judge_build, judge_session, printable
from .junit import write_junit
from .lines import drain, feed
from .queries import Game
from .session import Session

QUEUE_SIZE = 20_000
INTERRUPTED = 130


def send(options: argparse.Namespace) -> int:
    with _open(options.file) as lines:
        session = Session(
            options.url,
            options.game,
            options.session,
            build=options.build,
            profile=options.profile,
            baseline=options.baseline,
            meta=options.meta,
            on_anomaly=lambda anomaly: print(printable(str(anomaly)), flush=True),
            queue_size=QUEUE_SIZE,
            close_timeout=options.timeout,
        )
        try:
            skipped = feed(session, lines, QUEUE_SIZE, options.timeout)
            drain(session, options.timeout)
        except UnicodeDecodeError:
            raise ValueError(f"{options.file} is not UTF-8 text; save it as UTF-8") from None
        except TimeoutError as error:
            session.close(None, timeout=0)
            raise TimeoutError(f"{error}; {session.stats.sent} were sent") from None
    closed = session.close(None if options.keep_open else options.outcome)
    stats = session.stats
    lost = stats.dropped + skipped
    print(f"{stats.sent} events sent, {stats.anomalies} anomalous, {lost} dropped", file=sys.stderr)
    if not stats.sent and not stats.dropped:
        raise ValueError(f"{options.file} holds no events as JSON Lines; `glitchwatch replay --store` also reads CSV")
    return 0 if closed and not lost else 1


def gate(options: argparse.Namespace) -> int:
    game = Game(options.url, options.game)
    if options.build is not None:
        report = judge_build(game, options.build, options.timeout, options.against, options.sessions or 1)
    elif options.against or options.sessions:
        raise ValueError("--against and --sessions go with --build")
    else:
        report = judge_session(game, options.session, options.timeout)
    result = report.result(options.fail_on)
    print(f"{report}\n{result.name}")
    if options.junit:
        write_junit(options.junit, options.game, report, result)
    return result


def _open(file: str) -> TextIO:
    if file == "-":
        return open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False)
    if file.lower().endswith(".gz"):
        return gzip.open(file, "rt", encoding="utf-8-sig")
    return Path(file).open(encoding="utf-8-sig")


def _json_object(text: str) -> Json:
    try:
        if isinstance(value := json.loads(text), dict):
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("""give a JSON object, such as '{"map": "docks"}'""")


def _parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--game", required=True)
    url = os.environ.get("GLITCHWATCH_URL", DEFAULT_URL)
    common.add_argument("--url", default=url, help=f"the service (default: GLITCHWATCH_URL, else {DEFAULT_URL})")
    parser = argparse.ArgumentParser(prog="glitchwatch-client", epilog="The API key is read from GLITCHWATCH_API_KEY.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser(
        "send",
        parents=[common],
        help="post JSON Lines of events, and print the anomalies",
        epilog="Exits 0 if every event arrived, 1 if some were dropped, 2 if it had to stop.",
    )
    command.set_defaults(run=send)
    command.add_argument("file", nargs="?", default="-", help="plain or .gz (default: standard input)")
    command.add_argument("--session", required=True)
    for setting in ("--build", "--profile", "--baseline"):
        command.add_argument(setting)
    command.add_argument("--meta", type=_json_object, metavar="JSON")
    ending = command.add_mutually_exclusive_group()
    ending.add_argument("--outcome", choices=["completed", "crashed"], default="completed")
    ending.add_argument("--keep-open", action="store_true", help="do not close the session at the end")
    command.add_argument("--timeout", type=float, default=60, help="seconds without progress to bear (default: 60)")

    command = commands.add_parser(
        "gate",
        parents=[common],
        help="wait for a build or a session, and exit with its verdict",
        epilog="Exits 0 (pass), 1 (fail) or 2 (inconclusive).",
    )
    command.set_defaults(run=gate)
    subject = command.add_mutually_exclusive_group(required=True)
    subject.add_argument("--build")
    subject.add_argument("--session")
    command.add_argument("--against", metavar="BUILD", help="an earlier build, whose incidents are not new")
    command.add_argument("--sessions", type=int, metavar="N", help="wait until this many have ended (default: 1)")
    command.add_argument("--fail-on", choices=["fail", "review"], default="fail")
    command.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    command.add_argument("--timeout", type=float, default=300, help="seconds to wait (default: 300)")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a crash over a name would exit 1, which means "fail"
    try:
        return int(options.run(options))
    except (OSError, ValueError, EOFError, zlib.error) as error:
        print(f"glitchwatch-client: {error}", file=sys.stderr)
        return Result.INCONCLUSIVE
    except KeyboardInterrupt:
        return INTERRUPTED
