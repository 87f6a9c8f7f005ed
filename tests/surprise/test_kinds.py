"""Each kind of fault is found, blamed on the right variable and named, in many shapes."""

import math
import random

import pytest

from glitchwatch.scoring.events import Event
from tests.surprise.scoring import Played, changes, purchase, readings, shop, walk

PRICES = [3, 20, 12.5, 0.07, 40_000]


def after_shop(row, price=20, seed=1):
    played = Played(changes([*shop(seed=seed, price=price), row]))
    assert played.alarms[:-1] == []
    return played.last


@pytest.mark.parametrize("price", PRICES)
@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize(("factor", "kind"), [(-1, "sign_flip"), (2, "doubled"), (1.35, "broken_relation")])
def test_a_wrong_charge(price, count, factor, kind):
    finding = after_shop(purchase(count, price * factor), price)
    # Paying double, and getting half, are one and the same event.
    assert finding.kind == kind or finding.variable == "potions"
    assert {finding.variable, *finding.related} == {"gold", "potions"}


def test_a_finding_tells_what_was_expected():
    finding = after_shop({"gold": 60, "potions": 3})
    assert (finding.variable, finding.observed, finding.expected) == ("gold", 60, (-60, -60))
    assert finding.message.startswith("gold rose by 60, the wrong way; with potions +3 it should fall by 60")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("row", "missing"), [({"potions": 2}, "gold"), ({"gold": -80}, "potions")])
def test_half_of_a_trade_is_missing(seed, row, missing):
    finding = after_shop(row, seed=seed)
    assert {finding.variable, *finding.related} >= {missing} or finding.kind == "sign_flip"


def test_a_free_purchase_names_the_missing_payment():
    finding = after_shop({"potions": 2})
    assert (finding.variable, finding.kind, finding.expected) == ("gold", "missing_change", (-40, -40))


@pytest.mark.parametrize("price", PRICES)
@pytest.mark.parametrize("count", [7, 40, 300])
def test_a_bulk_purchase_is_judged_by_its_price(price, count):
    assert after_shop(purchase(count, price), price) is None
    assert after_shop({"gold": -price, "potions": count}, price)


@pytest.mark.parametrize("reward", [5, 12])
def test_one_too_many(reward):
    finding = Played(changes([*[{"stars": reward}, {"stars": 1}] * 300, {"stars": reward + 1}])).last
    assert (finding.variable, finding.kind) == ("stars", "off_by_one")


def test_a_relation_of_three():
    dice = random.Random(0)
    pairs = [(dice.randint(1, 900), dice.randint(1, 400)) for _ in range(800)]
    rows = [{"money": 2 * sold - cost, "sold": sold, "cost": cost} for sold, cost in pairs]
    assert Played(changes([*rows, {"money": 3300, "sold": 2000, "cost": 700}])).alarms == []
    finding = Played(changes([*rows, {"money": 737, "sold": 500, "cost": 300}])).last
    assert {finding.variable, *finding.related} == {"money", "sold", "cost"}


@pytest.mark.parametrize("uneven", [False, True])
def test_a_position_that_ignores_its_velocity(uneven):
    dice, tick, x, events = random.Random(0), 0, 0.0, []
    for i in range(900):
        elapsed, speed = dice.randint(1, 9) if uneven else 1, dice.uniform(-8, 8) if i < 899 else 6.0
        tick, x = tick + elapsed, x + 0.25 * elapsed * speed * (1 if i < 899 else -1)
        events.append(Event(tick, values={"x": x, "speed": speed}))
    played = Played(events)
    assert played.alarms == [899]
    assert {played.last.variable, *played.last.related} == {"x", "speed"}


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@pytest.mark.parametrize("signed", [True, False])
@pytest.mark.parametrize("way", [1, -1])
def test_an_integer_wraps(bits, signed, way):
    dice, low = random.Random(bits), -(2 ** (bits - 1)) * signed
    steps = [dice.randint(1, 1 if bits == 8 else 9) * way for _ in range(220)]
    level = low + (2**bits - 1) * (way > 0) - sum(steps[:-1])
    levels = [level := level + step for step in steps]
    levels[-1] -= way * 2**bits
    played = Played(readings([{"xp": level} for level in levels]))
    assert (played.alarms, played.last.kind, played.verdict) == ([219], "overflow", "fail")
    assert f"{bits}-bit" in played.last.message


@pytest.mark.parametrize("spike", [-250, 260, 60_000, -70_000, 4e9])
def test_a_spike_near_a_word_size_is_no_overflow(spike):
    dice = random.Random(0)
    finding = Played(changes([*({"gold": dice.randint(1, 3)} for _ in range(600)), {"gold": spike}])).last
    assert finding.kind != "overflow"


