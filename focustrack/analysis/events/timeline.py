"""A clip's figures frame by frame, and the events that are found in them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

Span = tuple[float, float]  # seconds


@dataclass(frozen=True)
class Event:
    """Focus was lost (`soft`), or it moved to another subject (`rack`)."""

    kind: Literal["soft", "rack"]
    first_frame: int
    last_frame: int
    start: float  # seconds
    end: float  # when the last frame ends
    blur: float | None = None  # the worst, for `soft`


@dataclass(frozen=True, eq=False)
class Timeline:
    """One entry a frame. `blur` is NaN for a blank frame, and infinite where no edge is left to measure."""

    frame: np.ndarray
    start: np.ndarray
    end: np.ndarray
    shot: np.ndarray
    soft: np.ndarray  # 1 where that is the state
    blur: np.ndarray
    contrast: np.ndarray

    @property
    def seconds(self) -> float:
        return float(self.end[-1] - self.start[0])

    @property
    def usual_blur(self) -> float | None:
        measured = self.blur[np.isfinite(self.blur)]
        return float(np.median(measured)) if len(measured) else None

    def shots(self) -> list[range]:
        bounds = [0, *(np.flatnonzero(np.diff(self.shot)) + 1).tolist(), len(self.shot)]
        return [range(first, stop) for first, stop in pairwise(bounds)]


def is_mostly_within(start: float, end: float, spans: list[Span]) -> bool:
    return sum(max(0.0, min(end, stop) - max(start, begin)) for begin, stop in spans) > 0.5 * (end - start)


def soft_seconds(events: list[Event]) -> float:
    return sum(event.end - event.start for event in events if event.kind == "soft")
