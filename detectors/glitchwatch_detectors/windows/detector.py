"""The base of every window algorithm: write `fit` and `score`, and get the online detector and the batch form."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from glitchwatch_detectors.contract import LARGEST, Detector, Floats, Frame, Judgement, Parameter, State, Value
from glitchwatch_detectors.windows import online
from glitchwatch_detectors.windows.charts import NO_MODEL, Model, hop, moments, one_each
from glitchwatch_detectors.windows.window import Window

__all__ = ["Model", "WindowDetector", "online_parameters"]

_ONLINE_PARAMETERS = (
    Parameter("charts", "pairs", "A chart for each pair of variables, or one for all", choices=("pairs", "vector")),
    Parameter("scale", "raw", "robust divides each variable by its median change", choices=("raw", "robust")),
    Parameter("refit", 0.25, "Refit once this share of the window is new; 0 is after every event", 0, 1),
    Parameter("warm_up", 20, "Points that a chart needs before it judges", 2, 10_000),
    Parameter("slope", 15.0, "Steepness of the sigmoid", 0.1, 1000),
    Parameter("midpoint", 0.75, "Where the sigmoid gives one half; 1 is three standard deviations", 0, 1000),
    Parameter("period", 15.0, "In the scope sum, the ticks over which changes are added up", 1e-6, 1e18),
)

_OVERHEAD = 0.5  # microseconds for each point of a chart, spent outside the algorithm


def online_parameters(**defaults: Value) -> tuple[Parameter, ...]:
    """The parameters that all window detectors have, with some defaults changed. Tables ignore them."""
    return tuple(replace(each, default=defaults.get(each.name, each.default)) for each in _ONLINE_PARAMETERS)


class WindowDetector(Detector):
    """An algorithm that says how far a point lies outside a set of points, on any scale where higher is worse.

    Online, the set is a chart's latest changes and the model is refitted by event count. On a table, the set is
    the table itself. Both `fit` and `score` must give the same result for the same arguments: seed any chance.
    """

    parameters = online_parameters()
    scopes = ("population", "entity", "sum")
    most_rows_fitted: ClassVar[int | None] = None
    """A longer table is scored against a seeded sample of this many rows."""

    def fit(self, window: Window) -> Model:
        """What `score` needs beyond the window: one array, whose length alone may vary between windows of a width."""
        return NO_MODEL

    @abstractmethod
    def score(self, window: Window, model: Model, points: Floats) -> Floats:
        """A score for each new point."""

    def score_members(self, window: Window, model: Model) -> Floats:
        """A score for each of `window.points`. Override it where a point must not count as its own neighbour."""
        return self.score(window, model, window.points)

    def calibrate(self, window: Window, model: Model) -> tuple[float, float]:
        """The scores that the sigmoid reads as 0, and the step from there to 1 (Beuneker, equations 9 and 10)."""
        mean, deviation = moments(one_each(self.score_members(window, model), window.points), window.weights)
        return mean, 3 * deviation

    def chart_cost(self, size: int, width: int) -> tuple[float, float]:
        """Microseconds to fit and calibrate on `size` distinct points, and to score one point."""
        return 50 + 0.1 * size * width, 0.1 * width

    def score_table(self, table: ArrayLike) -> Floats:
        """A score for each row of a table, judged against the other rows."""
        return self._score_rows(table_window(table))

    @classmethod
    def score_grid(cls, table: ArrayLike, settings: Sequence[Mapping[str, object]]) -> Iterator[Floats]:
        """`score_table` under each of several settings, which share the work that they have in common."""
        detectors, window = [cls(values) for values in settings], table_window(table)
        cls._prepare_grid(window, detectors)
        return (detector._score_rows(window) for detector in detectors)

    @classmethod
    def _prepare_grid(cls, window: Window, detectors: Sequence[Self]) -> None:
        """Do beforehand what serves all the settings."""

    def _score_rows(self, table: Window) -> Floats:
        if self.most_rows_fitted is None or table.size <= self.most_rows_fitted:
            return self.score_members(table, self.fit(table))[table.point_of_row]
        chosen = np.random.default_rng(0).choice(table.point_of_row, self.most_rows_fitted, replace=False)
        sample = Window(table.points[chosen])
        model = self.fit(sample)
        scores = self.score(sample, model, table.points)
        scores[chosen] = self.score_members(sample, model)[sample.point_of_row]
        return scores[table.point_of_row]

    def cost(self, width: int) -> float:
        paired = self.values["charts"] == "pairs" and width > 2
        charts, axes = (width * (width - 1) // 2, 2) if paired else (1, width)
        fitting, scoring = self.chart_cost(self.window, axes)
        return charts * (fitting / hop(self.window, self.values["refit"]) + scoring + _OVERHEAD * axes)

    def new_state(self, width: int) -> State:
        return online.new_state(self)

    def widen(self, state: State, width: int) -> State:
        return state  # a variable joins the charts when it first changes

    def observe(self, state: State, frame: Frame, memory: Floats) -> Judgement:
        return online.observe(self, state, frame)

    def freeze(self, state: State) -> State:
        return state | online.no_running_sum()


def table_window(table: ArrayLike) -> Window:
    rows = np.require(table, np.float64, ["C", "W"])
    if rows.ndim != 2 or len(rows) < 2 or not rows.shape[1]:
        raise ValueError(f"a table needs at least two rows and one column, and this one has the shape {rows.shape}")
    if not (usable := np.abs(rows) <= LARGEST).all():
        row, column = np.argwhere(~usable)[0]
        raise ValueError(f"row {row + 1}, column {column + 1} holds {rows[row, column]}, not a number within {LARGEST}")
    return Window(rows)
