"""A file, sequence, stream or camera as upright frames with usable times."""

import dataclasses
import itertools
import math
from collections.abc import Iterator
from contextlib import ExitStack
from fractions import Fraction
from typing import Self

from focustrack.common.errors import DamagedInputError, RefusedError
from focustrack.media.clip import Clip, PictureFormat, Sound, SoundPacket, Timing
from focustrack.media.location import STREAM_TIMEOUT, Location
from focustrack.media.reading.clock import advancing
from focustrack.media.reading.decoding import Decoded
from focustrack.media.reading.readers import NO_FRAME, SLACK, ContainerReader, Reader
from focustrack.media.reading.sequence_reader import SequenceReader
from focustrack.media.reading.video_pixels import Orientation, VideoPixels
from focustrack.picture.frame import Frame
from focustrack.picture.timecode import Timecode, position_in_seconds


class VideoSource:
    """Opening reads the first frame, so that anything unusable is refused before work starts."""

    def __init__(
        self,
        location: Location,
        start: str | float | None = None,
        end: str | float | None = None,
        *,
        sound: bool = False,
        threads: int | None = None,
        low_delay: bool = False,
        timeout: float = STREAM_TIMEOUT,
    ) -> None:
        self._location = location
        with ExitStack() as stack:
            self._reader: Reader = (
                SequenceReader(location, stack, threads)
                if location.format == "image2"
                else ContainerReader(location, stack, sound, threads, low_delay, timeout)
            )
            self.clip = self._begin(start, end)
            self._opened = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    def __iter__(self) -> Iterator[Frame]:
        """Raises DamagedInputError after the last frame if the input was damaged or cut short."""
        return self._with_sound(self._frames()) if self.clip.sound.streams else self._frames()

    def _with_sound(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        """One frame behind, so that the last frame also brings the sound stored after it."""
        held, packets = next(frames), self._reader.sound

        def sounding(frame: Frame) -> Frame:
            return dataclasses.replace(frame, sound=tuple(SoundPacket(packets.popleft()) for _ in range(len(packets))))

        try:
            for frame in frames:
                yield sounding(held)
                held = frame
        except DamagedInputError:
            yield sounding(held)
            raise
        yield sounding(held)

    def _frames(self) -> Iterator[Frame]:
        time, reached_the_end = self.clip.timing.first_time, False
        stood_in: list[float] = []
        shown, pixels = None, None
        for index, (time, decoded) in self._timed:
            if time >= self._end - SLACK:
                self._reader.read_sound_until(time + float(self._reader.origin))
                break
            length = decoded.duration or 1 / self.clip.timing.rate
            if length <= 1 / self.clip.timing.rate + Fraction(1, 1000):  # rounded, or that of a field
                length = 1 / self.clip.timing.rate
            if decoded.stand_in:
                stood_in.append(time)
            if pixels is None or decoded.frame is not shown:  # a frame may be converted under one lock only
                shown, pixels = decoded.frame, VideoPixels(decoded.frame, self._orientation, self._stored_size)
            yield Frame(pixels, index, time, float(length), pixel_aspect=float(self.clip.picture.pixel_aspect))
        else:
            reached_the_end = True
        if problem := self._problem(time if reached_the_end else None, stood_in):
            count = {0: "", 1: "; 1 frame has a stand-in"}.get(
                len(stood_in), f"; {len(stood_in)} frames have stand-ins"
            )
            raise DamagedInputError(f"{self._location.label} {problem}{count}")

    @property
    def arrives_in_bursts(self) -> bool:
        """True for streams that come as segments of several seconds."""
        return self._reader.container.format.name in ("hls", "dash")

    def _problem(self, last_time: float | None, stood_in: list[float]) -> str | None:
        """What was wrong with the part that was read. `last_time` is given if that part ran to the source's end."""
        damage = self._reader.damage
        if damage.first:
            time = min([max(0.0, damage.first.time - float(self._reader.origin)), *stood_in[:1]])
            if time < self._end - SLACK:
                return f"is damaged or cut short at {self._where(time)}: {damage.first.cause}"
        if damage.cut_short and last_time is not None:
            return f"is cut short: it ends at {self._where(last_time)}"
        return f"is damaged at {self._where(stood_in[0])}" if stood_in else None

    def _where(self, time: float) -> str:
        return f"{time:.2f} s ({self.clip.timing.timecode_at(time)})"

    def _begin(self, start: str | float | None, end: str | float | None) -> Clip:
        reader, label = self._reader, self._location.label
        timecode, opening = reader.timecode or Timecode(reader.rate), float(reader.began - reader.origin)
        begin = position_in_seconds(start, timecode, opening) if start is not None else 0.0
        self._end = position_in_seconds(end, timecode, opening) if end is not None else math.inf
        if self._end <= begin:
            raise RefusedError(f"the end ({end}) is not after the start ({start or 0})")

        first_index, frames = reader.start(begin)
        if (first := next(frames, None)) is None:
            raise RefusedError(f"{label}: {NO_FRAME}")
        timecode = reader.timecode or Timecode(reader.rate)  # the first frames can correct the rate
        self._orientation, self._stored_size = Orientation.of(first.frame), (first.frame.width, first.frame.height)
        pixels = VideoPixels(first.frame, self._orientation, self._stored_size)
        timed = enumerate(self._times(itertools.chain([first], frames)), first_index)
        wanted = next((item for item in timed if item[1][0] >= begin - SLACK), None)
        if wanted is None or wanted[1][0] >= self._end - SLACK:
            raise RefusedError(f"{label} has no frame from {start or 0} to {end or 'its end'}")
        self._timed = itertools.chain([wanted], timed)
        first_time = wanted[1][0]
        zero = first_time if wanted[0] else 0.0
        aspect = Fraction(reader.stream.sample_aspect_ratio or 1)
        remaining = min(opening + reader.length, self._end) - first_time
        timing = Timing(
            rate=reader.rate,
            time_base=reader.time_base,
            timecode=timecode.after(first_time - opening) if wanted[0] else timecode,
            has_timecode=reader.timecode is not None,
            first_time=first_time,
            zero=zero,
            seconds=remaining if 0 < remaining < math.inf else None,
        )
        picture = PictureFormat(pixels.size, 1 / aspect if self._orientation.transpose else aspect, pixels.tags)
        sound = Sound(reader.sound_streams, zero + float(reader.origin))
        return Clip(self._location, picture, timing, pixels.source_tags, sound)

    def _times(self, frames: Iterator[Decoded]) -> Iterator[tuple[float, Decoded]]:
        rate, time_base, origin = self._reader.rate, self._reader.time_base, self._reader.origin
        # Matroska rounds times to milliseconds; the exact rate is put back.
        rounded = time_base == Fraction(1, 1000) and rate < 250
        grid = self._reader.began - origin
        for time, frame in advancing(((frame.stamp, frame) for frame in frames), 1 / rate):
            time = max(Fraction(0), time - origin)
            if rounded:
                exact = grid + round((time - grid) * rate) / rate
                time = exact if abs(exact - time) <= time_base * Fraction(3, 4) else time
            yield float(time), frame
