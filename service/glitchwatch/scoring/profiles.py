"""A profile says how a session is scored."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from glitchwatch.scoring.events import Name
from glitchwatch_detectors.contract import Scope

Ensemble = Literal["union", "intersection", "vote", "mean"]
Span = Annotated[float, Meta(ge=0)]

MAX_WINDOW = 16_384


class DetectorChoice(Struct, forbid_unknown_fields=True):
    """A detector of /v1/detectors, with the parameters that differ from its defaults."""

    name: str
    parameters: dict[str, bool | int | float | str] = {}


class Rule(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Declared limits of one variable, in entities of one `type` or of all."""

    variable: Name
    type: Name | None = None
    min: float | None = None
    max: float | None = None
    max_step: Span | None = None
    monotonic: Literal["rising", "falling"] | None = None
    at_most: Name | None = None
    max_silence: Span | None = None


class Profile(Struct, forbid_unknown_fields=True):
    """Which detectors score a session, and how their scores are joined. Rules count whatever the ensemble."""

    detectors: Annotated[list[str | DetectorChoice], Meta(max_length=16)] | None = None
    ensemble: Ensemble = "union"
    window: Annotated[int, Meta(ge=8, le=MAX_WINDOW)] = 256
    scope: Scope = "population"
    ignore: Annotated[list[Name], Meta(max_length=256)] = []
    rules: Annotated[list[Rule], Meta(max_length=256)] = []

    def __post_init__(self) -> None:
        self.detectors = list(self.choices)

    @property
    def choices(self) -> list[DetectorChoice]:
        named = ["surprise"] if self.detectors is None else self.detectors
        return [DetectorChoice(choice) if isinstance(choice, str) else choice for choice in named]


BUILT_IN = {
    "default": Profile(),
    "sensitive": Profile([DetectorChoice("surprise", {"sensitivity": "high"})]),
    "thesis": Profile([DetectorChoice("knn", {"k": 0.5}), DetectorChoice("lof", {"k": 0.5}), "loci", "som"]),
}
