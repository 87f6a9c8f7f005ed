"""What detectors are shown, against an obvious twin that uses exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.panel import Panel
from glitchwatch.scoring.parts import Parts
from glitchwatch.scoring.profiles import Profile
from glitchwatch.scoring.scorer import Scorer
from glitchwatch.scoring.totals import Totals
from tests.plays import structs

NAMES = st.sampled_from("abc")
NUMBERS = st.one_of(
    st.integers(-5, 5),
    st.integers(2**60, 2**60 + 5),
    st.sampled_from([0.5, -2.25, True, False, -(2**63), 2**64 - 1, "NaN", "Infinity", "-Infinity"]),
)


@st.composite
def events(draw):
    return {
        draw(st.sampled_from(["values", "values", "changes"])): draw(st.dictionaries(NAMES, NUMBERS, min_size=1)),
        "entity": draw(st.sampled_from("pqrs")),
        "resync": draw(st.sampled_from([False, False, False, True, ["a"]])),
        "despawn": draw(st.integers(0, 9)) == 0,
    }


class Recorder(Panel):
    """Notes each row's known changes and levels, and judges nothing."""

    def __init__(self, **profile):
        super().__init__(Profile([], **profile))
        self.rows = []

    def judge(self, entity_type, states, frame, memory):
        for changes, levels, unknown in zip(frame.changes, frame.levels, frame.unknown, strict=True):
            cells = zip(frame.variables, changes, levels, unknown, strict=True)
            self.rows.append({name: ("?" if hidden else c, None if np.isnan(v) else v) for name, c, v, hidden in cells})
        return np.zeros(len(frame.ticks)), {}


def shown(play, size=1000, limits=None, **profile):
    recorder = Recorder(**profile)
    scorer = Scorer(recorder, limits or Limits(), Parts(), Totals())
    for start in range(0, len(play), size):
        scorer.score(structs(play[start : start + size]))
    return recorder.rows


def twin(play, capacity):
    references, known, rows = {}, {}, []  # `references` runs from the idlest entity to the latest
    for event in play:
        if event["entity"] not in references and len(references) == capacity:
            del references[next(iter(references))]
        own = references[event["entity"]] = references.pop(event["entity"], {})
        numbers = event.get("values") or event["changes"]
        known |= dict.fromkeys(numbers, 0)
        changes = dict(known)
        for name, number in numbers.items():
            if not math.isfinite(float(number)):
                changes[name] = "?"
            elif "changes" in event:
                changes[name] = float(number)
                if name in own:
                    own[name] += Fraction(number)
            else:
                changes[name] = float(Fraction(number) - own[name]) if name in own else "?"
                own[name] = Fraction(number)
            if event["resync"] is True or name in (event["resync"] or ()):
                changes[name] = "?"
        rows.append({name: (changes[name], float(own[name]) if name in own else None) for name in known})
        if event["despawn"]:
            del references[event["entity"]]
    return rows


def plain(kind, number):
    return {kind: {"a": number}, "entity": "p", "resync": False, "despawn": False}


@settings(max_examples=150)
@given(st.lists(events(), max_size=25), st.integers(1, 25), st.integers(1, 4))
@example([plain("values", 2**60), plain("changes", 1), plain("values", 2**60 + 3)], 1, 4)
def test_changes_and_levels_match_the_twin_in_any_batches(play, size, capacity):
    assert shown(play, size, Limits(max_entities=capacity)) == twin(play, capacity)


def test_huge_floats_reach_detectors_as_finite_numbers():
    assert shown([{"values": {"a": 1.7e308}}, {"values": {"a": -1.7e308}}])[1] == {"a": (-1e100, -1e100)}


def test_one_name_under_two_types_is_two_entities_and_a_bare_despawn_ends_both():
    readings = [{"entity": "1", "type": kind, "values": {"hp": hp}} for kind, hp in [("elf", 10), ("orc", 50)]]
    rows = shown([*readings, *readings, {"entity": "1", "despawn": True}, *readings], size=1)
    assert [row["hp"][0] for row in rows] == ["?", "?", 0, 0, "?", "?"]


def test_ignored_variables_are_never_shown():
    assert shown([{"changes": {"noise": "NaN"}}, {"changes": {"noise": 1, "a": 2}}], ignore=["noise"]) == [
        {"a": (2, None)}
    ]
