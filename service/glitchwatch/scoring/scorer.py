"""The one path from events to verdicts, with or without a store behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter

import msgspec
import numpy as np

from glitchwatch.scoring import entities
from glitchwatch.scoring.events import Anomaly, Event, Verdict
from glitchwatch.scoring.intake import Intake, despawned, entity_bytes
from glitchwatch.scoring.limits import DEFAULT_LIMITS, Limits
from glitchwatch.scoring.panel import Panel, panel_for
from glitchwatch.scoring.parts import Parts
from glitchwatch.scoring.profiles import Profile
from glitchwatch.scoring.totals import Totals
from glitchwatch.scoring.tracks import MODEL_PREFIX, Scored, score_track
from glitchwatch_detectors.contract import ALARM, Floats

SCORE_STEPS = 1e6  # scores are answered to six decimals
_entity_key = attrgetter("type", "entity")


@dataclass
class Outcome:
    """What became of a batch."""

    first_seq: int
    scores: Floats
    """NaN for an event that was met while still learning."""
    anomalies: list[Anomaly]
    worst: dict[str, Anomaly] = field(default_factory=dict)
    """By incident, the anomalies that score higher than any before them in the session."""

    def anomalous_verdicts(self) -> list[Verdict]:
        return [Verdict(anomaly.seq, anomaly.score, True, False, anomaly.findings) for anomaly in self.anomalies]

    def verdicts(self) -> list[Verdict]:
        learning = np.isnan(self.scores)
        scores = np.where(learning, 0.0, self.scores)
        verdicts = list(
            map(Verdict, count(self.first_seq), scores.tolist(), (scores >= ALARM).tolist(), learning.tolist())
        )
        for anomaly in self.anomalies:
            verdicts[anomaly.seq - self.first_seq].findings = anomaly.findings
        return verdicts


def parts_needed(events: Sequence[Event]) -> tuple[list[str], list[str]]:
    """The names of the models, and of the entities, that scoring these events will read."""
    keys = set(map(_entity_key, events))
    return [MODEL_PREFIX + name for name in {key[0] or "" for key in keys}], list(map(entities.part_name, keys))


class Scorer:
    """Scores one session. After an error its parts and totals are half changed, and must be thrown away."""

    def __init__(self, panel: Panel, limits: Limits, parts: Parts, totals: Totals) -> None:
        self.panel, self.limits, self.parts, self.totals = panel, limits, parts, totals

    @classmethod
    def in_memory(cls, profile: Profile, limits: Limits = DEFAULT_LIMITS) -> "Scorer":
        return cls(panel_for(msgspec.json.encode(profile)), limits, Parts(), Totals())

    def score(self, events: Sequence[Event]) -> Outcome:
        scored, first_seq = self.learn(events), self.totals.events
        # Rounded down, so that no score crosses the alarm level.
        scores = np.floor(scored.scores * SCORE_STEPS) / SCORE_STEPS
        anomalies = [
            Anomaly(*msgspec.structs.astuple(events[at]), seq=first_seq + at, score=float(scores[at]), findings=found)
            for at, found in sorted(scored.findings.items())
        ]
        self.totals.events += len(events)
        self.totals.judged += scored.judged
        return Outcome(first_seq, scores, anomalies, self.totals.file(anomalies) if anomalies else {})

    def learn(self, events: Sequence[Event], first_seq: int | None = None, trusted: bool = False) -> Scored:
        """Move the models and entities on, but count nothing. Events for a baseline are `trusted`."""
        totals, limits = self.totals, self.limits
        if len(totals.variables) > 1 or "" not in totals.variables:
            gone = [key for event in events if event.despawn for key in despawned(event, totals.variables)]
            self.parts.fetch(map(entities.part_name, gone))

        scored = Scored(np.zeros(len(events)), {})
        # Each event may bring an entity with every variable, so long batches go in runs that fit the budget.
        run = max(1, limits.max_entity_bytes // entity_bytes(self.panel, limits.max_variables))
        for start in range(0, len(events), run):
            roster = entities.Roster(self.parts, totals.entities)
            intake = Intake(self.panel, limits, totals.variables, roster)
            intake.take(events[start : start + run], start, totals.events if first_seq is None else first_seq)
            totals.entities = roster.living
            for track in intake.tracks.values():
                score_track(track, self.panel, self.parts, scored, trusted)
                totals.mark_sent(track.type, track.fields[::2])
        return scored

    def forget_entities(self) -> None:
        for name in self.parts.starting_with(entities.PREFIX):
            self.parts.put(name, None)
        self.totals.entities = 0
