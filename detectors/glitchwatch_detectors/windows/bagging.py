"""Feature bagging."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from glitchwatch_detectors.contract import Floats, Integers, Parameter, Scope
from glitchwatch_detectors.windows.detector import Model, WindowDetector, online_parameters
from glitchwatch_detectors.windows.iforest import SEED
from glitchwatch_detectors.windows.knn import K
from glitchwatch_detectors.windows.lof import LOF
from glitchwatch_detectors.windows.window import Window


class FeatureBagging(WindowDetector):
    """The mean LOF over random subsets, each with from half to all but one of the features (Lazarevic and Kumar, 2005).

    The model is the members' models, one after the other.
    """

    name = "feature_bagging"
    parameters = (
        K,
        Parameter("members", 10, "Subsets of the features", 1, 100),
        SEED,
        *online_parameters(charts="vector"),
    )

    def __init__(self, values: Mapping[str, object] | None = None, window: int = 256, scope: Scope = "population"):
        super().__init__(values, window, scope)
        self._lof = LOF({"k": self.values["k"]}, window)

    def fit(self, window: Window) -> Model:
        return np.concatenate([self._lof.fit(view) for _, view in self._views(window)])

    def score(self, window: Window, model: Model, points: Floats) -> Floats:
        members = self._members(window, model)
        return _mean([self._lof.score(view, part, points.take(subset, axis=1)) for subset, view, part in members])

    def score_members(self, window: Window, model: Model) -> Floats:
        scores = np.empty(len(window.points))
        members = self._members(window, model)
        by_row = [self._lof.score_members(view, part)[view.point_of_row] for _, view, part in members]
        scores[window.point_of_row] = _mean(by_row)
        return scores

    def _views(self, window: Window) -> Iterator[tuple[Integers, Window]]:
        for subset in subsets(window.points.shape[1], self.values["members"], self.values["seed"]):
            yield subset, window.view(subset)

    def _members(self, window: Window, model: Model) -> Iterator[tuple[Integers, Window, Model]]:
        start = 0
        for subset, view in self._views(window):
            yield subset, view, model[start : start + len(view.points)]
            start += len(view.points)

    def chart_cost(self, size: int, width: int) -> tuple[float, float]:
        fitting, scoring = self._lof.chart_cost(size, width)
        return self.values["members"] * fitting, self.values["members"] * scoring


def _mean(scores: list[Floats]) -> Floats:
    return sum(scores[1:], scores[0]) / len(scores)  # in a fixed order, whatever the number of points


@lru_cache(maxsize=64)
def subsets(width: int, members: int, seed: int) -> list[Integers]:
    random = np.random.default_rng(seed)
    sizes = random.integers(max(1, width // 2), max(2, width), members)
    return [np.sort(random.choice(width, size, replace=False)) for size in sizes]
