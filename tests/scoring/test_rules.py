import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glitchwatch.scoring.profiles import Profile, Rule
from glitchwatch.scoring.scorer import Scorer
from glitchwatch.scoring.verdicts import session_ruling
from glitchwatch_detectors.rules import overlong_silences
from tests.plays import structs


def judge(rules, events):
    scorer = Scorer.in_memory(Profile([], rules=rules))
    return scorer.score(structs(events)).anomalies, session_ruling(scorer.totals)


@pytest.mark.parametrize(
    ("limit", "readings", "broken", "words"),
    [
        ({"min": 0}, [-1, 0, 5, -2, -2], [0, 3], "hp is -1, below its declared minimum of 0"),
        ({"max": 100}, [100, 101, 99], [1], "hp is 101, above its declared maximum of 100"),
        ({"max_step": 0.1}, [0.2, 0.1 + 0.2, 0.4, 0.1], [3], "hp changed by -0.3"),
        ({"monotonic": "rising"}, [5, 6, 6, 4], [3], "hp fell by 2, though it is declared only to rise"),
        ({"monotonic": "falling"}, [5, 6, 6, 4], [1], "hp rose by 1"),
        ({"at_most": "max_hp"}, [10, 11, 11, 9], [1], "declared at most max_hp (10)"),
        ({"max_silence": 2}, [1, 2, 2, 2, 2, 2, 3], [4], "hp did not change for 3 ticks"),
    ],
)
def test_each_limit_holds_from_the_first_event_and_fails_the_session(limit, readings, broken, words):
    anomalies, ruling = judge([Rule("hp", **limit)], [{"values": {"hp": hp, "max_hp": 10}} for hp in readings])
    assert [anomaly.seq for anomaly in anomalies] == broken
    assert words in anomalies[0].findings[0].message
    assert (anomalies[0].kind, ruling.verdict) == ("broken_rule", "fail")


def test_a_falling_ceiling_breaks_at_most():
    anomalies, _ = judge([Rule("hp", at_most="cap")], [{"values": {"hp": 9, "cap": 10}}, {"values": {"cap": 5}}])
    assert [anomaly.seq for anomaly in anomalies] == [1]


def test_a_resync_is_no_step():
    events = [{"values": {"x": 500}}, {"values": {"x": 0}, "resync": True}]
    assert judge([Rule("x", max_step=5, monotonic="rising")], events)[0] == []


def test_a_rule_for_a_type_leaves_the_others_alone():
    events = [{"type": kind, "values": {"hp": 500}} for kind in ("boss", "player", None)]
    assert [anomaly.type for anomaly in judge([Rule("hp", "player", max=100)], events)[0]] == ["player"]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(0, 1)), min_size=1), st.integers(0, 6))
def test_silences_match_the_twin(rows, longest):
    heard, steps, entities = map(np.array, zip(*rows, strict=True))
    ticks = np.cumsum(steps).astype(float)
    expected = []
    for row in range(len(rows)):
        own = [earlier for earlier in range(row) if entities[earlier] == entities[row]]
        last = max((earlier for earlier in own if heard[earlier]), default=None)
        overdue = [at for at in (*own, row) if last is not None and ticks[at] - ticks[last] > longest]
        expected.append(ticks[row] - ticks[last] if overdue == [row] else 0)
    assert overlong_silences(heard, ticks, entities, np.zeros((2, 3)), float(longest)).tolist() == expected
