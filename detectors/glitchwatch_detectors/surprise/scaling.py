"""Against a baseline: notices that all of a variable's changes are a fixed multiple of the usual ones.

One road that counts thrice is an ordinary long road, so the evidence is summed over changes, for a few factors.
"""

import math

import numpy as np

from glitchwatch_detectors.compiled import step
from glitchwatch_detectors.surprise.layout import NOBODY, SCALINGS, Record, Records

FEWEST_MOVES = 20
RARE = 0.005
"""The share that a change is given if it is not among the usual ones."""
MOST_GAIN = 1.5
"""Honest changes come in runs, so no single one may say more than this."""
OFF_GRAIN = 7.5
"""Taken off for a change that is no multiple of the scaled grain, and so no scaled change at all."""
FADING = 0.98
PROOF = 15.0
"""A factor's evidence fades so much with each change, and is proof from PROOF up."""
COVERAGE = 0.7
"""The usual changes that have turned up scaled must make up this share of the baseline's."""
SAME = 1e-3
EVIDENCE = 12.0
"""Added to that against each change once the factor is proven."""


def note_usual(variables: Records) -> None:
    """Keep each variable's commonest changes where further learning does not reach them."""
    tables, usual = variables["changes"], variables["usual"]
    order = np.argsort(-tables["count"], axis=1, kind="stable")[:, : usual.shape[1]]
    commonest = np.take_along_axis(tables, order, axis=1)
    masses = tables["mass"].sum(axis=1, keepdims=True)
    usual["value"] = commonest["value"]
    usual["share"] = np.where(masses >= FEWEST_MOVES, commonest["count"] / np.maximum(masses, 1), 0)


@step
def _find(usual: Records, change: float) -> tuple[int, float]:
    for i in range(len(usual)):
        if abs(usual[i].value - change) <= SAME * abs(change):
            return i, float(usual[i].share) + RARE
    return NOBODY, RARE


@step
def _propose(variable: Record, factor: float) -> None:
    if not factor > 0 or abs(factor - 1) < 10 * SAME:
        return
    weakest = 0
    for i in range(SCALINGS):
        if abs(variable.scalings[i].factor - factor) <= SAME * factor:
            return
        if variable.scalings[i].evidence < variable.scalings[weakest].evidence:
            weakest = i
    scaling = variable.scalings[weakest]
    if scaling.evidence < 2 * MOST_GAIN:
        scaling.factor, scaling.evidence, scaling.matched, scaling.run = factor, 0.0, 0, 0


@step
def _off_grain(change: float, factor: float, grain: float) -> bool:
    """A game may round the scaled change to its grain, which is allowed for."""
    unit = factor * grain
    return bool(abs(change - unit * np.rint(change / unit)) > 0.5 * grain + SAME * grain)


@step
def proven_factor(variable: Record, change: float, grain: float) -> float:
    """Follow a change. Returns the factor by which it is scaled, once that is beyond doubt, else 0."""
    usual = variable.usual
    if usual[0].share == 0:
        return 0.0
    _propose(variable, change / usual[0].value)
    variable.session_moves += 1
    known, unscaled = _find(usual, change)
    proven, most = 0.0, PROOF
    for i in range(SCALINGS):
        scaling = variable.scalings[i]
        if scaling.factor == 0:
            continue
        index, share = _find(usual, change / scaling.factor)
        gain = min(math.log(share / unscaled), MOST_GAIN)
        if index == NOBODY and _off_grain(change, scaling.factor, grain):
            gain = -OFF_GRAIN
        scaling.evidence = max(FADING * scaling.evidence + gain, 0.0)
        scaling.matched = 0 if scaling.evidence == 0 else scaling.matched | (0 if index == NOBODY else 1 << index)
        scaling.run = 0 if scaling.evidence == 0 else scaling.run + 1
        covered = 0.0
        for j in range(len(usual)):
            covered += usual[j].share if scaling.matched >> j & 1 else 0.0
        # A mode of the game, such as sprinting, is one usual change in place of another, or holds only for a while.
        lasting = 2 * scaling.run >= variable.session_moves
        varied = (known == NOBODY and index != NOBODY) or scaling.matched & (scaling.matched - 1) != 0
        if scaling.evidence > most and covered >= COVERAGE and varied and lasting:
            proven, most = scaling.factor, scaling.evidence
    return proven
