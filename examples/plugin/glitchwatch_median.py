"""An example plug-in: `pip install` this folder, and profiles and `glitchwatch bench` can name `median`."""

import numpy as np

from glitchwatch_detectors.contract import Floats, Parameter
from glitchwatch_detectors.windows import Model, Window, WindowDetector


class Median(WindowDetector):
    """The distance from the median of the window."""

    name = "median"
    parameters = (Parameter("norm", 1, "1 is Manhattan distance, 2 Euclidean", 1, 2), *WindowDetector.parameters)

    def fit(self, window: Window) -> Model:
        return np.asarray(np.median(window.rows, axis=0))

    def score(self, window: Window, model: Model, points: Floats) -> Floats:
        return np.asarray(np.linalg.norm(points - model, self.values["norm"], axis=1))
