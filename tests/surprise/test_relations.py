"""Relations between variables are found from readings and from changes alike, and then hold events to them."""

import random
from itertools import accumulate

import pytest

from tests.surprise.scoring import Played, changes, readings


def as_readings(rows):
    start = dict.fromkeys({name: None for row in rows for name in row}, 10**6)
    return readings(
        accumulate(rows, lambda levels, row: {n: v + row.get(n, 0) for n, v in levels.items()}, initial=start)
    )


def basket(prices, counts):
    return dict(zip("abcde", counts, strict=False)) | {"gold": -sum(map(int.__mul__, prices, counts))}


@pytest.mark.parametrize("sent", [changes, as_readings])
@pytest.mark.parametrize("prices", [(13, 41), (13, 41, 6), (13, 41, 6, 77, 29)])
def test_a_basket_costs_the_sum_of_its_goods(sent, prices):
    dice = random.Random(0)
    rows = [basket(prices, [dice.randint(0, 6) for _ in prices]) for _ in range(900)]
    last = basket(prices, [3, 5, 2, 1, 4][: len(prices)])
    assert Played(sent([*rows, last])).last is None
    finding = Played(sent([*rows, last | {"gold": last["gold"] + 2 * prices[1]}])).last
    assert {finding.variable, *finding.related} >= {"gold", "b"}


@pytest.mark.parametrize("sent", [changes, as_readings])
def test_two_known_trades_in_one_event_are_honest(sent):
    dice = random.Random(0)
    rows = [basket((13, 41), dice.choice([(count, 0), (0, count)])) for count in dice.choices(range(1, 7), k=600)]
    played = Played(sent([*rows, basket((13, 41), (2, 3)), basket((13, 41), (5, 1))]))
    assert [seq for seq in played.alarms if seq >= 600] == []


def test_a_price_that_is_a_variable():
    dice, levels, rows = random.Random(0), {"gold": 10**6, "ore": 0, "price": 60}, []

    def bought(count, price):
        return levels | {"gold": levels["gold"] - count * price, "ore": levels["ore"] + count}

    for _ in range(1200):
        moved = levels | {"price": dice.randint(30, 90)}
        rows.append(levels := moved if dice.random() < 0.3 else bought(dice.randint(1, 9), levels["price"]))
    assert Played(readings([*rows, bought(7, levels["price"])])).last is None
    finding = Played(readings([*rows, bought(7, levels["price"] - 11)])).last
    assert (finding.variable, finding.related) == ("gold", ("ore", "price"))
    assert finding.expected == pytest.approx((-7 * levels["price"],) * 2, rel=0.01)


def test_a_first_loan_is_borne_out_by_its_two_equal_sides():
    dice = random.Random(0)
    rows = [
        {"money": -cost, "expenses": -cost} if cost < 40 else {"money": -cost, "road": 1}
        for cost in dice.choices(range(1, 90), k=600)
    ]
    assert Played(changes([*rows, {"money": 9000, "loan": 9000}])).last is None
    assert Played(changes([*rows, {"money": 9000, "loan": 7000}])).last is not None
