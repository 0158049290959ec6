"""A file, sequence, stream or camera as upright frames with usable times."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Self

import av

from focustrack.errors import DamagedInputError, RefusedError
from focustrack.model import Frame
from focustrack.sources import probing
from focustrack.sources.clip import Clip
from focustrack.sources.clock import advancing
from focustrack.sources.decoding import Decoded, Decoder
from focustrack.sources.location import MAX_VIDEO_PIXELS, STREAM_TIMEOUT, Location
from focustrack.sources.yuv import Orientation, VideoPixels
from focustrack.timecode import Timecode, position_in_seconds

SLACK = 1e-4  # seconds, for positions typed with few decimals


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
        self._container = location.open(timeout)
        try:
            self._stream = probing.choose_stream(self._container, location.label)
            self._stream.codec_context.thread_type = "SLICE" if low_delay else "AUTO"
            self._stream.codec_context.thread_count = threads or probing.decode_threads(self._stream)
            self._stream.codec_context.options = {"max_pixels": str(MAX_VIDEO_PIXELS)}
            self.clip = self._begin(start, end, sound)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._container.close()

    def __iter__(self) -> Iterator[Frame]:
        """Raises DamagedInputError after the last frame if the input was damaged or cut short."""
        time = self.clip.first_time
        for index, (time, decoded) in self._timed:
            if time >= self._end - SLACK:
                self._decoder.read_sound_until(time + float(self._origin))
                break
            length = decoded.duration or 1 / self.clip.rate
            if length <= 1 / self.clip.rate + Fraction(1, 1000):  # rounded, or that of a field
                length = 1 / self.clip.rate
            yield Frame(VideoPixels(decoded.frame, self._orientation, self._stored_size), index, time, float(length))
        else:
            if not self._decoder.damage and probing.is_cut_short(
                self._container, self._stream, self._decoder.read_until
            ):
                raise DamagedInputError(f"{self._location.label} is cut short: it ends at {self._where(time)}")
        if damage := self._decoder.damage:
            where = self._where(max(0.0, damage[0] - float(self._origin)))
            if damage[0] - self._origin < self._end:
                raise DamagedInputError(f"{self._location.label} is damaged or cut short at {where}: {damage[1]}")

    @property
    def arrives_in_bursts(self) -> bool:
        """True for streams that come as segments of several seconds."""
        return self._container.format.name in ("hls", "dash")

    def take_sound(self) -> list[av.Packet]:
        """The sound packets that were read since the last call."""
        return [self._decoder.sound.popleft() for _ in range(len(self._decoder.sound))]

    def _where(self, time: float) -> str:
        return f"{time:.2f} s ({self.clip.timecode_at(time)})"

    def _begin(self, start: str | float | None, end: str | float | None, with_sound: bool) -> Clip:
        container, stream, label = self._container, self._stream, self._location.label
        rate, time_base = probing.nominal_rate(stream), Fraction(stream.time_base or Fraction(1, 90000))
        began = (stream.start_time or 0) * time_base
        # A broadcast clock starts anywhere, but a late start in MP4 or MKV is part of the edit.
        arbitrary = av.format.Flags.ts_discont in av.format.Flags(container.format.flags) or began < 0
        arbitrary |= self._location.live and not container.duration
        self._origin = began if arbitrary else Fraction(0)
        tagged = probing.start_timecode(container, stream, rate)
        timecode, opening = tagged or Timecode(rate), float(began - self._origin)
        begin = position_in_seconds(start, timecode, opening) if start is not None else 0.0
        self._end = position_in_seconds(end, timecode, opening) if end is not None else math.inf
        if self._end <= begin:
            raise RefusedError(f"the end ({end}) is not after the start ({start or 0})")

        sound = [s for s in container.streams.audio if with_sound and s.codec_context and s.codec_context.rate]
        self._decoder = Decoder(self._location, container, stream, sound)
        if begin > opening and not self._decoder.stores_no_times:
            self._decoder.skip_towards(begin + float(self._origin))
        frames = self._decoder.frames()
        opening_frames = list(itertools.islice(frames, 1 if self._location.live else 4))
        if not opening_frames:
            raise RefusedError(f"{label}: no frame can be decoded; it is damaged, or over the limit of 8K video")
        first = opening_frames[0].frame
        if probing.shows_every_other(opening_frames, rate) and not tagged:
            rate /= 2
            timecode = Timecode(rate)
        self._orientation, self._stored_size = Orientation.of(first), (first.width, first.height)
        pixels = VideoPixels(first, self._orientation, self._stored_size)
        if (arbitrary or self._decoder.stores_no_times) and not self._decoder.skipped:
            self._origin = opening_frames[0].stamp or Fraction(0)
        timed = enumerate(
            self._times(itertools.chain(iter(opening_frames), frames), rate, time_base), self._decoder.skipped
        )
        wanted = next((item for item in timed if item[1][0] >= begin - SLACK), None)
        if wanted is None or wanted[1][0] >= self._end - SLACK:
            raise RefusedError(f"{label} has no frame from {start or 0} to {end or 'its end'}")
        self._timed = itertools.chain([wanted], timed)
        first_time = wanted[1][0]
        zero = first_time if wanted[0] else 0.0
        aspect = Fraction(stream.sample_aspect_ratio or 1)
        length = stream.duration * time_base if stream.duration else (container.duration or 0) / av.time_base
        remaining = min(opening + float(length), self._end) - first_time
        return Clip(
            self._location,
            pixels.size,
            rate,
            time_base,
            1 / aspect if self._orientation.transpose else aspect,
            pixels.tags,
            pixels.source_tags,
            timecode.after(first_time - opening) if wanted[0] else timecode,
            tagged is not None,
            first_time,
            zero,
            zero + float(self._origin),
            tuple(sound),
            round(remaining * rate) if remaining > 0 else None,
        )

    def _times(self, frames: Iterator[Decoded], rate: Fraction, time_base: Fraction) -> Iterator[tuple[float, Decoded]]:
        # Matroska rounds times to milliseconds; the exact rate is put back.
        rounded = time_base == Fraction(1, 1000)
        grid: Fraction | None = None
        for time, frame in advancing(((frame.stamp, frame) for frame in frames), 1 / rate):
            time = max(Fraction(0), time - self._origin)
            if rounded and rate < 250:
                grid = (self._stream.start_time or 0) * time_base - self._origin if grid is None else grid
                exact = grid + round((time - grid) * rate) / rate
                time = exact if abs(exact - time) <= time_base * Fraction(3, 4) else time
            yield float(time), frame
