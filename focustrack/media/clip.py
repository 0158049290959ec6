"""What is known of a source, or of the part of it that is read, and what outputs copy from it."""

from dataclasses import dataclass
from fractions import Fraction

import av

from focustrack.media.location import Location
from focustrack.picture.colour import ColourTags
from focustrack.picture.geometry import Size
from focustrack.picture.timecode import Timecode


@dataclass(frozen=True)
class PictureFormat:
    size: Size
    pixel_aspect: Fraction = Fraction(1)
    tags: ColourTags = ColourTags()  # noqa: RUF009


@dataclass(frozen=True)
class Timing:
    rate: Fraction
    time_base: Fraction
    timecode: Timecode  # of the first frame that is read; counted from zero unless `has_timecode`
    has_timecode: bool = False
    first_time: float = 0.0
    zero: float = 0.0  # the frame time that becomes 0 in video outputs
    seconds: float | None = None  # as the source declares

    def timecode_at(self, time: float) -> Timecode:
        return self.timecode.after(time - self.first_time)


@dataclass(frozen=True)
class Sound:
    streams: tuple[av.AudioStream, ...] = ()
    zero: float = 0.0  # `Timing.zero` on the clock of their packets


@dataclass(frozen=True)
class Clip:
    location: Location
    picture: PictureFormat  # as it is analysed and drawn on, which for HDR is after tone mapping
    timing: Timing
    source_tags: ColourTags = ColourTags()  # noqa: RUF009
    sound: Sound = Sound()

    @classmethod
    def of_arrays(cls, size: Size, rate: Fraction) -> "Clip":
        return cls(Location("frames", "frames", ""), PictureFormat(size), Timing(rate, 1 / rate, Timecode(rate)))
