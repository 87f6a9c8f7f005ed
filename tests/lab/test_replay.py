import json
import shutil

import pytest
from click.testing import CliRunner

from glitchwatch.cli import main
from glitchwatch.lab import recordings
from glitchwatch.scoring.errors import NotFound
from glitchwatch.scoring.service import Service
from glitchwatch.store import open_store
from tests.servers import RedisServer


def replay(*arguments):
    return CliRunner().invoke(main, ["replay", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def rules(tmp_path):
    (path := tmp_path / "rules.json").write_text('{"detectors": [], "rules": [{"variable": "gold", "min": 0}]}')
    return path


@pytest.fixture
def trace(tmp_path):
    """Of two labelled faults the rule finds one, and it raises one false alarm."""
    rows = ["1,p,5,", "2,p,-1,bug", "3,p,4,", "", "4,p,9,bug", "5,[red]q\x1b[2J,1,", "6,[red]q\x1b[2J,-3,"]
    (path := tmp_path / "run.csv").write_text("\n".join(["tick,entity,gold,label", *rows]))
    return path


def test_json_has_every_anomaly_with_its_line_and_the_score_against_labels(trace, rules):
    answer = json.loads(replay(trace, "--profile", rules, "--json").stdout)
    [session] = answer.pop("sessions")
    assert answer == {"faults": 2, "precision": 0.5, "recall": 0.5, "f1": 0.5, "false_alarms": 1}
    assert [(each["seq"], each["line"], each.get("label")) for each in session["anomalies"]] == [
        (1, 3, "bug"),
        (5, 8, None),
    ]
    assert (session["events"], session["verdict"]) == (6, "fail")


def test_the_table_shows_names_as_text(trace, rules):
    output = replay(trace, "--profile", rules).stdout
    assert r"[red]q\x1b[2J" in output
    assert "\x1b" not in output
    assert "precision 0.500, recall 0.500" in output
    assert "1 more score lower" in replay(trace, "--profile", rules, "--top", 1).stdout


def test_letters_that_the_output_cannot_encode_are_escaped(tmp_path):
    (path := tmp_path / "t.csv").write_text("entity,gold\nżuk,nan\n", encoding="utf-8")
    assert r"\u017cuk" in CliRunner(charset="cp1252").invoke(main, ["replay", str(path)]).stdout


def test_files_of_one_name_are_each_a_session(trace, rules):
    answer = json.loads(replay(trace, trace, "--profile", rules, "--json").stdout)
    assert ([session["session"] for session in answer["sessions"]], answer["faults"]) == (["run(1)", "run(2)"], 4)


def test_an_event_that_the_service_would_refuse_is_named_by_its_line(tmp_path):
    (path := tmp_path / "t.jsonl").write_text('{"values": {"a": 1}}\n\n{"tick": 3}\n')
    result = replay(path)
    assert result.exit_code == 1
    assert "t.jsonl, line 3: values: send either values or changes" in result.stderr


def test_a_stored_session_has_the_same_verdicts_and_is_never_overwritten(tmp_path):
    store = f"sqlite:///{tmp_path}/store.db"
    kept = replay(recordings.VIZDOOM, "--json", "--store", store, "--game", "doom", "--build", "1.4")
    assert kept.stdout == replay(recordings.VIZDOOM, "--json").stdout
    assert "already has a session 'vizdoom'" in replay(recordings.VIZDOOM, "--store", store, "--game", "doom").stderr
    summary = Service(open_store(store)).sessions.summary("doom", "vizdoom")
    assert (summary.totals.events, summary.build, summary.outcome) == (5000, "1.4", "completed")


def test_a_prefix_keeps_two_nights_with_the_same_files_apart(tmp_path, trace, rules):
    other = shutil.copy(trace, tmp_path / "walk.csv")
    store = f"sqlite:///{tmp_path}/store.db"
    for night in ("monday", "tuesday"):
        assert replay(trace, other, "--profile", rules, "--store", store, "--session", night).exit_code == 0
    sessions = Service(open_store(store)).sessions
    assert [sessions.summary("replay", name).totals.events for name in ("monday-run", "tuesday-walk")] == [6, 6]


def test_the_password_of_redis_is_read_as_serve_reads_it(tmp_path, trace, rules, monkeypatch):
    monkeypatch.setenv("GLITCHWATCH_STORE_PASSWORD", "p@ss word")
    with RedisServer(tmp_path, "--requirepass", "p@ss word") as store:
        assert "Kept as session run" in replay(trace, "--profile", rules, "--store", store.url).stderr


def test_a_profile_fetched_from_the_service_can_be_replayed(trace, rules):
    rules.write_text(json.dumps(json.loads(rules.read_text()) | {"name": "strict", "version": 3}))
    assert "6 events, 2 anomalies" in replay(trace, "--profile", rules).stdout


def test_a_file_that_breaks_half_way_leaves_no_session(tmp_path, rules):
    (path := tmp_path / "long.csv").write_text("gold\n" + "1\n" * 2500 + "?\n")
    store = f"sqlite:///{tmp_path}/store.db"
    assert "line 2502" in replay(path, "--store", store, "--profile", rules).stderr
    with pytest.raises(NotFound):
        Service(open_store(store)).sessions.summary("replay", "long")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--profile", "strict"], "there is no profile 'strict'"),
        (["--profile", "missing.json"], "missing.json: No such file"),
        (["--store", "postgres://db"], "a store's URL is"),
        (["--baseline", "b"], "need --store"),
    ],
)
def test_wrong_options_are_named(trace, options, message):
    assert message in replay(trace, *options).stderr
