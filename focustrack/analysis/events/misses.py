"""Misses: runs of soft frames that are long enough to matter, and that the lens is to blame for."""

import numpy as np

from focustrack.analysis.events.timeline import Event, Span, Timeline, is_mostly_within

SHORTEST_MISS = 0.2  # seconds; less passes as motion blur
LONGEST_GAP = 0.13  # a miss is not split by so few better frames
FADE_SHARE = 0.35


def soft_events(timeline: Timeline, excused: list[Span]) -> list[Event]:
    """In the `excused` spans, such as pulls and dissolves, nothing need be sharp."""
    events = []
    for shot in timeline.shots():
        for first, last in _soft_runs(timeline, shot):
            start, end = float(timeline.start[first]), float(timeline.end[last])
            brief = end - start < SHORTEST_MISS - 1e-6
            if brief or is_mostly_within(start, end, excused) or _fades(timeline, first, last):
                continue
            measured = timeline.blur[first : last + 1]
            measured = measured[np.isfinite(measured)]
            worst = float(measured.max()) if len(measured) else None
            events.append(Event("soft", int(timeline.frame[first]), int(timeline.frame[last]), start, end, worst))
    return events


def _soft_runs(timeline: Timeline, shot: range) -> list[tuple[int, int]]:
    soft = np.flatnonzero(timeline.soft[shot.start : shot.stop]) + shot.start
    gaps = (np.diff(soft) > 1) & (timeline.start[soft[1:]] - timeline.end[soft[:-1]] > LONGEST_GAP)
    runs = np.split(soft, np.flatnonzero(gaps) + 1)
    return [(int(run[0]), int(run[-1])) for run in runs if len(run) and len(run) > 0.6 * (run[-1] - run[0])]


def _fades(timeline: Timeline, first: int, last: int) -> bool:
    """Near black, sharp edges drown before soft ones do. That is no fault of the lens."""
    low, high = np.searchsorted(timeline.start, [timeline.start[first] - 1.5, timeline.end[last] + 1.5])
    nearby = timeline.contrast[low:high]
    touches_blank = np.isnan(timeline.blur[max(0, first - 3) : last + 4]).any()
    return bool(touches_blank and np.median(timeline.contrast[first : last + 1]) < FADE_SHARE * nearby.max())