@pytest.mark.parametrize("seed", range(3))
def test_a_reset(seed):
    rows = walk(seed=seed)
    finding = Played(readings([*rows, {"x": 0, "y": rows[-1]["y"] + 1}])).last
    assert (finding.variable, finding.kind) == ("x", "reset")


@pytest.mark.parametrize("step", [0.001, 4, 1e6])
@pytest.mark.parametrize("distance", [-60, 400])
def test_a_teleport(step, distance):
    rows = walk(step=step)
    finding = Played(readings([*rows, {"x": rows[-1]["x"] + step / 2, "y": rows[-1]["y"] + distance * step}])).last
    assert (finding.variable, finding.kind) == ("y", "jump")
    assert -step <= finding.expected[0] < 0 < finding.expected[1] <= step


def test_a_variable_moves_in_the_wrong_kind_of_event():
    dice = random.Random(0)
    rows = [{"steps": 1} if dice.random() < 0.9 else {"gold": dice.randint(5, 60), "chests": 1} for _ in range(3000)]
    finding = Played(changes([*rows, {"steps": 1, "gold": 700}])).last
    assert (finding.variable, finding.kind) == ("gold", "unexpected_change")


def test_each_cause_has_its_own_amounts():
    rewards = {"rat": 2, "boss": 500}
    events = [Event(cause=cause, changes={"xp": xp}) for cause, xp in rewards.items()] * 300
    random.Random(0).shuffle(events)
    assert Played([*events, Event(cause="rat", changes={"xp": 500})]).alarms == [600]
    assert Played([*events, Event(cause="dragon", changes={"xp": 1500})]).alarms == []


def health(ceilings):
    dice, hp, rows = random.Random(5), 50, []
    for most in ceilings:
        hp = min(most, hp + dice.randint(5, 30)) if dice.random() < 0.5 else max(0, min(hp, most) - dice.randint(5, 25))
        rows.append({"hp": hp, "most": most})
    return rows


def then(rows, before, after):
    return [*readings(rows), Event(9000, values=before, resync=True), Event(9010, values=after)]


@pytest.mark.parametrize(("before", "after", "words"), [(90, 110, "above"), (7, -8, "below 0")])
def test_a_missing_clamp(before, after, words):
    finding = Played(then(health([100] * 900), {"hp": before}, {"hp": after})).last
    assert finding.kind == "out_of_range"
    assert words in finding.message


