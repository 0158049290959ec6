"""Gathers, frame by frame, what reports and markers are made from."""

import math
from array import array
from dataclasses import dataclass

import cv2
import numpy as np

from focustrack.analysis.events.misses import Event, Span, Timeline, is_mostly_within, soft_events
from focustrack.analysis.events.racks import RackFinder
from focustrack.analysis.state import default_soft_above
from focustrack.analysis.transitions.watcher import FocusInTransition
from focustrack.media.clip import Clip
from focustrack.outputs.base import Tracked
from focustrack.outputs.report.stills import MOST_MOMENTS, Still, StillPicker
from focustrack.picture.focus import State
from focustrack.picture.pixels import fit


@dataclass(frozen=True, eq=False)
class Findings:
    clip: Clip
    soft_above: float
    timeline: Timeline
    events: list[Event]
    centres: np.ndarray  # of the largest region on each frame, in pixels; NaN unless shallow
    dwell: np.ndarray  # how often each place was in focus, from 0 to 1
    thumbnails: list[Still]
    moments: list[Still]
    damage: str

    @property
    def seconds(self) -> float:
        return float(self.timeline.end[-1] - self.timeline.start[0])

    @property
    def soft_seconds(self) -> float:
        return sum(event.end - event.start for event in self.events if event.kind == "soft")

    @property
    def usual_blur(self) -> float | None:
        measured = self.timeline.blur[np.isfinite(self.timeline.blur)]
        return float(np.median(measured)) if len(measured) else None


class Reviewer:
    """A writer that keeps eight numbers a frame and, for a report, a bounded set of pictures."""

    def __init__(self, clip: Clip, soft_above: float, with_pictures: bool) -> None:
        self._clip, self._soft_above, self._with_pictures = clip, soft_above, with_pictures
        self._numbers = array("d")
        self._racks, self._stills = RackFinder(), StillPicker()
        self._transitions: list[Span] = []
        self._dwell = np.zeros(fit(clip.size, 160)[::-1], np.float32)

    def write(self, tracked: Tracked) -> None:
        frame, focus = tracked.frame, tracked.focus
        blur = math.nan if focus.state is State.BLANK else focus.blur or math.inf
        if focus.state is State.SOFT and blur < 0.7 * min(self._soft_above, default_soft_above(self._clip.size)):
            blur = math.inf  # the method found nothing in focus, so those edges were artefacts
        contrast = float(cv2.meanStdDev(frame.pixels.working_luma)[1][0, 0])
        shallow = focus.state is State.SHALLOW and focus.regions
        centre = focus.regions[0].centroid if shallow else (math.nan, math.nan)
        self._numbers.extend(
            (frame.index, frame.time, frame.time + frame.duration, focus.shot, blur, contrast, *centre)
        )
        if isinstance(focus, FocusInTransition):
            self._add_transition(frame.time - focus.since, frame.time + frame.duration)
        else:
            self._racks.add(frame, focus)
        if self._with_pictures:
            self._stills.add(frame, focus)
            self._dwell += cv2.resize(
                focus.mask.view(np.uint8), self._dwell.shape[::-1], interpolation=cv2.INTER_NEAREST
            )

    def _add_transition(self, start: float, end: float) -> None:
        while self._transitions and self._transitions[-1][1] >= start - 1e-3:
            start = min(start, self._transitions.pop()[0])
        self._transitions.append((start, end))

    def close(self) -> None:
        self._racks.finish_shot()

    def findings(self, damage: str = "") -> Findings:
        columns = np.array(self._numbers).reshape(-1, 8).T
        timeline = Timeline(*columns[:6])
        racks = [rack for rack in self._racks.racks if not is_mostly_within(rack.start, rack.end, self._transitions)]
        misses = soft_events(timeline, self._soft_above, [(rack.start, rack.end) for rack in racks] + self._transitions)

        def within(still: Still, events: list[Event]) -> bool:
            return any(event.first_frame <= still.frame <= event.last_frame for event in events)

        moments = [
            still
            for still in self._stills.moments()
            if within(still, misses) or ((still.blur or 0) <= self._soft_above and not within(still, racks))
        ]
        return Findings(
            self._clip,
            self._soft_above,
            timeline,
            sorted([*misses, *racks], key=lambda event: event.first_frame),
            columns[6:].T,
            self._dwell / columns.shape[1],
            self._stills.thumbnails,
            moments[:MOST_MOMENTS],
            damage,
        )
