import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glitchwatch.scoring import codec
from glitchwatch.scoring.limits import Limits
from glitchwatch.scoring.panel import join_scores
from glitchwatch.scoring.profiles import BUILT_IN, Profile, Rule
from glitchwatch.scoring.scorer import Scorer
from glitchwatch.scoring.totals import MAX_TALLIES
from tests.plays import shop, structs

PROFILES = [
    BUILT_IN["default"],
    Profile(["surprise", "knn"], "mean", 32, "entity", rules=[Rule("gold", max_step=90, max_silence=12)]),
    Profile(["knn", "lof"], window=32, scope="sum"),
]


def eventful_play():
    """Two types, entities that come and go, variables that appear late, and faults."""
    rng, play = random.Random(7), shop(1200)
    for at, event in enumerate(play):
        event |= {"type": rng.choice([None, "pet"]), "entity": rng.choice("pppppqqqr"), "tick": at // 2}
        if rng.random() < 0.02:
            event["changes"][rng.choice(["gold", f"late{at // 300}"])] = rng.choice([5000, -7, "NaN"])
        if rng.random() < 0.01:
            event["despawn"] = True
    return play


def verdicts(profile, play, cuts=(), limits=None):
    scorer = Scorer.in_memory(profile, limits or Limits())
    edges = [0, *sorted(cuts), len(play)]
    return [v for a, b in pairwise(edges) for v in scorer.score(structs(play[a:b])).verdicts()]


@pytest.mark.parametrize("profile", PROFILES)
@settings(max_examples=6)
@given(cuts=st.lists(st.integers(0, 1200), min_size=1, max_size=60))
def test_batching_changes_no_verdict(profile, cuts):
    play, limits = eventful_play(), Limits(max_entities=5)
    whole = verdicts(profile, play, limits=limits)
    assert sum(verdict.anomalous for verdict in whole) > 5
    assert verdicts(profile, play, cuts, limits) == whole


def test_the_scope_entity_learns_each_apart():
    veteran = [event | {"entity": "veteran"} for event in shop()]
    play = [*veteran, {"entity": "newcomer", "changes": {"gold": 10**6}}]
    assert verdicts(Profile(["knn"]), play)[-1].anomalous
    assert verdicts(Profile(["knn"], scope="entity"), play)[-1].learning


@pytest.mark.parametrize(
    ("ensemble", "expected"),
    [
        ("union", [0.9, 0.9, 0.9]),
        ("vote", [0.6, 0.3, np.nan]),
        ("intersection", [0.0, np.nan, np.nan]),
        ("mean", [0.5, np.nan, np.nan]),
    ],
)
def test_an_ensemble_decides_once_enough_detectors_have_learned(ensemble, expected):
    scores = np.array([[0.0, np.nan, np.nan], [0.9, 0.9, 0.9], [0.6, 0.3, np.nan]])
    np.testing.assert_allclose(join_scores(list(scores), ensemble), expected)


def test_states_survive_packing_as_writable_aligned_copies():
    record = np.dtype([("weights", "f4", (2, 3)), ("count", "i2")])
    states = [
        {"odd": np.arange(3, dtype="i1"), "table": np.eye(2), "none": np.zeros((0, 4))},
        {},
        {"r": np.ones(2, record)},
    ]
    loaded = codec.unpack_states(codec.pack_states(states))
    np.testing.assert_equal(loaded, states)
    assert loaded[2]["r"].dtype == record
    assert loaded[0]["table"].flags.aligned
    assert loaded[0]["table"].flags.writeable


def test_endless_causes_keep_totals_exact_and_bounded():
    scorer = Scorer.in_memory(Profile([]))
    scorer.score(structs([{"cause": f"quest{number}", "changes": {"gold": "NaN"}} for number in range(1000)]))
    tallies = scorer.totals.tallies()
    assert len(tallies) == MAX_TALLIES + 1
    assert sum(band.count for tally in tallies.values() for band in tally.bands) == scorer.totals.anomalies == 1000
