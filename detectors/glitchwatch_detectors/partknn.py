"""PartKNN (Pasupathipillai, Algorithm 7.1): KNN inside random partitions of a table."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from glitchwatch_detectors.contract import Floats, Parameter
from glitchwatch_detectors.windows.knn import KNN

Mapper = Callable[[Callable[[Floats], Floats], Iterable[Floats]], Iterable[Floats]]
"""Like `map`; it may score the partitions anywhere and at once."""


def _score_partition(rows: Floats, ks: Sequence[float]) -> Floats:
    return np.array(list(KNN.score_grid(rows, [{"k": k} for k in ks])))


class PartKNN(KNN):
    """The distance to the k-th nearest neighbour within a row's own random partition of a table.

    With p partitions that is a p-th of the work, in p independent pieces. Online, the window is the one partition.
    """

    name = "partknn"
    parameters = (
        *KNN.parameters,
        Parameter("partitions", 8, "Random partitions of a table; a sliding window is not divided", 1, 1_000_000),
        Parameter("seed", 0, "Decides which rows share a partition", 0, 2**32 - 1),
    )

    def score_table(self, table: ArrayLike) -> Floats:
        return next(self.score_grid(table, [self.values]))

    @classmethod
    def score_grid(
        cls, table: ArrayLike, settings: Sequence[Mapping[str, object]], mapper: Mapper = map
    ) -> Iterator[Floats]:
        rows = np.asarray(table, np.float64)
        checked = [cls(values).values for values in settings]
        for (count, seed), alike in groupby(checked, lambda values: (values["partitions"], values["seed"])):
            ks = [values["k"] for values in alike]
            # Dealt out like cards and not drawn for each row, so that no row is left without a neighbour.
            order = np.random.default_rng(seed).permutation(len(rows))
            partitions = np.array_split(order, max(1, min(count, len(rows) // 2)))
            scored = mapper(partial(_score_partition, ks=ks), (rows[members] for members in partitions))
            places = np.argsort(order)
            for pieces in zip(*scored, strict=True):
                yield np.concatenate(pieces)[places]
