"""How well scores and alarms agree with labels."""

import numpy as np
from msgspec import Struct

from glitchwatch_detectors.contract import Flags, Floats

CURVE_POINTS = 100  # as many as a chart can show
Curve = tuple[list[float], list[float]]


class Tally(Struct, frozen=True):
    """Alarms against labels, event by event."""

    hits: int = 0
    false_alarms: int = 0
    misses: int = 0

    @classmethod
    def of(cls, alarms: Flags, faulty: Flags) -> "Tally":
        return cls(*(int(np.sum(cases)) for cases in (alarms & faulty, alarms & ~faulty, ~alarms & faulty)))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.hits + other.hits, self.false_alarms + other.false_alarms, self.misses + other.misses)

    @property
    def faults(self) -> int:
        return self.hits + self.misses

    @property
    def precision(self) -> float:
        return self.hits / max(self.hits + self.false_alarms, 1)

    @property
    def recall(self) -> float:
        return self.hits / max(self.faults, 1)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(self.hits + self.false_alarms + self.faults, 1)

    def figures(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, "false_alarms": self.false_alarms}

    def __str__(self) -> str:
        return (
            f"precision {self.precision:.3f}, recall {self.recall:.3f}, F1 {self.f1:.3f} "
            f"({self.hits:,} of {self.faults:,} faults found, {self.false_alarms:,} false alarms)"
        )


class Ranking(Struct, frozen=True):
    """How well scores put the faulty rows first, whatever the threshold."""

    roc_auc: float
    average_precision: float
    roc: Curve
    """False and true positive rates."""
    precision_recall: Curve
    """Recall and precision."""


def rank(scores: Floats, faulty: Flags) -> Ranking:
    """Both measures as scikit-learn defines them, which would take longer than scoring does in a sweep over k.

    Both curves bend only at the scores of faulty rows, so those are the only thresholds to look at.
    """
    honest = np.sort(scores[~faulty])
    thresholds, found = (values[::-1] for values in np.unique(scores[faulty], return_counts=True))
    above, reaching = (len(honest) - honest.searchsorted(thresholds, side) for side in ("right", "left"))
    hits = found.cumsum()
    recall, precision, gain = hits / hits[-1], hits / (hits + reaching), found / hits[-1]
    roc_auc = 1 - gain @ (above + reaching) / (2 * len(honest))
    false_rates = np.column_stack([above, reaching]).ravel() / len(honest)
    true_rates = np.column_stack([recall - gain, recall]).ravel()
    roc = _thinned(np.r_[0, false_rates, 1], np.r_[0, true_rates, 1])
    return Ranking(float(roc_auc), float(gain @ precision), roc, _thinned(recall, precision))


def _thinned(x: Floats, y: Floats) -> Curve:
    kept = np.linspace(0, len(x) - 1, min(len(x), CURVE_POINTS)).round().astype(int)
    return x[kept].round(4).tolist(), y[kept].round(4).tolist()
