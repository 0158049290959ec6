"""What happened to the focus: it was lost (`soft`), or it moved to another subject (`rack`)."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

SHORTEST_MISS = 0.2  # seconds; less passes as motion blur
LONGEST_GAP = 0.13  # a miss is not split by so few better frames
FADE_SHARE = 0.35
Span = tuple[float, float]  # seconds


@dataclass(frozen=True)
class Event:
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
    blur: np.ndarray
    contrast: np.ndarray

    def shots(self) -> list[range]:
        bounds = [0, *(np.flatnonzero(np.diff(self.shot)) + 1).tolist(), len(self.shot)]
        return [range(first, stop) for first, stop in pairwise(bounds)]


def is_mostly_within(start: float, end: float, spans: list[Span]) -> bool:
    return sum(max(0.0, min(end, stop) - max(start, begin)) for begin, stop in spans) > 0.5 * (end - start)


def soft_events(timeline: Timeline, soft_above: float, excused: list[Span]) -> list[Event]:
    """In the `excused` spans, such as pulls and dissolves, nothing need be sharp."""
    events = []
    for shot in timeline.shots():
        for first, last in _soft_runs(timeline, shot, soft_above):
            start, end = float(timeline.start[first]), float(timeline.end[last])
            brief = end - start < SHORTEST_MISS - 1e-6
            if brief or is_mostly_within(start, end, excused) or _fades(timeline, first, last):
                continue
            measured = timeline.blur[first : last + 1]
            measured = measured[np.isfinite(measured)]
            worst = float(measured.max()) if len(measured) else None
            events.append(Event("soft", int(timeline.frame[first]), int(timeline.frame[last]), start, end, worst))
    return events


def _soft_runs(timeline: Timeline, shot: range, soft_above: float) -> list[tuple[int, int]]:
    soft = np.flatnonzero(timeline.blur[shot.start : shot.stop] > soft_above) + shot.start
    gaps = (np.diff(soft) > 1) & (timeline.start[soft[1:]] - timeline.end[soft[:-1]] > LONGEST_GAP)
    runs = np.split(soft, np.flatnonzero(gaps) + 1)
    return [(int(run[0]), int(run[-1])) for run in runs if len(run) and len(run) > 0.6 * (run[-1] - run[0])]


def _fades(timeline: Timeline, first: int, last: int) -> bool:
    """Near black, sharp edges drown before soft ones do. That is no fault of the lens."""
    low, high = np.searchsorted(timeline.start, [timeline.start[first] - 1.5, timeline.end[last] + 1.5])
    nearby = timeline.contrast[low:high]
    touches_blank = np.isnan(timeline.blur[max(0, first - 3) : last + 4]).any()
    return bool(touches_blank and np.median(timeline.contrast[first : last + 1]) < FADE_SHARE * nearby.max())
