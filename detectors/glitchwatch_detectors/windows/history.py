"""The latest changes of each variable. Every chart's window is merged from them, so that no change is kept twice."""

import numpy as np

from glitchwatch_detectors.compiled import kernel
from glitchwatch_detectors.contract import Floats, Integers, State


class History:
    """A ring for each variable that has changed, in order of first change: its changes and their event numbers."""

    def __init__(self, state: State):
        self._state = state

    @staticmethod
    def new_state(capacity: int) -> State:
        return {
            "columns": np.zeros(0, np.int64),
            "pushed": np.zeros(0, np.int64),
            "changes": np.zeros((0, capacity)),
            "stamps": np.zeros((0, capacity), np.int64),
            "events": np.zeros(1, np.int64),
        }

    @property
    def columns(self) -> Integers:
        """Each ring's column in a frame."""
        return self._state["columns"]

    @property
    def events(self) -> int:
        """How many events with a change there have been."""
        return int(self._state["events"][0])

    def add_variables(self, columns: Integers) -> None:
        state = self._state
        state["columns"] = np.concatenate([state["columns"], columns])
        for name in ("pushed", "changes", "stamps"):
            state[name] = np.insert(state[name], [len(state[name])] * len(columns), 0, axis=0)

    def points(self, rings: Integers, most: int, coming: Floats) -> tuple[Floats, Integers]:
        """The last `most` events that changed any of `rings`, followed by those in `coming`; and the latter's rows."""
        state = self._state
        return _merge(state["changes"], state["stamps"], state["pushed"], rings, most, coming)

    def push(self, changes: Floats) -> None:
        state = self._state
        _push(state["changes"], state["stamps"], state["pushed"], state["events"], changes)


@kernel
def _push(kept: Floats, stamps: Integers, pushed: Integers, events: Integers, changes: Floats) -> None:
    for row in range(len(changes)):
        moved = False
        for ring in range(len(kept)):
            if changes[row, ring] != 0:
                slot = pushed[ring] % kept.shape[1]
                kept[ring, slot], stamps[ring, slot] = changes[row, ring], events[0] + 1
                pushed[ring] += 1
                moved = True
        events[0] += moved


@kernel
def _merge(
    kept: Floats, stamps: Integers, pushed: Integers, rings: Integers, most: int, coming: Floats
) -> tuple[Floats, Integers]:
    width, capacity = len(rings), kept.shape[1]
    points = np.empty((most + len(coming), width))
    slots, heads = np.empty(width, np.int64), np.empty(width, np.int64)
    for axis in range(width):
        slots[axis] = (pushed[rings[axis]] - 1) % capacity
        heads[axis] = stamps[rings[axis], slots[axis]]

    # Backwards in time. A slot never written has the stamp 0, and `most` is too small to go round a ring twice.
    first = most
    while first > 0:
        latest = 0
        for axis in range(width):
            latest = max(latest, heads[axis])
        if latest == 0:
            break
        first -= 1
        for axis in range(width):
            points[first, axis] = 0.0
            if heads[axis] == latest:
                points[first, axis] = kept[rings[axis], slots[axis]]
                slots[axis] = (slots[axis] if slots[axis] else capacity) - 1
                heads[axis] = stamps[rings[axis], slots[axis]]

    rows, found = np.empty(len(coming), np.int64), 0
    for row in range(len(coming)):
        moved = False
        for axis in range(width):
            points[most + found, axis] = coming[row, rings[axis]]
            moved |= coming[row, rings[axis]] != 0
        rows[found] = row
        found += moved
    return points[first : most + found], rows[:found]
