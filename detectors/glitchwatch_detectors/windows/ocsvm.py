"""The one-class support vector machine: solved by scikit-learn, and kept as a plain array."""

import numpy as np

from glitchwatch_detectors.compiled import kernel
from glitchwatch_detectors.contract import Floats, Parameter
from glitchwatch_detectors.windows.detector import Model, WindowDetector, online_parameters
from glitchwatch_detectors.windows.distances import squared_distances
from glitchwatch_detectors.windows.window import Window

SUPPORT = np.dtype([("point", "i4"), ("coefficient", "f8")])
"""A support vector: its place in the window's points, and its share of the sum."""

_GAMMA = "scale is 1 / (features x variance); auto is 1 / features, as in Pasupathipillai's tables"
_UNDERFLOW = 700.0  # exp(-x) is next to nothing from here on, and slow to compute
_MOST_ITERATIONS = 1000  # for each point; the solver needs about one, but has no bound of its own


class OCSVM(WindowDetector):
    """1 minus the weighted mean of exp(-gamma * squared distance) to the support vectors (Schölkopf et al., 2001)."""

    name = "ocsvm"
    parameters = (
        Parameter("nu", 0.05, "At most this share of the rows lies outside the boundary", 0.001, 0.999),
        Parameter("gamma", "scale", _GAMMA, choices=("scale", "auto")),
        *online_parameters(charts="vector"),
    )
    most_rows_fitted = 10_000

    def fit(self, window: Window) -> Model:
        from sklearn.svm import OneClassSVM

        machine = OneClassSVM(nu=self.values["nu"], gamma=1.0, max_iter=_MOST_ITERATIONS * (100 + len(window.points)))
        machine.fit(self._placed(window, window.points), sample_weight=window.weights)
        model = np.empty(len(machine.support_), SUPPORT)
        model["point"], model["coefficient"] = machine.support_, machine.dual_coef_[0] / machine.dual_coef_.sum()
        return model

    def score(self, window: Window, model: Model, points: Floats) -> Floats:
        vectors = np.ascontiguousarray(self._placed(window, window.points[model["point"]]).T)
        return 1 - _similarities(vectors, model["coefficient"].copy(), self._placed(window, points))

    def _placed(self, window: Window, points: Floats) -> Floats:
        """The points, stretched so that gamma is 1."""
        variance = (window.rows.var() or 1.0) if self.values["gamma"] == "scale" else 1.0
        placed: Floats = points / np.sqrt(points.shape[1] * variance)
        return placed

    def chart_cost(self, size: int, width: int) -> tuple[float, float]:
        query = size * (0.006 + 0.0003 * width)
        return 600 + size * (query + size * (0.02 + 0.002 * width)), query


@kernel
def _similarities(vectors: Floats, coefficients: Floats, points: Floats) -> Floats:
    sums, squares = np.zeros(len(points)), np.empty(len(coefficients))
    for point in range(len(points)):
        squared_distances(vectors, points, point, squares)
        for vector in range(len(squares)):
            if squares[vector] < _UNDERFLOW:
                sums[point] += coefficients[vector] * np.exp(-squares[vector])
    return sums
