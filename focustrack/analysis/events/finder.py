"""Gathers, frame by frame, what events are found from."""

import dataclasses
import math
from array import array

import numpy as np

from focustrack.analysis.events.dips import buzz_events
from focustrack.analysis.events.misses import soft_events
from focustrack.analysis.events.racks import RackFinder
from focustrack.analysis.events.soft_faces import face_events, face_figures
from focustrack.analysis.events.timeline import Event, Span, Timeline, is_mostly_within, spans_of
from focustrack.analysis.events.verdict import Verdict, verdict_of
from focustrack.analysis.shot import TRULY_BLURRED
from focustrack.analysis.tracker import UNTIMED_STEP
from focustrack.common.errors import RefusedError
from focustrack.measure.sharpness import contrast
from focustrack.picture.focus import Focus, State
from focustrack.picture.frame import Frame, frame_for

SHORTEST_SMEAR = 0.1  # seconds
MARGIN = 0.2  # seconds round a pull, a smear or a transition in which the blur is theirs


class EventFinder:
    """Give it every frame in order, and ask for `events` at any time. It keeps a few numbers a frame."""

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
        self._numbers.extend((focus.soft_above, focus.smeared, focus.speed, *face_figures(focus)))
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
        return Timeline(*np.array(self._numbers).reshape(-1, len(dataclasses.fields(Timeline))).T)

    def events(self) -> list[Event]:
        """In order, as they stand if the clip ends here."""
        timeline, transitions = self.timeline, self._transitions
        if not self._numbers:
            return []
        smears = [timeline.event("motion", run) for run in timeline.runs(timeline.smeared)]
        smears = [smear for smear in smears if smear.seconds >= SHORTEST_SMEAR]
        smears = [smear for smear in smears if not is_mostly_within(smear.start, smear.end, transitions)]
        racks = [r for r in self._racks.racks() if not is_mostly_within(r.start, r.end, transitions + spans_of(smears))]
        events = soft_events(timeline, transitions, spans_of(racks))
        events += _clear_of(events, smears, timeline)
        events += _clear_of(events, racks, timeline)
        excused = timeline.during(transitions + spans_of(smears), MARGIN) | (timeline.smeared > 0)
        pulled = timeline.during(spans_of(racks), MARGIN)
        events += _clear_of(events, face_events(timeline, excused | (timeline.soft > 0), pulled), timeline)
        events += buzz_events(timeline, excused | pulled | timeline.during(spans_of(events)))
        return sorted(events, key=lambda event: event.first_frame)

    def verdict(self, whole: bool = True) -> Verdict:
        """Of the frames so far. Say so if they are not the `whole` take."""
        return verdict_of(self.timeline, self.events(), whole)


def _clear_of(settled: list[Event], others: list[Event], timeline: Timeline) -> list[Event]:
    """Each of the others, cut to its longest part that no settled event has."""
    free, parts = ~timeline.during(spans_of(settled)), []
    for event in others:
        first, stop = np.searchsorted(timeline.frame, [event.first_frame, event.last_frame + 1])
        edges = np.flatnonzero(np.diff(free[first:stop], prepend=False, append=False)).reshape(-1, 2) + first
        if len(edges):
            part = timeline.event(event.kind, slice(*edges[np.diff(edges).argmax()]))
            parts.append(dataclasses.replace(part, blur=event.blur))
    return parts
