"""The verdict on a session. Honest play holds rare events, so a lone anomaly fails it only if it must be a bug."""

from typing import Literal, NamedTuple

from msgspec import Struct

from glitchwatch.scoring.summary import Ending
from glitchwatch.scoring.totals import Tally, Totals
from glitchwatch.scoring.triage import UNTRIAGED, Triage, Triages

Grade = Literal["learning", "pass", "review", "fail"]

CERTAIN_KINDS = frozenset({"overflow", "not_finite", "broken_rule"})
RECURRENCE = 3  # strong anomalies of one incident that fail a short session
EVENTS_FOR_ONE_MORE = 10_000
HONEST_ANOMALIES, HONEST_RATE = 2, 0.005  # what honest play may raise: a few, and a share of its events
ENOUGH_EVENTS = 100


class Weight(Struct, gc=False):
    """What an incident counts for in one session, after triage."""

    count: int
    strong: int
    certain: bool
    """One is enough: it is of a kind that honest play never has, or someone confirmed it."""
    recurrences: float
    """Its strong anomalies, in units of what fails a session of this length."""

    @property
    def fails(self) -> bool:
        return self.certain or self.recurrences >= 1


class Ruling(NamedTuple):
    verdict: Grade
    reason: str


def weigh(tally: Tally, triage: Triage, judged: int) -> Weight:
    count = strong = 0
    for band in tally.bands:
        if triage.excuses(band.low, band.high):
            continue
        # Of a band that straddles the expected range, only the anomaly at its far end is sure to be outside.
        straddles = triage.excuses(band.low, band.low) or triage.excuses(band.high, band.high)
        count += 1 if straddles else band.count
        strong += min(band.strong, 1) if straddles else band.strong
    certain = count > 0 and (tally.identity.kind in CERTAIN_KINDS or triage.status == "confirmed")
    return Weight(count, strong, certain, strong / (RECURRENCE + judged // EVENTS_FOR_ONE_MORE))


def weigh_all(tallies: dict[str, Tally], triages: Triages, judged: int) -> dict[str, Weight]:
    return {incident: weigh(tally, triages.get(incident, UNTRIAGED), judged) for incident, tally in tallies.items()}


def gravity(weight: Weight) -> tuple[bool, float, int]:
    return weight.certain, weight.recurrences, weight.count


def rule_on(totals: Totals, outcome: Ending | None, tallies: dict[str, Tally], weights: dict[str, Weight]) -> Ruling:
    worst = max(weights, key=lambda incident: gravity(weights[incident]), default=None)
    if worst is not None and (weights[worst].fails or weights[worst].strong):
        times = f" ({weights[worst].count} like it)" if weights[worst].count > 1 else ""
        return Ruling("fail" if weights[worst].fails else "review", tallies[worst].message + times)
    if outcome == "crashed":
        return Ruling("review", "the game crashed")
    counted = sum(weight.count for weight in weights.values())
    if counted > HONEST_ANOMALIES + HONEST_RATE * totals.judged:
        return Ruling("review", f"{counted} anomalies in {totals.judged} events are more than honest play raises")
    if totals.judged < ENOUGH_EVENTS:
        return Ruling("learning", f"{totals.judged} events could be judged so far, and a verdict takes {ENOUGH_EVENTS}")
    return Ruling("pass", "nothing beyond the rare events of honest play")


def session_ruling(totals: Totals) -> Ruling:
    """The verdict on a session that nobody has triaged, such as a replayed file."""
    tallies = totals.tallies()
    return rule_on(totals, None, tallies, weigh_all(tallies, {}, totals.judged))
