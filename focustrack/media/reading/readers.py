"""What a source's frames are read through, and the reader for everything that FFmpeg opens as one container."""

import itertools
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from fractions import Fraction

import av
from av.container import InputContainer

from focustrack.media.damage.record import Damage
from focustrack.media.location import MAX_VIDEO_PIXELS, Location
from focustrack.media.reading import probing
from focustrack.media.reading.decoding import Decoded, Decoder
from focustrack.media.reading.stand_ins import with_stand_ins
from focustrack.media.reading.start_timecode import start_timecode
from focustrack.picture.timecode import Timecode

SLACK = 1e-4  # seconds, for positions typed with few decimals
NO_FRAME = "no frame can be decoded; it is damaged, or over the limit of 8K video"


class Reader(ABC):
    """What it opens, it leaves for `stack` to close."""

    rate: Fraction
    time_base: Fraction
    length: float  # seconds; 0 if unknown
    timecode: Timecode | None = None
    began = Fraction(0)  # the picture's declared start, on the container's clock
    origin = Fraction(0)  # the moment on that clock that is time 0; settled by `start`
    sound_streams: tuple[av.AudioStream, ...] = ()

    def __init__(self, location: Location, container: InputContainer) -> None:
        self.location, self.container = location, container
        self.stream = probing.choose_stream(container, location.label)
        self.damage = Damage()
        self.sound: deque[av.Packet] = deque()

    @abstractmethod
    def start(self, time: float) -> tuple[int, Iterator[Decoded]]:
        """The frames from `time` or somewhat before it, and the index of the first."""

    def read_sound_until(self, time: float) -> None:  # noqa: B027
        """Add to `sound` what belongs before `time` on the container's clock."""


class ContainerReader(Reader):
    def __init__(
        self, location: Location, stack: ExitStack, sound: bool, threads: int | None, low_delay: bool, timeout: float
    ) -> None:
        super().__init__(location, container := stack.enter_context(location.open(timeout)))
        stream = self.stream
        stream.codec_context.thread_type = "SLICE" if low_delay else "AUTO"
        stream.codec_context.thread_count = threads or probing.decode_threads(stream)
        stream.codec_context.options = {"max_pixels": str(MAX_VIDEO_PIXELS)}
        is_file = location.url.startswith("file:") and location.files[0].is_file()
        file = stack.enter_context(location.files[0].open("rb")) if is_file else None
        self.rate, self.time_base = probing.nominal_rate(stream), Fraction(stream.time_base or Fraction(1, 90000))
        self.length = float(
            stream.duration * self.time_base if stream.duration else (container.duration or 0) / av.time_base
        )
        self.timecode = start_timecode(container, stream, file, self.rate)
        self.began = (stream.start_time or 0) * self.time_base
        self._endless = location.live and not container.duration
        # A broadcast clock starts anywhere, but a late start in MP4 or MKV is part of the edit.
        self._arbitrary = av.format.Flags.ts_discont in av.format.Flags(container.format.flags)
        self._arbitrary |= self.began < 0 or self._endless or container.format.name == "mxf"  # which has no late start
        self.origin = self.began if self._arbitrary else Fraction(0)
        self.sound_streams = tuple(
            s for s in container.streams.audio if sound and s.codec_context and s.codec_context.rate
        )
        self._decoder = Decoder(location, container, stream, list(self.sound_streams), self.rate, file)
        self.damage, self.sound = self._decoder.damage, self._decoder.sound

    def start(self, time: float) -> tuple[int, Iterator[Decoded]]:
        decoder = self._decoder
        if time > self.began - self.origin and not decoder.stores_no_times:
            decoder.skip_towards(time + float(self.origin))
        frames = decoder.frames()
        opening = list(itertools.islice(frames, 1 if self.location.live else 4))
        if not opening:
            return 0, frames
        if probing.shows_every_other(opening, self.rate) and not self.timecode:
            self.rate /= 2
        frames = itertools.chain(iter(opening), frames)
        if not self._endless:  # it has no count of frames to keep
            frames = with_stand_ins(frames, decoder, 1 / self.rate)
        first = next(frames)
        if self._arbitrary or decoder.stores_no_times:
            if not decoder.skipper.count(1 / self.rate):
                self.origin = first.stamp or Fraction(0)
            elif not decoder.skipper.sought_past:
                self.origin = decoder.skipper.first_passed or Fraction(0)
        return decoder.skipper.count(1 / self.rate), itertools.chain([first], frames)

    def read_sound_until(self, time: float) -> None:
        self._decoder.read_sound_until(time)
