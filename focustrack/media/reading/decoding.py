"""From a container's packets to deinterlaced frames, noting damage and reading on past it."""

import errno
import itertools
import math
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import BinaryIO, NamedTuple

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from focustrack.common.errors import reason
from focustrack.media.damage.inspection import Inspector, time_of
from focustrack.media.damage.record import Damage
from focustrack.media.location import Location
from focustrack.media.reading.codecs import decoder_for
from focustrack.media.reading.interlace import deinterlaced
from focustrack.media.reading.skipping import Skipper, seek_by_index

MOST_SOUND_PACKETS = 20_000  # several minutes, held while a picture is awaited
MOST_AWAITED = 20_000
MOST_FAILED_READS = 1000  # in a row
MOST_GARBLED = 60  # packets in a row


class Decoded(NamedTuple):
    frame: av.VideoFrame
    stamp: Fraction | None  # seconds on the container's clock
    duration: Fraction
    stand_in: bool = False  # for a frame that damage took


class Decoder:
    def __init__(
        self,
        location: Location,
        container: InputContainer,
        stream: VideoStream,
        sound: list[av.AudioStream],
        rate: Fraction,
        file: BinaryIO | None,
    ) -> None:
        self._location, self._container, self._stream, self._rate = location, container, stream, rate
        self._wanted = {each.index for each in (stream, *sound)}
        self._can_read_on = file is not None
        self.sound: deque[av.Packet] = deque(maxlen=MOST_SOUND_PACKETS)
        self.damage = Damage()
        self._decode_packet = decoder_for(stream)
        self.skipper = Skipper(self.damage)
        self.began_between_keyframes = False  # as a recording of a broadcast does
        self._awaited: deque[Fraction] = deque(maxlen=MOST_AWAITED)
        self._sent = self._received = 0
        self._inspector = Inspector(container, stream, rate, file, self.damage)
        self._packets = self._read(location.packets(container, list(container.streams)))
        self.stores_no_times = container.format.name == "avi" or self._is_mxf_without_times()  # only an order

    def _is_mxf_without_times(self) -> bool:
        """Reordered frames whose index does not say when each is shown."""
        if self._container.format.name != "mxf" or not self._stream.codec_context.has_b_frames:
            return False
        opening = list(itertools.islice(self._video_packets(), 8))
        self._packets = itertools.chain(iter(opening), self._packets)
        return all(packet.pts in (None, packet.dts) for packet in opening)

    @property
    def delay(self) -> Fraction:
        """How far a frame's stamp is behind its packet's."""
        return self._stream.codec_context.reorder_depth / self._rate if self.stores_no_times else Fraction(0)

    @property
    def owes_frames(self) -> bool:
        """Whether packets gave no picture, in a codec that has none that are meant to."""
        codec = self._stream.codec_context.codec
        certain = codec.intra_only or codec.canonical_name in ("h264", "hevc", "vp9", "av1", "ffv1", "mpeg2video")
        return certain and self._sent > self._received

    def take_awaited(self, until: Fraction | None) -> list[Fraction]:
        """The stamps, in order, of the packets that were sent to be decoded for frames up to `until`."""
        delay = self.delay
        limit = math.inf if until is None else until - delay
        taken = sorted(stamp + delay for stamp in self._awaited if stamp <= limit)
        self._awaited = deque((stamp for stamp in self._awaited if stamp > limit), MOST_AWAITED)
        return taken

    def frames(self) -> Iterator[Decoded]:
        timings: deque[tuple[Fraction | None, Fraction]] = deque()

        def timed() -> Iterator[av.VideoFrame]:  # the deinterlacer changes the time base
            unit, trusted = Fraction(self._stream.time_base or 0), True
            for frame in self._decoded():
                stamp = frame.dts if self.stores_no_times else frame.best_effort_timestamp
                if not self.damage:
                    trusted = stamp == frame.pts and not self.stores_no_times
                elif trusted and not self.stores_no_times and frame.pts is not None:
                    stamp = frame.pts  # damage reorders frames, which makes FFmpeg doubt their times
                timings.append((None if stamp is None else stamp * unit, frame.duration * unit))
                if frame.is_corrupt:
                    self._spoilt(frame.time, "a frame could not be decoded whole")
                self._received += 1
                yield frame

        for frame in deinterlaced(timed(), self._stream):
            yield Decoded(frame, *timings.popleft())

    def read_sound_until(self, time: float) -> None:
        """Sound can be stored a few seconds behind its picture."""
        if len(self._wanted) > 1:
            for _ in self._video_packets():
                if self._inspector.time > time + 3 or (self.sound and (time_of(self.sound[-1]) or 0) > time):
                    return

    def skip_towards(self, time: float) -> None:
        """Pass over packets up to the last keyframe before `time`."""
        if sought := seek_by_index(self._container, self._stream, list(self._container.streams), time):
            packets, self.skipper.sought_past = sought
            self._packets = self._read(packets)
        self._packets = self.skipper.from_last_keyframe(self._packets, time)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        in_vain = 0
        for packet in self._video_packets():
            if not self._sent:
                entries = self._stream.index_entries  # a spoilt keyframe loses its flag, but not its entry
                listed = "mov" in self._container.format.name.split(",") and len(entries) and entries[0].is_keyframe
                self.began_between_keyframes = not (packet.is_keyframe or listed)
            stamp = packet.dts if self.stores_no_times else packet.pts
            if not packet.is_discard:
                self._sent += 1
                if stamp is not None:
                    self._awaited.append(stamp * packet.time_base)
            frames = self._decode(packet)
            in_vain = 0 if frames else in_vain + 1
            if in_vain > MOST_GARBLED and self._location.live and self._stream.codec_context.codec.intra_only:
                return  # a camera could go on like this for ever
            yield from frames
        yield from self._decode(None)

    def _decode(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        try:
            frames = self._decode_packet(packet)
        except av.FFmpegError as error:
            self._spoilt(None, reason(error))
            return []
        for frame in frames:
            frame.time_base = self._stream.time_base
        return frames

    def _spoilt(self, time: float | None, cause: str) -> None:
        if self._received or not self.began_between_keyframes:
            self._inspector.spoilt(self._inspector.time if time is None else time, cause)

    def _video_packets(self) -> Iterator[av.Packet]:
        while (packet := next(self._packets, None)) is not None:
            if packet.stream.type == "audio":
                self.sound.append(packet)
            else:
                yield packet

    def _read(self, packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
        """Every stream is inspected, since a declared length is that of the longest."""
        failures = 0
        while failures < MOST_FAILED_READS:
            try:
                for packet in self._inspector.checked(packets):
                    failures = 0
                    if packet.stream_index in self._wanted:
                        yield packet
                break
            except av.FFmpegError as error:
                # FFmpeg reports the close of an HTTP stream of unknown length as an I/O error.
                if (
                    error.errno == errno.EIO
                    and self._container.name.startswith("http")
                    and not self._container.duration
                ):
                    break
                cause = "the stream stopped answering" if isinstance(error, av.ExitError) else reason(error)
                self.damage.note(self._inspector.time, cause)
                if not (self._can_read_on and isinstance(error, av.InvalidDataError)):
                    break
            failures += 1
            packets = self._location.packets(self._container, list(self._container.streams))
        self._inspector.finish()
