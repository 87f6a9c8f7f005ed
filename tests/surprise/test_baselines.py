"""Sessions that start from a baseline."""

import random
from collections import Counter

import pytest
from msgspec.structs import replace

from glitchwatch.lab import recordings
from glitchwatch.lab.traces import read_trace
from glitchwatch.scoring.baselines import runs_of
from glitchwatch.scoring.events import Batch
from glitchwatch.scoring.service import Service
from glitchwatch.store import open_store
from glitchwatch_detectors.contract import STRONG
from tests.surprise import games
from tests.surprise.scoring import changes, shop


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
    """Most changes are four times the usual one, but the others are no multiples of four."""

    def upkeep(*costs):
        dice = random.Random(1)
        return changes([{"money": -dice.choices(costs, (80, 20))[0]} for _ in range(400)])

    [anomalies] = against(upkeep(2, 1), upkeep(8, 7))
    assert "scaled" not in {anomaly.findings[0].kind for anomaly in anomalies}
