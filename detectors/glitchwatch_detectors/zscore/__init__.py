"""A Gaussian for each entity, variable and slot of a cycle of ticks (Pasupathipillai, section 6.2.2)."""

import numpy as np

from glitchwatch_detectors.compiled import kernel
from glitchwatch_detectors.contract import (
    ALARM,
    LARGEST,
    Detector,
    Finding,
    Flags,
    Floats,
    Frame,
    Integers,
    Judgement,
    Parameter,
    State,
)
from glitchwatch_detectors.tempering import tempered

GAUSSIAN = np.dtype([("count", "f8"), ("mean", "f8"), ("variance", "f8")])

_ROUNDING = 1e-6  # of the mean: values this close to it differ only by rounding
_JUST_BELOW_ALARM = ALARM - 1e-9


class ZScore(Detector):
    """Flags a value more than `sigmas` standard deviations from its mean. The score is z / (z + sigmas), tempered.

    Mean and variance are exact for a Gaussian's first `window` values, and then forget at the rate 1 / window.
    """

    name = "zscore"
    parameters = (
        Parameter("of", "changes", "Judge how much a variable changed, or what to", choices=("changes", "levels")),
        Parameter("sigmas", 3.0, "Standard deviations beyond which a value is an anomaly", 0.1, 1000),
        Parameter("slots", 1, "Slots in the cycle, each with a Gaussian of its own", 1, 192),
        Parameter("slot_ticks", 1.0, "Ticks that a slot lasts", 1e-6, 1e18),
        Parameter("warm_up", 20, "Values that a Gaussian needs before it judges", 2, 10_000),
    )

    @property
    def memory_slots(self) -> int:
        return GAUSSIAN.itemsize // np.float64().itemsize * int(self.values["slots"])

    def cost(self, width: int) -> float:
        return 1 + 0.25 * width

    def new_state(self, width: int) -> State:
        return {"judging": np.zeros(1, np.bool_)}

    def widen(self, state: State, width: int) -> State:
        return state

    def observe(self, state: State, frame: Frame, memory: Floats) -> Judgement:
        values, sigmas = frame.changes if self.values["of"] == "changes" else frame.levels, self.values["sigmas"]
        moved = frame.changes != 0
        slots = (np.floor(frame.ticks / self.values["slot_ticks"]) % self.values["slots"]).astype(np.int64)
        warm_up = min(self.values["warm_up"], self.window)
        means, deviations = _learn(memory.view(GAUSSIAN), frame.entities, slots, values, moved, warm_up, self.window)

        distances = np.abs(values - means)
        by_variable = distances / (distances + sigmas * deviations)
        by_variable[by_variable == ALARM] = _JUST_BELOW_ALARM
        scores = np.fmax.reduce(by_variable, axis=1)
        judging = np.logical_or.accumulate(~np.isnan(scores)) | state["judging"]
        state["judging"] |= judging.any()
        scores[judging & ~moved.any(axis=1)] = 0.0

        findings: dict[int, list[Finding]] = {}
        rows, columns = np.nonzero(by_variable >= ALARM)
        worst_first = np.argsort(-by_variable[rows, columns], kind="stable")
        for row, column in zip(rows[worst_first].tolist(), columns[worst_first].tolist(), strict=True):
            gaussian = means.item(row, column), deviations.item(row, column)
            found = self._finding(
                frame.variables[column], frame.changes.item(row, column), values.item(row, column), *gaussian
            )
            findings.setdefault(row, []).append(found)
        return Judgement(tempered(scores), findings)

    def _finding(self, variable: str, change: float, value: float, mean: float, deviation: float) -> Finding:
        usual, margin = mean - (value - change), self.values["sigmas"] * deviation
        what = f"by {change:+.7g}" if self.values["of"] == "changes" else f"to {value:.7g}"
        message = f"{variable} changed {what}; this entity's mean is {mean:.4g}, its standard deviation {deviation:.3g}"
        return Finding(variable, "outlier", change, (usual - margin, usual + margin), message)


@kernel
def _learn(
    gaussians: Floats, entities: Integers, slots: Integers, values: Floats, moved: Flags, warm_up: int, window: int
) -> tuple[Floats, Floats]:
    """The mean and standard deviation that each value met, or NaN where it is not judged."""
    means, deviations = np.empty(values.shape), np.empty(values.shape)
    for row in range(len(values)):
        for column in range(values.shape[1]):
            means[row, column] = deviations[row, column] = np.nan
            if not moved[row, column] or np.isnan(values[row, column]):
                continue
            gaussian = gaussians[entities[row], column, slots[row]]
            count, mean, variance = gaussian["count"], gaussian["mean"], gaussian["variance"]
            if count >= warm_up:
                deviation = np.sqrt(variance * count / (count - 1))
                means[row, column], deviations[row, column] = mean, max(deviation, _ROUNDING * abs(mean), 1 / LARGEST)
            gaussian["count"] = count = min(count + 1, window)
            offset = values[row, column] - mean
            gaussian["mean"] = mean + offset / count
            gaussian["variance"] = (1 - 1 / count) * (variance + offset * offset / count)
    return means, deviations
