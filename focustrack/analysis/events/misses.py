"""Misses: runs of soft frames that are long enough to matter, and that the lens is to blame for."""

import numpy as np

from focustrack.analysis.events.timeline import Event, Span, Timeline, is_mostly_within

SHORTEST_MISS, STALLED = 0.2, 1.0  # seconds; a pull that has nothing sharp for longer has stalled
FADE_SHARE = 0.35


def soft_events(timeline: Timeline, transitions: list[Span], pulls: list[Span]) -> list[Event]:
    events = []
    for run in timeline.runs(timeline.soft):
        event = timeline.event("soft", run, timeline.blur)
        excused = transitions + (pulls if event.seconds < STALLED else [])
        if event.seconds >= SHORTEST_MISS and not (
            is_mostly_within(event.start, event.end, excused) or fades(timeline, run)
        ):
            events.append(event)
    return events


def fades(timeline: Timeline, run: slice) -> bool:
    """Near black, sharp edges drown before soft ones do. That is no fault of the lens."""
    low, high = np.searchsorted(timeline.start, [timeline.start[run.start] - 1.5, timeline.end[run.stop - 1] + 1.5])
    touches_blank = np.isnan(timeline.blur[max(0, run.start - 3) : run.stop + 3]).any()
    at_an_end = run.start == 0 or run.stop == len(timeline.start)
    faint = np.median(timeline.contrast[run]) < FADE_SHARE * timeline.contrast[low:high].max()
    return bool(faint and (touches_blank or at_an_end))
