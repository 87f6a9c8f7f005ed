"""`glitchwatch-client send` and `gate`."""

import gzip
import json
import os
import subprocess
import sys
import threading
from xml.etree import ElementTree

import pytest

from glitchwatch_client import cli, gate
from tests.clients.drivers import ENVIRONMENT
from tests.clients.plays import NOT_A_NUMBER, earning
from tests.servers import free_port


@pytest.fixture
def run(server, game, capsys, monkeypatch):
    monkeypatch.setattr(gate, "POLL_INTERVAL", 0.02)

    def run_command(command, *arguments, url=server.url):
        code = cli.main([command, "--url", url, "--game", game.name, *map(str, arguments)])
        return code, "".join(capsys.readouterr())

    return run_command


def json_lines(events, end="\n"):
    return "".join(json.dumps(event) + end for event in events).encode()


def play(game, session, events, outcome="completed", **settings):
    game.send(session, events, **settings)
    game.ok("POST", f"/sessions/{session}/close", {"outcome": outcome})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.jsonl", json_lines(earning(250))),
        ("windows.jsonl", b"\xef\xbb\xbf" + json_lines(earning(250), "\r\n\r\n")),
        ("PACKED.JSONL.GZ", gzip.compress(json_lines(earning(250)))),
        ("labelled.jsonl", json_lines({**event, "label": ""} for event in earning(250))),
    ],
    ids=["plain", "windows", "gzip", "labelled"],
)
def test_send_delivers_a_file_larger_than_its_queue(run, relay, game, tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(cli, "QUEUE_SIZE", 100)
    (tmp_path / name).write_bytes(content)
    code, output = run("send", tmp_path / name, "--session", "s", "--build", "7", "--meta", '{"a": 1}', url=relay.url)
    assert (code, output) == (0, "250 events sent, 0 anomalous, 0 dropped\n")
    assert relay.delivered() == earning(250)
    session = game.get("/sessions/s")
    assert (session["state"], session["build"], session["meta"]) == ("closed", "7", {"a": 1})


def test_send_streams_a_pipe_as_it_fills(server, game):
    command = [sys.executable, "-S", "-m", "glitchwatch_client", "send", "--game", game.name, "--session", "s"]
    environment = os.environ | ENVIRONMENT | {"GLITCHWATCH_URL": server.url}
    with subprocess.Popen(
        [*command, "--keep-open"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
    ) as send:
        send.stdin.write(b'{"tick": 4, "values": {"gold": NaN}}\n')
        send.stdin.flush()
        assert send.stdout.readline().startswith(b"event 0, tick 4: gold")
    assert (send.returncode, game.get("/sessions/s")["state"]) == (0, "open")


@pytest.mark.parametrize("line", ['{"tick": 2, "val', "[1]", '{"valuse": {}}', '{"values": 3}', '{"despawn": "no"}'])
def test_send_names_a_bad_line_and_goes_on(run, relay, tmp_path, line):
    (tmp_path / "f").write_bytes(json_lines(earning(2)) + line.encode() + b"\n" + json_lines(earning(1, first=3)))
    code, output = run("send", tmp_path / "f", "--session", "s", url=relay.url)
    assert (code, "line 3 is not an event" in output) == (1, True)
    assert [event.get("resync") for event in relay.delivered()] == [None, None, True]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("f", None, "No such file"),
        ("f", b"\n", "no events"),
        ("f.csv", b"tick,gold\n1,5\n", "replay --store"),
        ("f.csv", b"tick,gold\n1,5\n", "line 2 is not an event: it is not JSON (Extra data: column 2)"),
        ("f", "{}".encode("utf-16"), "UTF-8"),
        ("f.gz", b"{}", "gzip"),
    ],
)
def test_send_names_what_is_wrong_with_a_file(run, tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    code, output = run("send", tmp_path / name, "--session", "s")
    assert (code, cause in output) == (2, True)


def test_send_stops_when_the_service_stays_down(run, tmp_path):
    (tmp_path / "f").write_bytes(json_lines(earning(2)))
    code, output = run(
        "send", tmp_path / "f", "--session", "s", "--timeout", 0.2, url=f"http://127.0.0.1:{free_port()}"
    )
    assert (code, "took no event in 0.2 s" in output) == (2, True)


@pytest.mark.parametrize("subject", [("--session", "s"), ("--build", "b")], ids=["session", "build"])
@pytest.mark.parametrize(
    ("events", "outcome", "fail_on", "verdict", "code"),
    [
        (earning(1000), "completed", "review", "pass", 0),
        (earning(1000), "crashed", "fail", "review", 0),
        (earning(1000), "crashed", "review", "review", 1),
        ([*earning(3), NOT_A_NUMBER], "completed", "review", "fail", 1),
        (earning(3), "completed", "fail", "learning", 2),
    ],
)
def test_the_gate_exits_with_the_verdict(run, game, tmp_path, subject, events, outcome, fail_on, verdict, code):
    play(game, "s", events, outcome, build="b")
    exited, output = run("gate", *subject, "--fail-on", fail_on, "--junit", tmp_path / "reports" / "gate.xml")
    assert (exited, output.split(": ")[1]) == (code, verdict)
    suite = ElementTree.parse(tmp_path / "reports" / "gate.xml").find("testsuite")
    assert (suite.get("failures") != "0", suite.get("errors") != "0") == (code == 1, code == 2)


def test_the_gate_reports_only_new_incidents_and_keeps_names_as_text(run, game, tmp_path):
    play(game, "old", [NOT_A_NUMBER], build="1")
    play(game, "new", [NOT_A_NUMBER, {"values": {"<hp>\x1b&": "NaN"}}], build="2")
    code, output = run("gate", "--build", "2", "--against", "1", "--junit", tmp_path / "gate.xml")
    assert (code, "\x1b" in output, "not_finite in gold" in output) == (1, False, False)
    failed = ElementTree.parse(tmp_path / "gate.xml").findall(".//testcase[failure]")
    assert [case.get("name") for case in failed] == ["verdict", "not_finite in <hp>\\x1b&"]
    assert "not_finite in <hp>\\x1b&" in output


def test_the_gate_waits_for_sessions_that_have_not_begun(run, game, monkeypatch):
    polled = threading.Semaphore(0)
    fetch = gate.Game.build

    def counted_fetch(*arguments):
        try:
            return fetch(*arguments)
        finally:
            polled.release()

    def play_slowly():
        for name, events in (("honest", earning(1000)), ("faulty", [NOT_A_NUMBER])):
            assert polled.acquire(timeout=60) and polled.acquire(timeout=60)
            play(game, name, events, build="b")

    monkeypatch.setattr(gate.Game, "build", counted_fetch)
    threading.Thread(target=play_slowly).start()
    assert run("gate", "--build", "b", "--sessions", 2, "--timeout", 60)[0] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--session", "open", "--timeout", 0.05], "still open"),
        (["--build", "unfinished", "--timeout", 0], "0 of 1 sessions ended"),
        (["--build", "done", "--sessions", 3, "--timeout", 0], "1 of 3 sessions ended"),
        (["--build", "unknown", "--timeout", 0], "no session of the build 'unknown'"),
        (["--build", "done", "--against", "unknown", "--timeout", 3600], "no session of the build 'unknown'"),
        (["--session", "closed", "--against", "done"], "go with --build"),
        (["--build", "", "--timeout", 3600], "builds: it is empty"),
        (["--build", "feature/x", "--timeout", 0], "no session of the build 'feature/x'"),
    ],
)
def test_the_gate_never_passes_what_it_could_not_judge(run, game, arguments, cause):
    game.send("open", earning(1000), build="unfinished")
    play(game, "closed", earning(1000), build="done")
    code, output = run("gate", *arguments)
    assert (code, cause in output) == (2, True)
