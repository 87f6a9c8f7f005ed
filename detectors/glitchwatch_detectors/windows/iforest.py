"""The isolation forest: grown by scikit-learn, and kept as a plain array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glitchwatch_detectors.compiled import kernel
from glitchwatch_detectors.contract import Floats, Parameter
from glitchwatch_detectors.windows.detector import Model, WindowDetector, online_parameters
from glitchwatch_detectors.windows.window import Window

SEED = Parameter("seed", 0, "Seed of the random choices", 0, 2**32 - 1)

NODE = np.dtype([("axis", "i2"), ("skip", "u2"), ("value", "f4")])
"""Nodes are in depth-first order. A split sends a point to the next node, or `skip` nodes on if it is above `value`.

A leaf's `value` is its path length as a share of the mean. Each tree starts with a head that skips the tree.
"""

_LEAF, _HEAD = -2, -3  # in place of an axis; the first is scikit-learn's own mark
_LARGEST_SINGLE = 1e30  # scikit-learn grows trees on float32, and adds all values up to check them


class IForest(WindowDetector):
    """2 ^ -(mean number of random splits that isolate a point / that of a random point) (Liu, Ting and Zhou, 2008)."""

    name = "iforest"
    parameters = (
        Parameter("trees", 100, "Trees in the forest", 1, 1000),
        Parameter("samples", 256, "Rows that each tree is grown on", 2, 16_384),
        SEED,
        *online_parameters(charts="vector", refit=1.0),
    )

    def fit(self, window: Window) -> Model:
        from sklearn.ensemble import IsolationForest

        samples = min(self.values["samples"], window.size)
        forest = IsolationForest(
            n_estimators=self.values["trees"], max_samples=samples, random_state=self.values["seed"]
        )
        forest.fit(_singles(window.rows))
        usual = _mean_path(np.array([samples]))[0]
        return np.concatenate([_nodes(each.tree_, usual) for each in forest.estimators_])

    def score(self, window: Window, model: Model, points: Floats) -> Floats:
        scores: Floats = np.exp2(-_path_lengths(model, _singles(points)) / self.values["trees"])
        return scores

    def chart_cost(self, size: int, width: int) -> tuple[float, float]:
        query = 0.03 * self.values["trees"]
        return self.values["trees"] * (900 + 0.2 * size) + size * query, query


def _singles(points: Floats) -> NDArray[np.float32]:
    return points.clip(-_LARGEST_SINGLE, _LARGEST_SINGLE).astype(np.float32)


def _mean_path(rows: NDArray[Any]) -> Floats:
    """How many more splits it would take, on average, to isolate one of so many rows."""
    harmonic = np.log(np.maximum(rows - 1, 1)) + np.euler_gamma
    paths: Floats = np.where(rows > 2, 2 * harmonic - 2 * (rows - 1) / rows, rows - 1.0)
    return paths


def _nodes(tree: Any, usual_path: float) -> Model:
    leaves = tree.feature == _LEAF
    paths = (tree.compute_node_depths() - 1 + _mean_path(tree.n_node_samples)) / usual_path
    # Rounded down, a threshold splits float32 values exactly as it did.
    thresholds = tree.threshold.astype(np.float32)
    thresholds = np.where(thresholds > tree.threshold, np.nextafter(thresholds, -np.inf), thresholds)
    nodes = np.zeros(1 + tree.node_count, NODE)
    nodes[0] = _HEAD, len(nodes), 0
    nodes["axis"][1:] = tree.feature
    nodes["skip"][1:] = np.where(leaves, 0, tree.children_right - np.arange(tree.node_count))
    nodes["value"][1:] = np.where(leaves, paths, thresholds)
    return nodes


@kernel
def _path_lengths(nodes: Model, points: NDArray[np.float32]) -> Floats:
    totals, head = np.zeros(len(points)), 0
    while head < len(nodes):
        for point in range(len(points)):
            at = head + 1
            while nodes[at]["axis"] != _LEAF:
                at += nodes[at]["skip"] if points[point, nodes[at]["axis"]] > nodes[at]["value"] else 1
            totals[point] += nodes[at]["value"]
        head += nodes[head]["skip"]
    return totals
