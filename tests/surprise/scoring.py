"""Runs events through the service's scoring path, without a store."""

import random

from glitchwatch.scoring.events import Event
from glitchwatch.scoring.profiles import BUILT_IN
from glitchwatch.scoring.scorer import Scorer
from glitchwatch.scoring.verdicts import session_ruling
from tests import plays


class Played:
    def __init__(self, events, profile="default"):
        scorer = Scorer.in_memory(BUILT_IN[profile])
        outcome = scorer.score(events)
        self.scores = outcome.scores
        self.findings = {anomaly.seq: anomaly.findings[0] for anomaly in outcome.anomalies}
        self.alarms = sorted(self.findings)
        self.verdict = session_ruling(scorer.totals).verdict

    @property
    def last(self):
        """The finding against the last event, or None."""
        return self.findings.get(len(self.scores) - 1)


def changes(rows):
    return [Event(10 * i, changes=row) for i, row in enumerate(rows)]


def readings(rows):
    return [Event(10 * i, values=row) for i, row in enumerate(rows)]


def shop(count=600, seed=1, price=20):
    return [event["changes"] for event in plays.shop(count, seed, price)]


def purchase(count, price=20):
    return {"gold": -price * count, "potions": count}


def walk(count=500, seed=0, step=4.0):
    dice, x, y, rows = random.Random(seed), 900.0, -700.0, []
    for _ in range(count):
        x, y = x + dice.uniform(-step, step), y + dice.uniform(-step, step)
        rows.append({"x": x, "y": y})
    return rows
