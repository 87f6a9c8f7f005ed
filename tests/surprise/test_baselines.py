"""Sessions that start from a baseline."""

import random
from collections import Counter
from itertools import pairwise

import pytest
from msgspec.structs import replace

from glitchwatch.lab import recordings
from glitchwatch.lab.traces import read_trace
from glitchwatch.scoring.baselines import runs_of
from glitchwatch.scoring.events import Batch, Event
from glitchwatch.scoring.service import Service
from glitchwatch.store import open_store
from glitchwatch_detectors.contract import STRONG
from tests.surprise import games
from tests.surprise.scoring import changes, readings, shop


@pytest.fixture
def against(tmp_path):
    """Scores sessions against a baseline made of other events."""
    service = Service(open_store(f"sqlite:///{tmp_path}/store.db"))

    def score(good, *sessions):
        service.baselines.put("game", "good", runs_of("teacher", good))
        batches = enumerate(Batch(events, baseline="good") for events in sessions)
        return [service.sessions.post("game", f"s{i}", batch).outcome.anomalies for i, batch in batches]

    return score


def roads(seed, factor=1):
    dice = random.Random(seed)
    return changes([{"road": factor * dice.choices((1, 2, 3, 6), (30, 60, 6, 4))[0]} for _ in range(400)])


def test_a_session_is_judged_from_its_first_event(against):
    [anomalies] = against(changes(shop()), changes([{"gold": 60, "potions": 3}]))
    assert anomalies[0].findings[0].kind == "sign_flip"


@pytest.mark.parametrize("price", [15, 21, 60])
def test_a_wrong_price_is_never_accepted(against, price):
    rows = shop(2000, seed=2, price=price)
    [anomalies] = against(changes(shop()), changes(rows))
    purchases = [seq for seq, row in enumerate(rows) if "potions" in row]
    assert {anomaly.seq for anomaly in anomalies if anomaly.score >= STRONG} >= set(purchases[-100:])


@pytest.mark.parametrize("factor", [2, 3, 1.5, 0.5, 100])
def test_changes_that_are_each_ordinary_but_all_scaled(against, factor):
    honest, scaled = against(roads(0), roads(1), roads(2, factor))
    assert honest == []
    late = [anomaly for anomaly in scaled if anomaly.seq >= 100]
    assert len(late) > 250
    assert all(anomaly.score >= STRONG and anomaly.findings[0].kind == "scaled" for anomaly in late)
    assert f"{factor} times the usual" in late[-1].findings[0].message


def test_roads_that_count_thrice_in_a_real_game(against):
    events = read_trace(recordings.OPENTTD).events
    tripled = [replace(event, values=event.values | {"road": 3 * event.values["road"]}) for event in events]
    [anomalies] = against(events, tripled)
    assert (
        sum((anomaly.findings[0].variable, anomaly.findings[0].kind) == ("road", "scaled") for anomaly in anomalies)
        > 20
    )


@pytest.mark.parametrize("game", games.GAMES)
def test_other_honest_sessions_raise_nothing_strong_again_and_again(against, game):
    for anomalies in against(games.play(game, 0, 8000), *(games.play(game, seed, 1500) for seed in (1, 2, 3))):
        strong = [anomaly.findings[0] for anomaly in anomalies if anomaly.score >= STRONG]
        assert max(Counter((finding.variable, finding.kind) for finding in strong).values(), default=0) < 3
        assert "overflow" not in {finding.kind for finding in strong}


def test_a_spell_of_scaled_changes_is_a_mode_of_the_game(against):
    [anomalies] = against(roads(0), [*roads(1), *roads(2, 2)[:60]])
    assert "scaled" not in {anomaly.findings[0].kind for anomaly in anomalies}


def test_a_dearer_habit_is_not_a_scaled_variable(against):
    """Most changes are four times the usual one, but the others are no multiples of four, and none is a record."""

    def upkeep(*costs):
        dice = random.Random(1)
        return changes([{"money": -dice.choices((*costs, 75), (78, 19, 3))[0]} for _ in range(400)])

    [anomalies] = against(upkeep(2, 1), upkeep(8, 7))
    assert "scaled" not in {anomaly.findings[0].kind for anomaly in anomalies}


def loot(seed, factor=1, count=400):
    dice = random.Random(seed)
    return [{"gold": factor * dice.uniform(5, 60)} for _ in range(count)]


@pytest.mark.parametrize("factor", [2.5, 10])
def test_changes_that_are_too_large_from_the_start(against, factor):
    honest, inflated = against(changes(loot(0, count=1000)), changes(loot(1)), changes(loot(2, factor)))
    assert honest == []
    late = [anomaly for anomaly in inflated if anomaly.seq >= 300]
    assert len(late) > 40 and all(anomaly.kind == "scaled" and anomaly.score >= STRONG for anomaly in late)
    assert late[0].findings[0].expected == pytest.approx((0, 60), abs=0.5)


def test_one_cause_pays_too_much_from_the_start(against):
    def rewards(seed, factor):
        dice = random.Random(seed)
        amounts = {"kill": lambda: factor * dice.uniform(5, 15), "chest": lambda: dice.uniform(5, 400)}
        return [Event(cause=cause, changes={"gold": amounts[cause]()}) for cause in dice.choices(list(amounts), k=600)]

    [anomalies] = against(rewards(0, 1), rewards(1, 3))
    assert len(anomalies) > 100 and {anomaly.cause for anomaly in anomalies[5:]} == {"kill"}


def test_changes_that_outgrow_the_baseline_late_are_the_games_progress(against):
    [anomalies] = against(changes(loot(0)), changes([*loot(1), *loot(2, 3, count=1000)]))
    assert len(anomalies) < 10


def test_a_limit_that_is_missing_from_the_start_is_reported_each_time(against):
    def health(seed, most):
        dice, levels = random.Random(seed), [50]
        for _ in range(600):
            healing = levels[-1] < 30 or (levels[-1] < 100 and dice.random() < 0.5)
            levels.append(min(levels[-1] + dice.randint(5, 30), most) if healing else levels[-1] - dice.randint(1, 25))
        return levels

    [anomalies] = against(*(readings({"hp": hp} for hp in health(*game)) for game in [(0, 100), (1, 999)]))
    passings = sum(before <= 100 < after for before, after in pairwise(health(1, 999)))
    assert sum(anomaly.kind == "out_of_range" for anomaly in anomalies) > 0.7 * passings > 10


def test_a_gross_rarity_that_recurs_in_the_good_sessions_is_honest(against):
    def with_bosses(seed, count):
        dice, rows = random.Random(seed), loot(seed, count=count)
        for i in range(1500, count, 100):
            rows[i] = {"gold": dice.uniform(40_000, 60_000)}
        return changes(rows)

    [anomalies] = against(with_bosses(0, 5000), with_bosses(1, 3000))
    assert len(anomalies) <= 2
