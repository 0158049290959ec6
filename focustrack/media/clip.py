"""What is known of a source, or of the part of it that is read, and what outputs copy from it."""

import threading
from dataclasses import dataclass
from fractions import Fraction

import av

from focustrack.media.location import Location
from focustrack.picture.colour import ColourTags
from focustrack.picture.geometry import Size, true_shape
from focustrack.picture.timecode import Timecode


@dataclass(frozen=True)
class PictureFormat:
    size: Size
    pixel_aspect: Fraction = Fraction(1)
    tags: ColourTags = ColourTags()  # noqa: RUF009

    @property
    def shown_size(self) -> Size:
        return true_shape(self.size, float(self.pixel_aspect))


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


class SoundPacket:
    """Several outputs may take one, so it is never changed, and is decoded only once."""

    _decoding = threading.Lock()

    def __init__(self, packet: av.Packet) -> None:
        self.packet = packet
        self._frames: list[av.AudioFrame] | None = None

    def frames(self) -> list[av.AudioFrame]:
        """Each output must ask for those of every packet, in order."""
        with self._decoding:
            if self._frames is None:
                try:
                    self._frames = self.packet.decode()  # type: ignore[assignment]
                except av.InvalidDataError:
                    self._frames = []  # a damaged packet leaves a gap, and later ones keep their times
            return self._frames or []

    def copy_at(self, pts: int) -> av.Packet:
        copy = av.Packet(bytes(self.packet))
        copy.pts = copy.dts = pts
        copy.duration, copy.time_base, copy.is_keyframe = (
            self.packet.duration,
            self.packet.time_base,
            self.packet.is_keyframe,
        )
        for side_data in self.packet.iter_sidedata():
            copy.set_sidedata(side_data)
        return copy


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
