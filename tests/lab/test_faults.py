import pytest
from click.testing import CliRunner

from glitchwatch.cli import main
from glitchwatch.lab import recordings
from glitchwatch.lab.faults import KINDS, plant_faults
from glitchwatch.lab.files import LabError
from glitchwatch.lab.traces import Trace, read_trace
from glitchwatch.scoring.events import Event

OPENTTD = read_trace(recordings.OPENTTD)


def changes_of(trace):
    """Each event's changes as a reader of the file would see them; None for resyncs and first readings."""
    last, changes = {}, []
    for event in trace.events:
        before = None if event.resync else last.get(event.entity)
        changes.append(before and {k: v - before[k] for k, v in event.values.items() if v != before[k]})
        last[event.entity] = event.values
    return changes


SIGNATURES = {
    "extrapolation": lambda honest, faulty, level: faulty / honest in (2, 3, 11),
    "reset": lambda honest, faulty, level: level == 0,
    "function_failure": lambda honest, faulty, level: honest and not faulty,
    "scale": lambda honest, faulty, level: 3 <= faulty / honest <= 99,
    "double": lambda honest, faulty, level: faulty == 2 * honest,
    "offset": lambda honest, faulty, level: faulty > honest,
    "flip": lambda honest, faulty, level: faulty == -honest,
    "drop": lambda honest, faulty, level: honest and not faulty,
    "phantom": lambda honest, faulty, level: faulty and not honest,
    "overflow": lambda honest, faulty, level: abs(faulty - honest) in (2**16, 2**32),
}


@pytest.mark.parametrize("kind", KINDS)
def test_only_labelled_events_differ_from_honest_play(kind):
    faulty, faults = plant_faults(OPENTTD, count=20, kinds=[kind])
    honest = changes_of(OPENTTD)
    rows = zip(faulty.events, changes_of(faulty), faulty.labels, strict=True)
    rows = [(event, change, label) for event, change, label in rows if not event.resync]
    assert [faulty.labels[fault.index] for fault in faults] == [label for *_, label in rows if label]
    assert len(faults) == 20
    for (event, change, label), truth in zip(rows, honest, strict=True):
        if label:
            name = label.removeprefix(f"{kind}:")
            assert change not in honest
            assert SIGNATURES[kind](truth.get(name, 0), change.get(name, 0), event.values[name])
        else:
            assert change == truth


def test_resyncs_do_not_betray_the_faults():
    faulty, faults = plant_faults(OPENTTD)
    assert len(faults) == 80
    assert sum(event.resync for event in faulty.events) > 1.9 * len(faults)


def test_the_seed_decides():
    assert plant_faults(OPENTTD, seed=1) == plant_faults(OPENTTD, seed=1) != plant_faults(OPENTTD, seed=2)


def test_large_integers_stay_exact_and_changes_need_no_resync():
    readings = Trace("t", [Event(values={"gold": 2**60 + n}) for n in range(9)], [""] * 9)
    faulty, [fault] = plant_faults(readings, count=1, kinds=["double"], warm_up=0)
    assert faulty.events[fault.index].values["gold"] - faulty.events[fault.index - 1].values["gold"] == 2
    changes = Trace("t", [Event(changes={"gold": 5})] * 9, [""] * 9)
    faulty, [fault] = plant_faults(changes, count=1, kinds=["flip"], warm_up=0)
    assert [event.changes["gold"] for event in faulty.events] == [-5 if n == fault.index else 5 for n in range(9)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": ["flop"]}, "no fault kind 'flop'"),
        ({"variables": ["mony"]}, "money"),
        ({"warm_up": 10**6}, "warm-up"),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(LabError, match=message):
        plant_faults(OPENTTD, **options)


def test_the_command_writes_a_labelled_trace_and_spares_the_original(tmp_path):
    out = tmp_path / "faulty.csv"
    command = ["inject", str(recordings.VIZDOOM), "--variable", "pos_x", "--count", "7"]
    assert CliRunner().invoke(main, [*command, "--out", str(out)]).stderr.startswith("Planted 7 faults")
    assert CliRunner().invoke(main, command).stdout == out.read_text()
    assert [label.split(":")[1] for label in read_trace(out).labels if label] == ["pos_x"] * 7
    assert "would overwrite" in CliRunner().invoke(main, ["inject", str(out), "--out", str(out)]).stderr