def test_never_above_another_variable():
    rows = health([100 + 20 * (i // 100) for i in range(900)])
    finding = Played(then(rows, {"hp": 70, "most": 80}, {"hp": 90})).last
    assert (finding.kind, finding.related) == ("out_of_range", ("most",))
    assert Played(then(rows, {"hp": 255, "most": 400}, {"hp": 275})).last is None


def test_a_level_that_stays_out_of_range_is_reported_once():
    events = then(health([100] * 900), {"hp": 90}, {"hp": 5000})
    events += [Event(9010 + 10 * i, values={"hp": 5000 - 10 * i}) for i in range(1, 30)]
    assert [seq for seq in Played(events).alarms if seq > 900] == [901]


def test_a_fixed_set_of_values():
    dice = random.Random(0)
    rows = [{"weapon": dice.choice((1, 2, 3, 5, 8))} for _ in range(900)]
    assert Played(then(rows, {"weapon": 3}, {"weapon": 4})).last.kind == "out_of_range"


@pytest.mark.parametrize("fall", [1, 17, 300])
def test_a_total_that_only_rises(fall):
    dice, total = random.Random(0), 0
    rows = [{"score": (total := total + dice.randint(1, 40))} for _ in range(900)]
    assert Played(readings([*rows, {"score": total - fall}])).alarms == [900]


@pytest.mark.parametrize("period", [1, 3, 10])
def test_a_regular_variable_stops(period):
    rows = [{"steps": 1} | ({} if i % period else {"mana": 2}) for i in range(400 * period)]
    played = Played(changes([*rows, *[{"steps": 1}] * 200]))
    assert len(rows) <= played.alarms[0] < len(rows) + 100
    assert len(played.alarms) < 20
    assert ("mana", "stuck") in {(finding.variable, finding.kind) for finding in played.findings.values()}


@pytest.mark.parametrize(("factor", "jitter"), [(2, 0), (0.4, 0), (50, 0), (50, 1), (0.02, 1)])
def test_a_wrong_rate_is_reported_and_then_accepted(factor, jitter):
    dice, tick, events = random.Random(0), 0, []
    for i in range(900):
        tick += (dice.expovariate(1) if jitter else 1) * 100 / (factor if i >= 400 else 1)
        events.append(Event(tick, changes={"charge": -1}))
    played = Played(events)
    assert 400 <= played.alarms[0] < 440
    assert played.alarms[-1] < 600
    assert {finding.kind for finding in played.findings.values()} == {"wrong_rate"}


@pytest.mark.parametrize("turn", [360, math.tau])
@pytest.mark.parametrize("centre", [0, 0.5])
def test_an_angle_wraps_honestly(turn, centre):
    dice, angle = random.Random(0), 0.0
    rows = [{"yaw": ((angle := angle + dice.uniform(0, 0.004)) % 1 - centre) * turn} for _ in range(2000)]
    assert Played(readings(rows)).alarms == []


@pytest.mark.parametrize("seed", range(3))
def test_one_side_of_a_trade_of_any_amount_goes_missing(seed):
    dice = random.Random(seed)
    trades = [{"mine": -amount, "yours": amount} for amount in dice.choices(range(1, 500), k=500)]
    finding = Played(changes([*trades, {"yours": 120}])).last
    assert (finding.variable, finding.kind, finding.expected) == ("mine", "missing_change", (-120, -120))


@pytest.mark.parametrize("bits", [16, 32, 64])
def test_an_unsigned_count_wraps_where_a_refill_was_due(bits):
    magazines = [{"ammo": 30 - shot % 31} for shot in range(31 * 20)]
    assert Played(readings([*magazines, {"ammo": 2**bits - 1}])).last.kind == "overflow"


def test_the_amount_of_another_cause_is_no_excuse():
    dice = random.Random(0)
    causes = dice.choices(["quest", "loot"], [1, 10], k=800)
    play = [Event(cause=cause, changes={"gold": 500 if cause == "quest" else dice.randint(1, 20)}) for cause in causes]
    assert Played([*play, Event(cause="loot", changes={"gold": 500})]).last.variable == "gold"


@pytest.mark.parametrize(("level", "found"), [(120, False), (0, False), (250_000, True), (-(2**31), True)])
def test_a_constant_that_changes_out_of_all_proportion(level, found):
    rows = [row | {"max_hp": 100} for row in walk()]
    finding = Played(readings([*rows[:-1], rows[-1] | {"max_hp": level}])).last
    assert bool(finding) == found
    assert not found or finding.message.endswith("until now it had not changed")


@pytest.mark.parametrize(("levels", "kind"), [([0, 1, 2 - 2**32], "overflow"), ([0, 0, 2**32 - 1], "jump")])
def test_a_variable_wraps_at_one_of_its_first_changes(levels, kind):
    rows = [row | {"trains": levels[(i > 300) + (i == 499)]} for i, row in enumerate(walk())]
    assert Played(readings(rows)).last.kind == kind


def test_a_byte_wraps_below_its_lowest_level():
    dice, levels = random.Random(0), [4]
    while len(levels) < 500 or levels[-1] != 1:
        levels.append(min(max(levels[-1] + dice.choice([-2, -1, 1, 2]), 1), 12))
    assert Played(readings({"anger": level} for level in [*levels, 255])).last.kind == "overflow"


@pytest.mark.parametrize("seed", range(3))
def test_a_few_times_the_largest_of_many_changes(seed):
    dice = random.Random(seed)
    rows = [{"damage": dice.randint(5, 80)} for _ in range(1000)]
    assert Played(changes([*rows, {"damage": 83}])).last is None
    assert Played(changes([*rows, {"damage": 280}])).last is not None


@pytest.mark.parametrize("seed", range(3))
def test_a_cause_goes_the_way_of_another(seed):
    dice = random.Random(seed)
    events = [
        Event(i, cause=cause, changes={"hp": dice.randint(5, 40) * (1 if cause == "heal" else -1)})
        for i, cause in enumerate(dice.choices(["heal", "hit"], k=600))
    ]
    assert Played([*events, Event(600, cause="hit", changes={"hp": 20})]).last is not None


def test_a_timer_is_judged_sooner_than_other_variables():
    rows = [row | {"timer": min(i, 1200) // 10} for i, row in enumerate(walk(1500))]
    assert [finding.kind for finding in Played(readings(rows)).findings.values()] == ["stuck"]
    ticks = [*range(0, 12_000, 100), *range(12_000, 12_200, 2)]
    assert {f.kind for f in Played([Event(t, changes={"fuel": -1}) for t in ticks]).findings.values()} == {"wrong_rate"}
