"""Keeps the answers to a session's latest idempotency keys, so that a resent batch is not learned twice."""

import hashlib
from typing import NamedTuple

import msgspec
import numpy as np

from glitchwatch.scoring import codec
from glitchwatch.scoring.errors import Invalid
from glitchwatch.scoring.events import Anomaly
from glitchwatch.scoring.parts import Parts
from glitchwatch.scoring.scorer import Outcome

KEPT_KEYS = 16
_INDEX_PART = "retries"


class _Kept(msgspec.Struct):
    body_digest: str
    first_seq: int
    scores: list[float | None]  # JSON writes NaN as null
    anomalies: list[Anomaly]


class Attempt(NamedTuple):
    """A request that may be sent again."""

    part: str
    body_digest: str

    @classmethod
    def of(cls, key: str, body: bytes) -> "Attempt":
        return cls(f"retry:{hashlib.sha256(key.encode()).hexdigest()[:32]}", hashlib.sha256(body).hexdigest())

    @property
    def parts_needed(self) -> list[str]:
        return [self.part, _INDEX_PART]

    def earlier_outcome(self, parts: Parts) -> Outcome | None:
        if (stored := parts.get(self.part)) is None:
            return None
        kept = codec.decompress(stored, _Kept)
        if kept.body_digest != self.body_digest:
            problem = "this key was used with another body; give each batch a key of its own"
            raise Invalid(f"Idempotency-Key: {problem}", field="Idempotency-Key")
        return Outcome(kept.first_seq, np.array(kept.scores, dtype=np.float64), kept.anomalies)

    def keep(self, outcome: Outcome, parts: Parts) -> None:
        index = parts.get(_INDEX_PART)
        names = [*(codec.unpack(index, list[str]) if index else ()), self.part]
        for name in names[:-KEPT_KEYS]:
            parts.put(name, None)
        parts.put(_INDEX_PART, codec.pack(names[-KEPT_KEYS:]))
        parts.put(
            self.part,
            codec.compress(_Kept(self.body_digest, outcome.first_seq, outcome.scores.tolist(), outcome.anomalies)),
        )
