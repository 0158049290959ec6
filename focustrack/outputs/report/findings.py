"""All that a report shows."""

from dataclasses import dataclass

import numpy as np

from focustrack.analysis.events.timeline import Event, Timeline
from focustrack.analysis.events.verdict import Verdict
from focustrack.media.clip import Clip
from focustrack.outputs.report.moments import Moment
from focustrack.outputs.report.stills import Still


@dataclass(frozen=True, eq=False)
class Findings:
    clip: Clip
    timeline: Timeline
    events: list[Event]
    blur: np.ndarray  # of each frame, as the data gives it; NaN for none
    centres: np.ndarray  # of the largest region on each frame, in pixels; NaN unless shallow
    dwell: np.ndarray  # how often each place was in focus, from 0 to 1
    thumbnails: list[Still]
    moments: list[Moment]
    damage: str
    interrupted: bool
    verdict: Verdict
    index_link: str
