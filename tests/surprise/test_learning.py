"""What the detector comes to accept, and what it never does."""

import random
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glitchwatch.scoring.events import Event
from glitchwatch.scoring.profiles import BUILT_IN
from glitchwatch.scoring.scorer import Scorer
from glitchwatch.scoring.tracks import unpack_model
from glitchwatch_detectors.surprise import Surprise
from tests.surprise import games
from tests.surprise.scoring import Played, changes, purchase, readings, shop

RECURRING = {
    "huge": lambda i: {"gold": 2**31 - i},
    "spike": lambda i: {"gold": 50_000},
    "flip": lambda i: purchase(1 + i % 7 % 5, -20),
    "double": lambda i: purchase(1 + i % 7 % 5, 40),
    "free": lambda i: {"potions": 1 + i % 7 % 5},
}


@pytest.mark.parametrize("fault", RECURRING)
def test_a_fault_that_recurs_stays_a_fault_and_fails_the_session(fault):
    rows, planted = shop(1000), range(600, 1000, 40)
    for i in planted:
        rows[i] = RECURRING[fault](i)
    played = Played(changes(rows))
    assert (played.alarms, played.verdict) == (list(planted), "fail")


@pytest.mark.parametrize("price", [15, 21, 400])
def test_a_lasting_change_is_reported_and_then_accepted(price):
    alarms = Played(changes([*shop(), *shop(seed=2, price=price)])).alarms
    assert 600 <= alarms[0] < 610
    assert alarms[-1] < 700


@given(st.integers(0, 1000), st.floats(1e-6, 1e9), st.floats(1e-6, 1e9))
def test_units_do_not_matter(seed, gold, potions):
    rows = [*shop(400, seed), {"gold": -40, "potions": 3}]
    scaled = [{name: change * (gold if name == "gold" else potions) for name, change in row.items()} for row in rows]
    assert Played(changes(scaled)).alarms == Played(changes(rows)).alarms == [400]


@given(st.floats(1e-3, 1e3), st.integers(0, 5000))
def test_float32_noise_is_quiet(step, start):
    rows = [{"fuel": games.single(step * (start + i))} for i in range(3000)]
    assert len(Played(readings(rows)).alarms) <= 1


@given(st.integers(200, 10**6), st.integers(2, 50))
def test_the_larger_of_two_faults_scores_higher(spike, factor):
    smaller, larger = (
        Played(changes([*shop(), {"gold": size}])).scores[-1] for size in (spike * 7, spike * 7 * factor)
    )
    assert 0.5 <= smaller < larger < 1 or min(abs(spike * 7 - 2**bits) for bits in (16, 32)) < 100


@pytest.mark.parametrize("growth", [1.001, 1.02, 1.1])
def test_a_growing_economy_is_followed(growth):
    dice = random.Random(0)
    rows = [{"gold": dice.uniform(5, 15) * growth**i} for i in range(1500)]
    assert Played(changes([*rows, {"gold": rows[-1]["gold"] * 3000}])).alarms == [1500]


def test_a_rare_variable_has_its_own_warm_up():
    rows = [{"steps": 1} if i % 100 else {"gems": 5} for i in range(1, 4000)]
    assert Played(changes([*[{"steps": 1}] * 1000, {"gems": 5}, {"gems": 900}])).alarms == []
    assert Played(changes([*rows, {"gems": 900}])).alarms == [3999]


def test_more_entities_are_no_wrong_rate_when_events_have_no_ticks():
    events = [Event(entity=f"e{i % count}", changes={"fuel": -1}) for count in (2, 40) for i in range(3000)]
    assert Played(events).alarms == []


def test_sensitive_finds_what_default_lets_pass():
    dice = random.Random(0)
    events = changes([*({"ore": dice.choice((3, 4, 4, 5))} for _ in range(150)), {"ore": 7}])
    assert Played(events).last is None
    assert Played(events, "sensitive").last


