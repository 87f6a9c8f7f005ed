import gzip
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glitchwatch.lab.files import InputError
from glitchwatch.lab.traces import Trace, read_chunks, read_trace, write_trace
from glitchwatch.scoring.events import Event

CLEAN = "tick,entity,gold,x,label\n1,p1,1500,0.5,\n2,p2,-20,1.25,flip:gold\n"
CLEAN_EVENTS = [
    Event(1, "p1", values={"gold": 1500, "x": 0.5}),
    Event(2, "p2", values={"gold": -20, "x": 1.25}),
]


@pytest.fixture
def read(tmp_path):
    def read(text, name="trace.csv"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_trace(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n  \n,,,,\n"),
        CLEAN.replace("tick,entity", "Tick ,ENTITY"),
        CLEAN.replace("-", "\N{MINUS SIGN}"),
        CLEAN.replace("0.5,", "+.5,0.00e+00"),
        "\ufeff" + CLEAN,
        "Nightly run, 2027,,,\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", ",checked\n"),
        "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    ],
)
def test_files_as_people_save_them_read_alike(read, text):
    assert read(text) == Trace("trace", CLEAN_EVENTS, ["", "flip:gold"])


@pytest.mark.parametrize(("column", "noted"), [("player", True), ("entity", False)])
def test_players_that_are_merged_for_want_of_an_entity_column_are_noted(read, caplog, column, noted):
    read(f"{column},gold,remark\np1,5,fine\np2,900,fine\n")
    assert ("read as one entity" in caplog.text) == noted


def test_cells_keep_their_exact_values(read):
    trace = read(f"a,b,c,d\n{2**64 - 1},TRUE,nan,\n{-(2**63) + 1},false,-inf,1e999\n")
    assert [event.values for event in trace.events] == [
        {"a": 2**64 - 1, "b": True, "c": "NaN"},
        {"a": -(2**63) + 1, "b": False, "c": "-Infinity", "d": "Infinity"},
    ]


def test_json_lines_carry_labels_and_bare_nan(read):
    trace = read('{"changes": {"a": 1}, "label": 1}\n\n{"values": {"a": NaN}, "label": false}\n', "t.jsonl")
    assert trace.events == [Event(changes={"a": 1}), Event(values={"a": "NaN"})]
    assert trace.labels == ["1", ""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\n3,p1,12 gold,1,\n", "line 5: gold is '12 gold'"),
        (CLEAN + '3,"two\nlines",1,1,\n4,p1,"1,500",1,\n', "line 6: gold is '1,500'"),
        (CLEAN + "3,p1,7\n", "line 4: this row has 3 cells, but the header has 5"),
        (CLEAN + "3,p1,1,500,1,x\n", "line 4: this row has 6 cells"),
        (CLEAN + "nan,p1,1,1,\n", "line 4: tick is 'NaN'"),
        (CLEAN + '3,"p1,1,1,\n', "a quote is misplaced"),
        ("tick;gold\n1;900\n2;1.500\n", "line 3: gold is '1.500', which may be a fraction or thousands"),
        ("tick;gold\n1;0,5\n2;1.500\n", "line 3: gold is '1.500'"),
        ("entity,gold\np1,1\np2,2\nTotal,3\n", "line 4: the row 'Total' seems to sum up"),
        ("gold,resync\n1,maybe\n", "line 2: resync is 'maybe'"),
        ("gold,gold\n1,2\n", "line 1: two columns are named 'gold'"),
        ("1,p1,2\n2,p1,3\n", "no header"),
        ("tick,entity\n1,p1\n", "no column holds readings"),
        ("tick,gold\n", "no events"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ('{"values": {"a": 1}}\n{"value": {}}\n', "line 2: Object contains unknown field `value`"),
    ],
)
def test_errors_name_the_file_line_and_cause(read, text, message):
    with pytest.raises(InputError, match=rf"trace\.csv.*{re.escape(message)}"):
        read(text)


def test_a_cut_off_gzip_file_is_refused(read):
    with pytest.raises(InputError, match="not a whole gzip file"):
        read(gzip.compress(CLEAN.encode())[:-9], "trace.csv.gz")


def test_chunks_know_their_lines(tmp_path):
    (path := tmp_path / "t.csv").write_text("title\ntick,a\n1,1\n\n2,2\n3,3\n")
    assert [list(chunk.lines) for chunk in read_chunks(path, size=2)] == [[3], [5, 6]]


numbers = st.one_of(
    st.integers(-(2**63), 2**64 - 1),
    st.floats(allow_nan=False, allow_infinity=False),
    st.booleans(),
    st.sampled_from(["NaN", "Infinity", "-Infinity"]),
)
names = st.none() | st.sampled_from(["p1", "a,b", 'say "hi"', "two\nlines", "żółw", "007"])
events = st.builds(
    Event,
    tick=st.none() | st.integers(0, 2**62),
    entity=names,
    cause=names,
    values=st.dictionaries(st.sampled_from(["gold", "x;y", "Hp"]), numbers, min_size=1),
    resync=st.booleans(),
)


@given(st.lists(st.tuples(events, st.sampled_from(["", "flip:gold"])), min_size=1, max_size=8))
def test_what_is_written_is_read_back(tmp_path_factory, rows):
    trace = Trace("t", [event for event, _ in rows], [label for _, label in rows])
    for name in ("t.csv", "t.csv.gz", "t.jsonl"):
        path = tmp_path_factory.mktemp("trace") / name
        write_trace(path, trace)
        assert read_trace(path) == trace


def test_changes_are_not_written_to_csv(tmp_path):
    with pytest.raises(InputError, match="jsonl"):
        write_trace(tmp_path / "t.csv", Trace("t", [Event(changes={"a": 1})], [""]))
