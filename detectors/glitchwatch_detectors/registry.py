"""Finds detectors by name: those built in, and those that installed packages add."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points

from glitchwatch_detectors.contract import Detector, ParameterError

PLUGIN_GROUP = "glitchwatch.detectors"

# Named and not imported, so that a session pays only for the detectors that it uses.
BUILT_IN: dict[str, str] = {
    "surprise": "surprise:Surprise",
    "knn": "windows.knn:KNN",
    "weighted_knn": "windows.knn:WeightedKNN",
    "lof": "windows.lof:LOF",
    "loci": "windows.loci:LOCI",
    "som": "windows.som:SOM",
    "aloci": "windows.aloci:ALOCI",
    "gravity": "windows.gravity:Gravity",
    "iforest": "windows.iforest:IForest",
    "ocsvm": "windows.ocsvm:OCSVM",
    "feature_bagging": "windows.bagging:FeatureBagging",
    "partknn": "partknn:PartKNN",
    "zscore": "zscore:ZScore",
}


@cache
def _entry_points() -> dict[str, EntryPoint]:
    plugins = {point.name: point for point in entry_points(group=PLUGIN_GROUP)}
    own = {name: EntryPoint(name, f"{__package__}.{path}", PLUGIN_GROUP) for name, path in BUILT_IN.items()}
    return plugins | own


def detector_names() -> list[str]:
    return sorted(_entry_points())


def detector_class(name: str) -> type[Detector]:
    if name not in _entry_points():
        raise ParameterError(f"there is no detector {name!r}; choose from {', '.join(detector_names())}")
    found: type[Detector] = _entry_points()[name].load()
    return found
