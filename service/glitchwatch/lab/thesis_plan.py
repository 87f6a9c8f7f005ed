"""The experiments of Beuneker's chapter 7, each with the F1 that he reports."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

from msgspec import Struct

from glitchwatch.scoring.profiles import Ensemble

FOUR = ("knn", "lof", "loci", "som")
COMBINATIONS = [names for size in (2, 3, 4) for names in combinations(FOUR, size)]


class Setting(Struct, frozen=True):
    """The games to use and how to score them. The defaults are those of his Table 15."""

    players: int = 10
    added: int = 10
    """What a fault adds to a change. He calls 1, 2 and 10 anomaly sizes of 100%, 200% and 1000%."""
    scope: Literal["population", "sum"] = "population"
    slope: int = 15
    window: int | Literal["all"] = "all"
    k: float = 0.5
    scale: Literal["raw", "robust"] = "raw"
    refit: float = 0.25

    @property
    def pattern(self) -> str:
        return f"p{self.players}-add{self.added}-s*.csv*"


class Experiment(Struct, frozen=True):
    section: str
    case: str
    setting: Setting
    detectors: tuple[str, ...]
    ensemble: Ensemble = "union"
    table: int | None = None
    his_f1: float | None = None


# By table, in the order of FOUR or of COMBINATIONS.
_HIS_F1 = {
    4: (0.011, 0.000, 0.013, 0.049),
    5: (0.021, 0.065, 0.024, 0.085),
    6: (0.249, 0.248, 0.108, 0.181),
    7: (0.042, 0.054, 0.029, 0.041),
    8: (0.046, 0.060, 0.039, 0.075),
    9: (0.146, 0.198, 0.100, 0.089),
    10: (0.050, 0.044, 0.055, 0.046),
    11: (0.053, 0.062, 0.063, 0.082),
    12: (0.181, 0.199, 0.154, 0.094),
    13: (0.047, 0.050, 0.074, 0.056),
    14: (0.049, 0.049, 0.100, 0.069),
    15: (0.200, 0.158, 0.228, 0.106),
    16: (0.192, 0.148, 0.211, 0.108),
    17: (0.200, 0.158, 0.228, 0.106),
    18: (0.199, 0.159, 0.265, 0.119),
    19: (0.099, 0.254, 0.177, 0.109),
    20: (0.094, 0.167, 0.212, 0.112),
    21: (0.200, 0.158, 0.228, 0.106),
    22: (0.201, 0.041),
    23: (0.200, 0.158),
    24: (0.156, 0.171),
    25: (0.222, 0.267, 0.214, 0.260, 0.183, 0.234, 0.271, 0.218, 0.268, 0.257, 0.272),
    26: (0.148, 0.151, 0.085, 0.133, 0.073, 0.095, 0.129, 0.068, 0.078, 0.073, 0.068),
}
_PLAYERS: tuple[tuple[str, int, Literal["population", "sum"]], ...] = (
    ("1 player", 1, "population"),
    ("4 summed", 4, "sum"),
    ("1 against 4", 4, "population"),
    ("1 against 10", 10, "population"),
)
_WINDOWS: tuple[int | Literal["all"], ...] = (20, 75, "all")
_ENSEMBLES: tuple[tuple[Ensemble, int], ...] = (("union", 25), ("intersection", 26))


def _cases() -> Iterator[tuple[str, str, Setting]]:
    """Tables 4 to 24, in order. 16 to 21 are captioned 1v4, but 17 and 21 repeat 15, so they are of ten players."""
    for case, players, scope in _PLAYERS:
        for added in (1, 2, 10):
            yield "Players and anomaly size", f"{case}, +{added}", Setting(players, added, scope)
    for slope in (5, 15, 50):
        yield "Sigmoid slope", str(slope), Setting(slope=slope)
    for window in _WINDOWS:
        yield "Window", str(window), Setting(window=window)
    for k in (0.25, 0.5, 0.75):
        yield "k", f"{k:.0%}", Setting(k=k)


def experiments() -> Sequence[Experiment]:
    plan = [
        Experiment(section, case, setting, (name,), table=table, his_f1=f1)
        for table, (section, case, setting) in enumerate(_cases(), 4)
        for name, f1 in zip(FOUR, _HIS_F1[table], strict=False)
    ]
    plan += [
        Experiment("Combinations", ensemble, Setting(), names, ensemble, table, f1)
        for ensemble, table in _ENSEMBLES
        for names, f1 in zip(COMBINATIONS, _HIS_F1[table], strict=True)
    ]
    beyond = {
        "the thesis profile": Setting(window=256),
        "refitted for every event": Setting(refit=0),
        "robustly scaled": Setting(scale="robust"),
    }
    return plan + [
        Experiment("Beyond the thesis", case, setting, names)
        for case, setting in beyond.items()
        for names in (*combinations(FOUR, 1), FOUR)
    ]
