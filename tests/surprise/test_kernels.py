"""The compiled building blocks, against slow and obvious twins."""

import math
from collections import Counter

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from glitchwatch_detectors.conformance.session import frame_of
from glitchwatch_detectors.surprise import Surprise, desk, forecast, layout, pools, precision, tallies

CHANGES = st.lists(st.integers(-300, 300).filter(bool), min_size=1, max_size=200)


@numba.njit
def tally(table, changes):
    for change in changes:
        tallies.add_change(table, change, math.log(abs(change)), 0.0)


@numba.njit
def ask(table, change, cases):
    density = tallies.density(table, change, math.log(abs(change)), cases)
    return tallies.share(table, change, 0.0, 0.0), density, tallies.quantile(table, 0.5)


@numba.njit
def grain_of(changes):
    grain = 0.0
    for change in changes:
        grain = precision.common_grain(grain, change, precision.noise(change, math.nan))
    return grain


@numba.njit
def slots(pool, items, claiming):
    keys = [pools.mix(0, item) for item in items]
    return [pools.claim(pool, key)[0] if claiming else pools.find(pool, key) for key in keys]


@numba.njit
def probabilities(move, variable, context, changes):
    return [forecast.probability(move[0], variable[0], context[0], change) for change in changes]


def table_of(changes, size):
    tally(table := np.zeros(size, layout.ENTRY), np.array(changes, float))
    return table


@given(CHANGES)
def test_a_table_with_room_is_a_counter_and_a_kernel_density(changes):
    asked, width = changes[0], tallies.BANDWIDTH + tallies.YOUNG_BANDWIDTH / math.sqrt(1 + len(changes))
    kernels = [stats.t.pdf(math.log(asked / change), 7, scale=width) for change in changes if change * asked > 0]
    share, density, median = ask(table_of(changes, 200), float(asked), float(len(changes)))
    assert share == pytest.approx(Counter(changes)[asked] / len(changes))
    assert density == pytest.approx(sum(kernels) / len(changes), rel=1e-3)
    assert median == sorted(changes)[(len(changes) - 1) // 2]


@given(CHANGES)
def test_a_full_table_keeps_its_order_and_the_mass_of_each_sign(changes):
    table = table_of(changes, 6)
    used = table[table["mass"] > 0]
    assert used["value"].tolist() == sorted(set(used["value"]) & set(changes))
    assert used["mass"][used["value"] > 0].sum() == sum(change > 0 for change in changes)
    assert used["mass"].sum() == len(changes)


@given(CHANGES, st.sampled_from([1, 25, 0.5, 0.01]))
def test_the_grain_is_the_greatest_common_divisor(changes, unit):
    assert grain_of(np.array(changes, float) * unit) == pytest.approx(math.gcd(*changes) * unit)


@given(st.sets(st.integers(0, 2**40), min_size=1, max_size=8))
def test_a_pool_is_a_dictionary_that_survives_growing(items):
    pool, items = np.zeros(64, layout.PATTERN), np.array(sorted(items))
    for item in items:
        [slot] = slots(pool, np.array([item]), True)
        pool["weight"][slot], pool["standing"][slot] = item % 1000, 1
    for table in (pool, pools.enlarged(pool, 256)):
        assert table["weight"][slots(table, items, False)].tolist() == (items % 1000).tolist()
        assert slots(table, np.array([-5]), False) == [layout.NOBODY]


@pytest.mark.parametrize("spoiled", [0, 0.25])
def test_the_relation_is_that_of_least_squares_on_the_honest_rows(spoiled):
    dice = np.random.default_rng(0)
    others = dice.integers(1, 500, (1500, 5)) * (dice.random((1500, 5)) < 0.6)
    target = others @ [0, 2.5, 0, -7, 0]
    wrong = dice.random(1500) < spoiled
    detector, rows = Surprise(), np.column_stack([target + wrong * dice.normal(0, 900, 1500), others])
    detector.observe(state := detector.new_state(6), frame_of(rows), np.zeros((1, 6, detector.memory_slots)))
    variable, factors = state["variables"][0], np.zeros(6)
    for term in variable["terms"][: variable["term_count"]]:
        factors[term["variable"]] = term["factor"]
    assert factors[1:] == pytest.approx(np.linalg.lstsq(others[~wrong], target[~wrong])[0], abs=1e-3)


def test_a_forecast_is_the_chain_of_its_stages_and_about_sums_to_one():
    detector, rows = Surprise(), np.random.default_rng(0).integers(20, 200, (500, 1))
    detector.observe(state := detector.new_state(1), frame_of(rows), np.zeros((1, 1, detector.memory_slots)))
    context, move = state["contexts"][[state["contexts"]["weight"].argmax()]], np.zeros(1, desk.MOVE)
    move["grain"], move["level"], move["doubt"] = 1, math.nan, 1
    for stage, trust in {layout.ANY_CHANGE: 0.3, layout.LOCAL_SIZE: 0.5, layout.ANY_SIZE: 0.9}.items():
        move["trust"][0, stage], move["doubt"][0, stage] = trust, 1 - trust
    found = probabilities(move, state["variables"], context, np.r_[-3000:0, 1:3000, 77.0])
    fits = move["fits"][0]
    later = 0.5 * fits[layout.LOCAL_SIZE] + 0.5 * (0.9 * fits[layout.ANY_SIZE] + 0.1 * fits[-1])
    assert found[-1] == pytest.approx(0.3 * fits[layout.ANY_CHANGE] + 0.7 * later)
    assert 0.1 / 500 < sum(found[3000 + 205 : -1]) < 3 / 500  # a record, after 500 changes of up to 199

    state["variables"]["extremes"] = 0
    assert sum(probabilities(move, state["variables"], context, np.r_[-3000:0, 1:3000.0])) == pytest.approx(1, abs=0.05)
