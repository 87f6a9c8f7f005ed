"""The `surprise` detector as the service sees it."""

from bisect import bisect_left

import numpy as np

from glitchwatch_detectors.contract import Detector, Floats, Frame, Judgement, Parameter, State
from glitchwatch_detectors.surprise import desk, engine, layout, pools, scaling, shifts, wording

POOLS = {"contexts": (layout.CONTEXT, 64), "patterns": (layout.PATTERN, 256), "echoes": (layout.ECHO, 384)}
"""Each hash table's record type, and its size for a few variables."""
DOUBLINGS = (10, 32, 80)
"""Past each of these numbers of variables the pools double, so that few new variables cost a rehash."""


def _pool_growth(width: int) -> int:
    return 1 << bisect_left(DOUBLINGS, width)


class Surprise(Detector):
    """Learns how a game's variables go together, and flags changes that a fault explains better than play."""

    name = "surprise"
    version = 6
    parameters = (
        Parameter(
            "sensitivity", "normal", "`high` finds more faults and raises more false alarms", choices=("normal", "high")
        ),
    )

    @property
    def memory_slots(self) -> int:
        return layout.TRACE.itemsize // 8

    def cost(self, width: int) -> float:
        return 2.0 * width

    def new_state(self, width: int) -> State:
        state = {name: np.zeros(size * _pool_growth(width), dtype) for name, (dtype, size) in POOLS.items()}
        return state | {"model": np.zeros(1, layout.MODEL), "variables": np.zeros(width, layout.VARIABLE)}

    def widen(self, state: State, width: int) -> State:
        variables = np.zeros(width, layout.VARIABLE)
        variables.view(np.uint8)[: state["variables"].nbytes] = state["variables"].view(np.uint8)
        larger = {name: pools.enlarged(state[name], size * _pool_growth(width)) for name, (_, size) in POOLS.items()}
        return state | larger | {"variables": variables}

    def observe(self, state: State, frame: Frame, memory: Floats) -> Judgement:
        rows, width = frame.changes.shape
        scores = np.empty(rows)
        reports = np.empty(rows * desk.FINDINGS, desk.REPORT)
        row = count = 0
        while row < rows:
            row, count = engine.run(
                state["model"],
                state["variables"],
                state["contexts"],
                state["patterns"],
                state["echoes"],
                memory.view(layout.TRACE).reshape(memory.shape[:2]),
                frame.changes,
                frame.levels,
                frame.unknown,
                frame.ticks,
                frame.causes,
                frame.entities,
                np.zeros(1, desk.DESK),
                np.zeros(width, desk.MOVE),
                np.zeros(width, desk.CALL),
                self.values["sensitivity"] == "high",
                frame.trusted,
                scores,
                reports,
                row,
                count,
            )
            if row < rows:
                state["contexts"] = pools.enlarged(state["contexts"], 2 * len(state["contexts"]))
                state["model"]["crowding"] = 0
        return Judgement(scores, wording.findings(reports[:count], frame))

    def freeze(self, state: State) -> State:
        frozen = {name: array.copy() for name, array in state.items()}
        frozen["model"]["pinned"] = True
        scaling.note_usual(frozen["variables"])
        for learners in ("variables", "contexts"):
            shifts.note_largest(frozen[learners]["extremes"])
        return frozen
