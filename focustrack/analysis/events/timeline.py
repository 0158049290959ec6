"""A clip's figures frame by frame, and the events that are found in them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

Span = tuple[float, float]  # seconds
Kind = Literal["soft", "buzz", "face", "motion", "rack"]
NAMES = {"soft": "Soft focus", "face": "Soft face", "buzz": "Focus buzz", "motion": "Motion blur", "rack": "Focus pull"}
LONGEST_GAP = 0.13  # seconds; a run is not split by so few other frames


@dataclass(frozen=True)
class Event:
    """docs/outputs.md gives the kinds."""

    kind: Kind
    first_frame: int
    last_frame: int
    start: float  # seconds
    end: float  # when the last frame ends
    blur: float | None = None  # the worst, for `soft` and `buzz`; that of the eyes, for `face`

    @property
    def seconds(self) -> float:
        return round(self.end - self.start, 6)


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
    soft_above: np.ndarray
    smeared: np.ndarray  # 1 or 0
    speed: np.ndarray  # of the sharpest part, in pixels a frame
    eyes: np.ndarray  # the blur of the sharpest face; NaN with none
    eye_speed: np.ndarray
    about_face: np.ndarray  # 1 where what is sharp suggests that the largest face was meant to be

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

    def runs(self, chosen: np.ndarray, longest_gap: float = LONGEST_GAP) -> list[slice]:
        """Of entries within one shot, most of which are chosen."""
        at = np.flatnonzero(chosen)
        gaps = (np.diff(at) > 1) & (self.start[at[1:]] - self.end[at[:-1]] > longest_gap)
        runs = np.split(at, np.flatnonzero(gaps | (np.diff(self.shot[at]) != 0)) + 1)
        return [
            slice(int(run[0]), int(run[-1]) + 1) for run in runs if len(run) and len(run) > 0.6 * (run[-1] - run[0])
        ]

    def during(self, spans: list[Span], margin: float = 0.0) -> np.ndarray:
        """Whether each entry starts within one of them."""
        within = np.zeros(len(self.start), bool)
        for start, end in spans:
            within[slice(*np.searchsorted(self.start, [start - margin - 1e-6, end + margin - 1e-6]))] = True
        return within

    def event(self, kind: Kind, run: slice, blur: np.ndarray | None = None) -> Event:
        measured = [] if blur is None else blur[run][np.isfinite(blur[run])].tolist()
        frames, times = self.frame[run].astype(int)[[0, -1]].tolist(), (self.start[run][0], self.end[run][-1])
        return Event(kind, frames[0], frames[1], float(times[0]), float(times[1]), max(measured, default=None))


def is_mostly_within(start: float, end: float, spans: list[Span]) -> bool:
    return sum(max(0.0, min(end, stop) - max(start, begin)) for begin, stop in spans) > 0.5 * (end - start)


def spans_of(events: list[Event]) -> list[Span]:
    return [(event.start, event.end) for event in events]


def soft_seconds(events: list[Event]) -> float:
    return sum(event.end - event.start for event in events if event.kind == "soft")
