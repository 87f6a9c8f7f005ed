"""The `surprise` detector as the service sees it."""

import numpy as np

from glitchwatch_detectors.contract import Detector, Floats, Frame, Judgement, Parameter, State
from glitchwatch_detectors.surprise import engine, layout, pools, wording
from glitchwatch_detectors.surprise.reports import FINDINGS

LENIENCE = {"normal": 0.0, "high": 3.0}


def _pool_size(width: int) -> int:
    return 80 << max((width - 1) // 10, 0).bit_length()


class Surprise(Detector):
    """Learns how a game's variables go together, and flags changes that a fault explains better than play."""

    name = "surprise"
    parameters = (
        Parameter(
            "sensitivity", "normal", "`high` finds more faults and raises more false alarms", choices=(*LENIENCE,)
        ),
    )

    @property
    def memory_slots(self) -> int:
        return layout.TRACE.itemsize // 8

    def cost(self, width: int) -> float:
        return 2.0 + width

    def new_state(self, width: int) -> State:
        return {
            "model": np.zeros(1, layout.MODEL),
            "variables": np.zeros(width, layout.VARIABLE),
            "contexts": np.zeros(_pool_size(width), layout.CONTEXT),
            "patterns": np.zeros(4 * _pool_size(width), layout.PATTERN),
        }

    def widen(self, state: State, width: int) -> State:
        variables = np.zeros(width, layout.VARIABLE)
        variables.view(np.uint8)[: state["variables"].nbytes] = state["variables"].view(np.uint8)
        return state | {
            "variables": variables,
            "contexts": pools.enlarged(state["contexts"], _pool_size(width)),
            "patterns": pools.enlarged(state["patterns"], 4 * _pool_size(width)),
        }

    def observe(self, state: State, frame: Frame, memory: Floats) -> Judgement:
        rows, width = frame.changes.shape
        evidence = np.empty(rows)
        reports = np.empty(rows * FINDINGS, layout.REPORT)
        count = engine.run(
            state["model"],
            state["variables"],
            state["contexts"],
            state["patterns"],
            memory.view(layout.TRACE)[:, :, 0],
            frame.changes,
            frame.levels,
            frame.unknown,
            frame.ticks,
            frame.causes,
            frame.entities,
            LENIENCE[self.values["sensitivity"]],
            evidence,
            reports,
            np.zeros(width, layout.MOVE),
            np.zeros(width, layout.STILL),
            np.zeros(FINDINGS + 1, layout.REPORT),
            np.zeros(1, layout.CONTEXT),
            np.zeros(layout.TERMS, layout.RELATION_TERM),
            np.zeros((layout.TERMS + 3, layout.EXAMPLES)),
        )
        evidence = np.maximum(evidence, -700)
        scores = np.where(evidence < 0, 0.5 * np.exp(np.minimum(evidence, 0) / 2), 1 - 0.5 / (1 + np.abs(evidence) / 2))
        return Judgement(scores, wording.findings(reports[:count], frame))