@given(st.sampled_from(games.GAMES), st.lists(st.integers(1, 599), max_size=6))
def test_batches_do_not_matter(game, cuts):
    events = games.play(game, 0, 600)
    events[500:500] = [
        Event(entity=events[499].entity, changes={"late": 1, next(iter(events[499].values or "a")): 1e7})
    ]
    whole, scorer = Scorer.in_memory(BUILT_IN["sensitive"]).score(events), Scorer.in_memory(BUILT_IN["sensitive"])
    edges = [0, *sorted(set(cuts)), len(events)]
    parts = [scorer.score(events[start:end]) for start, end in pairwise(edges)]
    np.testing.assert_array_equal(np.concatenate([part.scores for part in parts]), whole.scores)
    assert [anomaly for part in parts for anomaly in part.anomalies] == whole.anomalies


@given(st.lists(st.tuples(st.sampled_from("abc"), st.floats(allow_nan=False, allow_infinity=False)), max_size=60))
def test_no_numbers_break_it(odd):
    rows = [{"a": i % 7, "b": 0.5 * i, "c": 1} for i in range(80)]
    played = Played(readings([*rows, *({name: number} for name, number in odd), *rows]))
    assert ((played.scores[50:] >= 0) & (played.scores[50:] < 1)).all()


def test_the_state_is_small_and_grows_about_linearly():
    sizes = {width: sum(array.nbytes for array in Surprise().new_state(width).values()) for width in (10, 16, 256)}
    assert sizes[10] <= 81 * 1024
    assert sizes[16] <= 256 * 1024
    assert sizes[256] <= 25.6 * sizes[10]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("wrong_price", [20, 10])
def test_a_new_price_is_then_held_to_as_the_old_one_was(seed, wrong_price):
    rows = [*shop(seed=seed), *shop(200, seed + 10, price=15)]
    assert Played(changes([*rows, purchase(3, 15)])).last is None
    assert Played(changes([*rows, purchase(3, wrong_price)])).last is not None


@pytest.mark.parametrize("row", [{"gold": 9000}, {"potions": 2}, {"gold": 60, "potions": 3}])
def test_a_fault_is_still_one_at_its_twentieth_time(row):
    rows, planted = shop(1600), range(800, 1600, 40)
    for i in planted:
        rows[i] = row
    assert Played(changes(rows)).alarms == list(planted)


def test_a_gross_spike_is_no_jackpot_however_early_it_begins():
    rows, planted = shop(1000), range(200, 1000, 40)
    for i in planted:
        rows[i] = {"gold": 50_000}
    played = Played(changes(rows))
    assert (played.alarms, played.verdict) == (list(planted), "fail")


def test_a_jackpot_that_has_come_from_the_start_is_soon_accepted():
    dice = random.Random(0)
    played = Played(changes({"gold": 800 if i % 70 == 69 else dice.randint(1, 20)} for i in range(3000)))
    assert len(played.alarms) <= 3 and played.verdict != "fail"


@pytest.mark.parametrize("lap", [400, 2500.5])
def test_a_position_that_goes_round_is_accepted_after_two_laps(lap):
    dice = random.Random(0)
    distances = accumulate(dice.uniform(1, 5) * lap / 1000 for _ in range(4000))
    played = Played(readings({"x": distance % lap} for distance in distances))
    assert len(played.alarms) <= 2 and played.verdict != "fail"


def test_a_game_with_many_causes_gets_room_for_them_however_it_is_batched():
    dice = random.Random(0)
    rewards = {f"quest{number}": dice.randint(10, 5000) for number in range(150)}
    events = [Event(cause=cause, changes={"gold": rewards[cause]}) for cause in dice.choices(list(rewards), k=6000)]
    events += [Event(cause=cause, changes={"gold": 2 * rewards[cause]}) for cause in list(rewards)[:20]]
    played, scorer = Played(events), Scorer.in_memory(BUILT_IN["default"])
    assert sum(seq >= 6000 for seq in played.alarms) >= 18
    in_batches = [scorer.score(events[start : start + 7]).scores for start in range(0, len(events), 7)]
    np.testing.assert_array_equal(np.concatenate(in_batches), played.scores)
    assert sum(array.nbytes for array in unpack_model(scorer.parts.get("model:"))[0][0].values()) < 200 * 1024


def test_surprises_in_a_sessions_first_events_do_not_fail_it():
    rows = shop(400)
    rows[60] = rows[80] = rows[100] = purchase(3, -20)
    played = Played(changes(rows))
    assert (played.alarms, played.verdict) == ([60, 80, 100], "pass")
