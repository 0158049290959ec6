"""Blur over time. Each column shows its worst frame, so that a short miss in a long film has its true height."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from focustrack.analysis.events.timeline import NAMES, Event
from focustrack.measure.edge_blur import LEAST_SIGMA
from focustrack.outputs.report.findings import Findings

MOST_COLUMNS = 400
FLOOR = 0.8 * LEAST_SIGMA


class Column(NamedTuple):
    left: float  # per cent of the width
    width: float
    tip: str
    target: str  # the id of its picture


@dataclass(frozen=True)
class Chart:
    """In per cent of its width and height. Blur is on a scale of ratios."""

    findings: Findings
    ceiling: float

    @classmethod
    def of(cls, findings: Findings) -> "Chart":
        timeline = findings.timeline
        highest = np.nanmax([findings.blur, timeline.eyes, 2 * timeline.soft_above])
        return cls(findings, float(1.25 * highest))

    def x_of(self, time: float) -> float:
        timeline = self.findings.timeline
        return round(float(100 * (time - timeline.start[0]) / timeline.seconds), 3)

    def y_of(self, blur: float) -> float:
        return round(float(100 * np.log(self.ceiling / max(blur, FLOOR)) / np.log(self.ceiling / FLOOR)), 1)

    @property
    def levels(self) -> list[float]:
        powers = [2.0**power for power in range(-1, 12) if 2.0**power < self.ceiling]
        return powers[:: 1 + len(powers) // 8]

    @property
    def _spans(self) -> list[slice]:
        start = self.findings.timeline.start
        column = (start - start[0]) / self.findings.timeline.seconds * MOST_COLUMNS
        return [slice(*ends) for ends in pairwise([*np.unique(column.astype(int), return_index=True)[1], len(start)])]

    def steps(self, blur: np.ndarray) -> str:
        """An SVG path that holds each value for as long as its frames last."""
        timeline, path, last = self.findings.timeline, [], np.nan
        for span in self._spans:
            value = np.fmax.reduce(blur[span])
            if not np.isnan(value):
                start, y = self.x_of(timeline.start[span.start]), self.y_of(value)
                path.append(
                    (f"M{start} {y}" if np.isnan(last) else f"V{y}") + f"H{self.x_of(timeline.end[span.stop - 1])}"
                )
            last = value
        return "".join(path)

    def columns(self) -> list[Column]:
        findings, timeline = self.findings, self.findings.timeline
        event_of = np.full(len(timeline.frame), -1)
        for number, event in enumerate(findings.events):
            event_of[slice(*np.searchsorted(timeline.frame, [event.first_frame, event.last_frame + 1]))] = number
        # A frame of an event speaks for its column, however many others that has.
        weight = np.nan_to_num(findings.blur) + 2 * self.ceiling * (event_of >= 0)
        columns = []
        for span in self._spans:
            at = span.start + int(weight[span].argmax())
            during = findings.events[event_of[at]] if event_of[at] >= 0 else None
            left, right = self.x_of(timeline.start[span.start]), self.x_of(timeline.end[span.stop - 1])
            columns.append(Column(left, round(right - left, 3), self._tip(at, during), self._target(at, during)))
        return columns

    def _tip(self, at: int, event: Event | None) -> str:
        timeline, blur = self.findings.timeline, self.findings.blur[at]
        parts = [self.findings.clip.timing.timecode_at(timeline.start[at]), f"frame {timeline.frame[at]:.0f}"]
        parts.append("no edges" if np.isnan(blur) else f"{blur:.1f} px")
        parts += [] if np.isnan(timeline.eyes[at]) else [f"eyes {timeline.eyes[at]:.1f} px"]
        return " · ".join(map(str, [*parts, *([NAMES[event.kind]] if event else [])]))

    def _target(self, at: int, event: Event | None) -> str:
        findings, timeline = self.findings, self.findings.timeline
        if moment := next((moment for moment in findings.moments if event and moment.event == event), None):
            return f"moment-{moment.whole.frame}"
        time, shot = timeline.start[at], timeline.shot[at]
        return f"still-{min(findings.thumbnails, key=lambda still: (still.shot != shot, abs(still.time - time))).frame}"
