"""The facts about an open source."""

from dataclasses import dataclass
from fractions import Fraction

import av

from focustrack.media.location import Location
from focustrack.media.reading.video_pixels import ColourTags
from focustrack.picture.pixels import Size
from focustrack.picture.timecode import Timecode


@dataclass(frozen=True)
class Clip:
    """What writers need to know about a source, or about the part of it that is read."""

    location: Location
    size: Size
    rate: Fraction
    time_base: Fraction
    pixel_aspect: Fraction
    tags: ColourTags  # of the pixels as they are analysed and drawn on
    source_tags: ColourTags
    timecode: Timecode  # of the first frame that is read
    has_timecode: bool
    first_time: float
    zero: float  # the frame time that becomes 0 in video outputs
    sound_zero: float  # the same moment on the clock of the sound packets
    sound: tuple[av.AudioStream, ...]
    expected_frames: int | None

    def timecode_at(self, time: float) -> Timecode:
        return self.timecode.after(time - self.first_time)
