"""From a container's packets to deinterlaced frames, noting damage and reading on past it."""

import bisect
import errno
import itertools
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from focustrack.errors import reason
from focustrack.sources.location import Location

INCOMPLETE = "a packet is incomplete"
MOST_SOUND_PACKETS = 20_000  # several minutes, held while a picture is awaited


class Decoded(NamedTuple):
    frame: av.VideoFrame
    stamp: Fraction | None  # seconds on the container's clock
    duration: Fraction


class Decoder:
    def __init__(
        self, location: Location, container: InputContainer, stream: VideoStream, sound: list[av.AudioStream]
    ) -> None:
        self._container, self._stream, self._sound_streams = container, stream, sound
        self.sound: deque[av.Packet] = deque(maxlen=MOST_SOUND_PACKETS)
        self.damage: tuple[float, str] | None = None  # the first: stream time and cause
        self.skipped = 0  # frames that were passed over without being decoded
        self.read_until = 0.0
        self._time = 0.0
        self._suspect: tuple[float, int] | None = None
        self.stores_no_times = container.format.name == "avi"  # only the order of its frames
        self._packets = location.packets(container, [stream, *sound])

    def frames(self) -> Iterator[Decoded]:
        timings: deque[tuple[Fraction | None, Fraction]] = deque()

        def timed() -> Iterator[av.VideoFrame]:  # the deinterlacer changes the time base
            unit = Fraction(self._stream.time_base or 0)
            for frame in self._decoded():
                stamp = frame.dts if self.stores_no_times else frame.best_effort_timestamp
                timings.append((None if stamp is None else stamp * unit, frame.duration * unit))
                if frame.is_corrupt:
                    self._note(frame.time, "a frame could not be decoded whole")
                yield frame

        for frame in self._deinterlaced(timed()):
            yield Decoded(frame, *timings.popleft())

    def read_sound_until(self, time: float) -> None:
        """Sound can be stored a few seconds behind its picture."""
        if self._sound_streams:
            for _ in self._video_packets():
                if self._time > time + 3 or (self.sound and (_time_of(self.sound[-1]) or 0) > time):
                    return

    def _deinterlaced(self, frames: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
        graph, shape = None, None
        for frame in frames:
            if graph and shape != (frame.width, frame.height, frame.format.name):
                yield from _filtered(graph, None)
                graph = None
            if frame.interlaced_frame and not graph:
                graph, shape = _deinterlacer(frame, self._stream), (frame.width, frame.height, frame.format.name)
            yield from _filtered(graph, frame) if graph else (frame,)
        if graph:
            yield from _filtered(graph, None)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        for packet in self._video_packets():
            yield from self._decode(packet)
        yield from self._decode(None)

    def _decode(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        try:
            frames = self._stream.decode(packet)
        except av.FFmpegError as error:
            self._note(None, reason(error))
            return []
        for frame in frames:
            frame.time_base = self._stream.time_base
        return frames

    def _video_packets(self) -> Iterator[av.Packet]:
        try:
            while (packet := next(self._packets, None)) is not None:
                if not packet.size:
                    continue
                time = _time_of(packet)
                if time is not None:
                    end = time + float((packet.duration or 0) * packet.time_base)
                    self.read_until = max(self.read_until, end)
                if packet.stream.type == "audio":
                    self.sound.append(packet)
                    continue
                self._time = self._time if time is None else time
                self._check_whole(packet)
                yield packet
        except av.FFmpegError as error:
            # FFmpeg reports the close of an HTTP stream of unknown length as an I/O error.
            if error.errno != errno.EIO or not self._container.name.startswith("http") or self._container.duration:
                self._note(None, "the stream stopped answering" if isinstance(error, av.ExitError) else reason(error))
        if self._suspect:
            self._note(self._suspect[0], INCOMPLETE)

    def _check_whole(self, packet: av.Packet) -> None:
        """Two transport streams joined end to end also break the packet count, just before a keyframe."""
        if self._suspect:
            time, since = self._suspect
            joined = packet.is_keyframe and self._container.format.name == "mpegts"
            self._suspect = None if joined or since else (time, since + 1)
            if since and not joined:
                self._note(time, INCOMPLETE)
        elif packet.is_corrupt:
            self._suspect = self._time, 0

    def _note(self, time: float | None, cause: str) -> None:
        self.damage = self.damage or (self._time if time is None else time, cause)

    def skip_towards(self, time: float) -> None:
        """Pass over packets up to the last keyframe before `time`, counting the frames that they hold."""
        self._seek_by_index(time)
        self._packets = self._from_last_keyframe(self._packets, time)

    def _seek_by_index(self, time: float) -> None:
        """Only MP4 and MOV list every frame. Elsewhere a seek would lose the count, or miss."""
        entries = self._stream.index_entries
        if "mov" not in self._container.format.name.split(",") or len(entries) != self._stream.frames:
            return
        early = int((time - 2) / self._stream.time_base)  # type: ignore[operator]
        key = entries.search_timestamp(early)
        if key <= 0:
            return
        self._container.seek(early, stream=self._stream)
        self._packets = self._container.demux(self._stream, *self._sound_streams)
        landed = next(p for p in self._packets if p.stream.type == "video")
        position = bisect.bisect_left(range(len(entries)), landed.dts or 0, key=lambda i: entries[i].timestamp)
        self.skipped = sum(not entries[i].is_discard for i in range(position))
        self._packets = itertools.chain([landed], self._packets)

    def _from_last_keyframe(self, packets: Iterator[av.Packet], time: float) -> Iterator[av.Packet]:
        held: list[av.Packet] = []
        key_time, leading = None, False
        for packet in packets:
            if packet.stream.type == "audio":
                if (_time_of(packet) or 0) > time - 1:
                    yield packet
                continue
            at = _time_of(packet)
            if at is None or (packet.is_keyframe and key_time is not None and at <= key_time):
                held.append(packet)  # times that cannot be trusted: decode from here on
                break
            if leading and key_time is not None and at < key_time:
                self.skipped += 1  # shown before its keyframe, and built on frames that were skipped
                continue
            if packet.is_keyframe and at <= time:
                self.skipped += sum(not earlier.is_discard for earlier in held)
                leading, held, key_time = self.skipped > 0, [], at
            held.append(packet)
            if at > time + 1:
                break
        yield from held
        yield from packets


def _time_of(packet: av.Packet) -> float | None:
    return None if packet.pts is None else float(packet.pts * packet.time_base)


def _deinterlacer(frame: av.VideoFrame, stream: VideoStream) -> av.filter.Graph:
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=stream.time_base or Fraction(1, 25)
    )
    bwdif = graph.add("bwdif", "mode=send_frame:deint=interlaced")
    graph.link_nodes(source, bwdif, graph.add("buffersink")).configure()
    return graph


def _filtered(graph: av.filter.Graph, frame: av.VideoFrame | None) -> Iterator[av.VideoFrame]:
    graph.vpush(frame)
    try:
        while True:
            yield graph.vpull()
    except (av.BlockingIOError, av.EOFError):
        return
