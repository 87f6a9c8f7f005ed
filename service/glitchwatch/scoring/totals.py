"""A session's exact counts, which outlast its capped history and are all that verdicts are made from."""

import hashlib
import math
from collections.abc import Iterable

import msgspec
from msgspec import Raw, Struct

from glitchwatch.scoring.clock import now
from glitchwatch.scoring.events import Anomaly, Finding
from glitchwatch_detectors.contract import STRONG

# Causes are unbounded, so past this many incidents a session files new ones without their cause.
MAX_TALLIES = 256
MAX_OCTAVE = 80


class Identity(Struct, frozen=True, array_like=True):
    """What makes anomalies one incident."""

    type: str | None
    cause: str | None
    variable: str
    kind: str

    @property
    def id(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:16]


class Band(Struct, array_like=True, gc=False):
    """Anomalies whose sizes are within a factor of two, so that triage can excuse some and count the rest."""

    low: float
    high: float
    count: int = 0
    strong: int = 0


class Tally(Struct, array_like=True, gc=False):
    """One incident in one session."""

    identity: Identity
    bands: list[Band]
    last_at: int = 0
    # The anomaly that scored highest:
    score: float = 0.0
    seq: int = 0
    message: str = ""


_TALLIES = msgspec.json.Decoder(dict[str, Tally])


def size_of(finding: Finding) -> float:
    """The observed change; or where nothing moved, the change that is missing."""
    if isinstance(finding.observed, str):
        return 0.0
    if finding.observed == 0 and finding.expected:
        return -sum(finding.expected) / 2
    return finding.observed


def _octave(size: float) -> tuple[bool, bool, int]:
    return size < 0, size > 0, min(max(math.frexp(size)[1], -MAX_OCTAVE), MAX_OCTAVE)


def _count(tally: Tally, size: float, score: float) -> None:
    band = next((band for band in tally.bands if _octave(band.low) == _octave(size)), None)
    if band is None:
        tally.bands.append(band := Band(size, size))
    band.low, band.high = min(band.low, size), max(band.high, size)
    tally.last_at = now()
    band.count += 1
    band.strong += score >= STRONG


class Totals(Struct):
    events: int = 0
    judged: int = 0
    anomalies: int = 0
    entities: int = 0
    variables: dict[str, list[str]] = {}
    """By type, with "" for the default type."""
    unsent: dict[str, list[str]] = {}
    """Those of them that are known from the baseline alone."""
    latest_worst: int | None = None
    """The seq of the latest anomaly that became its incident's worst."""
    packed_tallies: Raw = Raw(b"{}")
    """Left undecoded, since most batches hold no anomaly."""

    def sent_variables(self) -> dict[str, list[str]]:
        if not self.unsent:
            return self.variables
        sent = {
            key: [name for name in names if name not in self.unsent.get(key, ())]
            for key, names in self.variables.items()
        }
        return {key: names for key, names in sent.items() if names}

    def mark_sent(self, entity_type: str, columns: Iterable[int]) -> None:
        if entity_type in self.unsent:
            sent = {self.variables[entity_type][column] for column in columns if column >= 0}
            if remaining := [name for name in self.unsent.pop(entity_type) if name not in sent]:
                self.unsent[entity_type] = remaining

    def tallies(self) -> dict[str, Tally]:
        return _TALLIES.decode(self.packed_tallies)

    def file(self, anomalies: Iterable[Anomaly]) -> dict[str, Anomaly]:
        """Count anomalies and set their `incident`. Returns those that are now their incident's worst."""
        tallies, worst = self.tallies(), {}
        for anomaly in anomalies:
            finding = anomaly.findings[0]
            identity = Identity(anomaly.type, anomaly.cause, finding.variable, finding.kind)
            if len(tallies) >= MAX_TALLIES and identity.id not in tallies:
                identity = msgspec.structs.replace(identity, cause=None)
            anomaly.incident = identity.id
            tally = tallies.setdefault(anomaly.incident, Tally(identity, []))
            _count(tally, size_of(finding), anomaly.score)
            if anomaly.score > tally.score:
                tally.score, tally.seq, tally.message = anomaly.score, anomaly.seq, finding.message
                worst[anomaly.incident], self.latest_worst = anomaly, anomaly.seq
            self.anomalies += 1
        self.packed_tallies = Raw(msgspec.json.encode(tallies))
        return worst
