"""Whether a frame is soft or blank. A state must last before it replaces another."""

import math

from focustrack.picture.focus import State

SETTLE_SECONDS = 0.12


class StateJudge:
    def __init__(self) -> None:
        self._fault: State | None = None
        self.seen: State | None = None  # the fault that the last frame showed, believed or not
        self._contested_for = math.inf

    def fault(self, blur: float | None, soft_above: float, featureless: bool, elapsed: float) -> State | None:
        """`SOFT` or `BLANK`, or None where something is in focus."""
        limit = soft_above * (0.9 if self._fault is State.SOFT else 1)
        if featureless:
            seen: State | None = State.BLANK
        else:
            seen = State.SOFT if blur is None or blur > limit else None
        self.seen = seen
        if State.BLANK in (seen, self._fault):
            beyond_doubt = None in (seen, self._fault)
        else:
            beyond_doubt = blur is not None and not 0.75 * limit < blur < 1.2 * limit
        self._contested_for = self._contested_for + elapsed if seen is not self._fault else 0.0
        if beyond_doubt or self._contested_for >= SETTLE_SECONDS:
            self._fault, self._contested_for = seen, 0.0
        return self._fault
