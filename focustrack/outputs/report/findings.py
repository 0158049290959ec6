"""All that a report shows."""

from dataclasses import dataclass

import numpy as np

from focustrack.analysis.events.timeline import Event, Timeline, soft_seconds
from focustrack.analysis.events.verdict import Verdict
from focustrack.media.clip import Clip
from focustrack.outputs.report.stills import Still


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
    interrupted: bool
    verdict: Verdict

    @property
    def soft_seconds(self) -> float:
        return soft_seconds(self.events)
