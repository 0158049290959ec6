"""SMPTE timecode at any frame rate, and positions given as seconds or timecode."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real

from focustrack.common.errors import RefusedError

_TIMECODE = re.compile(r"(\d{1,2})[:;](\d\d)[:;](\d\d)([:;.,])(\d{1,3})")
_SECONDS = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+\.?\d*|\.\d+)")


@dataclass(frozen=True)
class Timecode:
    """Counts `frame` frames from midnight at `rate`."""

    rate: Fraction
    frame: int = 0
    drop_frame: bool = False

    @classmethod
    def parse(cls, text: str, rate: Fraction, drop_frame: bool = False) -> "Timecode | None":
        if not (match := _TIMECODE.fullmatch(text.strip())):
            return None
        hours, minutes, seconds, frames = (int(match[group]) for group in (1, 2, 3, 5))
        zero = cls(rate, 0, (drop_frame or match[4] != ":") and round(rate) % 30 == 0)
        if minutes > 59 or seconds > 59 or frames >= zero.base:
            return None
        minutes += 60 * hours
        return zero.plus((minutes * 60 + seconds) * zero.base + frames - zero.dropped * (minutes - minutes // 10))

    @property
    def base(self) -> int:
        return max(1, round(self.rate))

    @property
    def dropped(self) -> int:
        """Numbers skipped at the start of each minute but every tenth."""
        return self.base // 15 if self.drop_frame else 0

    @property
    def frames_a_day(self) -> int:
        return 144 * (600 * self.base - 9 * self.dropped)

    def plus(self, frames: int) -> "Timecode":
        return Timecode(self.rate, (self.frame + frames) % self.frames_a_day, self.drop_frame)

    def after(self, seconds: float) -> "Timecode":
        return self.plus(round(seconds * self.rate))

    def at_rate(self, rate: Fraction) -> "Timecode":
        """The same moment in a count of another rate: at twice the rate, frame 20 of a second is frame 40."""
        zero = Timecode(rate, 0, self.drop_frame and round(rate) % 30 == 0)
        return zero.plus((self.frame if zero.drop_frame else self._numbered) * zero.base // self.base)

    @property
    def _numbered(self) -> int:
        """The count with the numbers that were dropped."""
        tens, rest = divmod(self.frame, 600 * self.base - 9 * self.dropped)
        short_minutes = 9 * tens + max(0, rest - self.dropped) // (60 * self.base - self.dropped)
        return self.frame + self.dropped * short_minutes

    def __str__(self) -> str:
        seconds, frames = divmod(self._numbered, self.base)
        separator = ";" if self.drop_frame else ":"
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{separator}{frames:02}"


def plain_seconds(text: str) -> float | None:
    """Read `12.5`, `1:02.5` or `1:00:02.5`."""
    match = _SECONDS.fullmatch(text.strip())
    return 3600 * int(match[1] or 0) + 60 * int(match[2] or 0) + float(match[3]) if match else None


def position_in_seconds(position: str | float, first: Timecode, first_time: float) -> float:
    """Read `12.5`, `1:02.5` or a timecode as a time on the source's clock.

    A timecode is the source's own, where `first` is that of its first frame. One that lies before
    the first frame is counted from it instead.
    """
    if not isinstance(position, str):
        if not (isinstance(position, Real) and 0 <= position < math.inf):
            raise RefusedError(f"a position cannot be {position} seconds")
        return float(position)
    if (seconds := plain_seconds(position)) is not None:
        return seconds
    timecode = Timecode.parse(position, first.rate, first.drop_frame)
    if timecode is None:
        raise RefusedError(f"{position!r} is neither seconds nor a timecode at {float(first.rate):g} fps")
    frames = (timecode.frame - first.frame) % first.frames_a_day
    if timecode.frame < first.frame and frames > first.frames_a_day // 4:
        frames = timecode.frame
    return first_time + float(frames / first.rate)


def parse_rate(rate: str | float) -> Fraction:
    """Read `25`, `24000/1001` or `23.976`. The usual roundings of NTSC rates give the exact rate."""
    try:
        value = Fraction(rate)
    except (ValueError, TypeError, ZeroDivisionError, OverflowError):
        value = Fraction(0)
    if not Fraction(1, 1000) <= value <= 1000:
        raise RefusedError(f"{rate!r} is not a frame rate from 0.001 to 1000")
    ntsc = Fraction(1000 * round(value), 1001)
    return ntsc if value.denominator > 1 and abs(value - ntsc) < 0.005 < value - 1 else value.limit_denominator(1001)
