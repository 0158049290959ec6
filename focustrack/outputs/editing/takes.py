"""Clips and their events, as an editing program counts them."""

import re
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

from focustrack.analysis.events.timeline import NAMES, Event
from focustrack.media.clip import Clip
from focustrack.picture.timecode import Timecode

COLOURS = {"soft": "Red", "face": "Pink", "buzz": "Yellow", "motion": "Cyan", "rack": "Blue"}
TIMELINE_RATES = {*map(Fraction, (24, 25, 30, 50, 60)), *(Fraction(rate, 1001) for rate in (24000, 30000, 60000))}


@dataclass(frozen=True)
class Mark:
    kind: str
    first_frame: int
    last_frame: int
    at: Timecode
    length: int  # in frames of the nominal rate
    blur: float | None

    @property
    def title(self) -> str:
        return NAMES[self.kind] + (f" ({self.blur:.1f} px)" if self.blur else "")


@dataclass(frozen=True)
class Take:
    name: str
    path: str | None  # where it is one file
    start: Timecode
    length: int
    marks: list[Mark]

    @classmethod
    def of(cls, clip: Clip, events: list[Event], seconds: float) -> "Take":
        timing, location = clip.timing, clip.location
        marks = [
            Mark(
                e.kind,
                e.first_frame,
                e.last_frame,
                timing.timecode_at(e.start),
                max(1, round(e.seconds * timing.rate)),
                e.blur,
            )
            for e in events
        ]
        is_file = len(location.files) == 1 and location.url.startswith("file:")
        path = str(location.files[0].resolve()) if is_file else None
        return cls(location.stem, path, timing.timecode, round(seconds * timing.rate), marks)

    def offset_of(self, mark: Mark) -> int:
        return (mark.at.frame - self.start.frame) % self.start.frames_a_day


def timeline_start(takes: list[Take]) -> Timecode:
    """One hour, at the rate that most of them have. A timeline has only one."""
    rates = Counter(take.start.rate for take in takes if take.start.rate in TIMELINE_RATES)
    rate = max(rates, key=rates.__getitem__, default=Fraction(24))
    drop_frame = rate.denominator > 1 and all(take.start.drop_frame for take in takes if take.start.rate == rate)
    return Timecode.parse("01:00:00:00", rate, drop_frame) or Timecode(rate)


def conformed(timecode: Timecode, timeline: Timecode) -> Timecode:
    """The same hours, minutes and seconds, counted as a timeline counts."""
    counted = Timecode.parse(str(timecode)[:8] + ":00", timeline.rate, timeline.drop_frame) or timeline
    return counted.plus(int(str(timecode)[9:]) * timeline.base // timecode.base)


def one_line(text: str) -> str:
    """Without what would end a field or a line."""
    return re.sub(r"[\x00-\x1f\x7f\x85\u2028\u2029]", "_", text)
