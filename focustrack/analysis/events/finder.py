"""Gathers, frame by frame, what events are found from."""

import dataclasses
import math
from array import array

import numpy as np

from focustrack.analysis.events.misses import soft_events
from focustrack.analysis.events.racks import RackFinder
from focustrack.analysis.events.timeline import Event, Span, Timeline, is_mostly_within
from focustrack.analysis.shot import TRULY_BLURRED
from focustrack.analysis.tracker import UNTIMED_STEP
from focustrack.common.errors import RefusedError
from focustrack.measure.sharpness import contrast
from focustrack.picture.focus import Focus, State
from focustrack.picture.frame import Frame, frame_for


class EventFinder:
    """Give it every frame in order, and ask for `events` at any time. It keeps seven numbers a frame."""

    def __init__(self) -> None:
        self._numbers = array("d")
        self._last_time = 0.0
        self._racks = RackFinder()
        self._transitions: list[Span] = []

    def add(self, frame: Frame, focus: Focus) -> None:
        if not isinstance(frame, Frame) or (self._numbers and frame.time <= self._last_time):
            raise RefusedError("events need Frames whose times advance, as in Frame(array, index, time)")
        frame = frame_for(frame, focus)
        if not frame.duration:
            frame = dataclasses.replace(frame, duration=frame.time - self._last_time if self._numbers else UNTIMED_STEP)
        self._last_time = frame.time
        soft = focus.state is State.SOFT
        blur = math.nan if focus.state is State.BLANK else focus.blur or math.inf
        if soft and blur < TRULY_BLURRED * focus.soft_above:
            blur = math.inf
        end, deviation = frame.time + frame.duration, contrast(frame.pixels.crop(focus.picture))[1]
        self._numbers.extend((frame.index, frame.time, end, focus.shot, soft, blur, deviation))
        if focus.in_transition_for is None:
            self._racks.add(frame, focus)
        else:
            self._add_transition(frame.time - focus.in_transition_for, end)

    def _add_transition(self, start: float, end: float) -> None:
        while self._transitions and self._transitions[-1][1] >= start - 1e-3:
            start = min(start, self._transitions.pop()[0])
        self._transitions.append((start, end))

    @property
    def timeline(self) -> Timeline:
        return Timeline(*np.array(self._numbers).reshape(-1, 7).T)

    def events(self) -> list[Event]:
        """In order, as they stand if the clip ends here."""
        racks = [rack for rack in self._racks.racks() if not is_mostly_within(rack.start, rack.end, self._transitions)]
        misses = soft_events(self.timeline, [(rack.start, rack.end) for rack in racks] + self._transitions)
        return sorted([*misses, *racks], key=lambda event: event.first_frame)
