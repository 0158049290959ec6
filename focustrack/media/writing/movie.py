"""A video file whose frames have their source frames' times."""

import math
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange

from focustrack.common.errors import RefusedError, reason
from focustrack.media.clip import PictureFormat, Sound, Timing
from focustrack.media.reading.video_pixels import planes_of
from focustrack.media.writing.codecs import Codec
from focustrack.media.writing.flat_prores import FlatProres
from focustrack.media.writing.sound import SoundTrack
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import resize, size_of

CONTAINERS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska"}


def _time_base(timing: Timing) -> Fraction:
    """One in which a frame at the nominal rate is a whole number of ticks."""
    if (1 / timing.rate / timing.time_base).denominator == 1 and 10_000 <= 1 / timing.time_base <= 200_000:
        return timing.time_base
    return Fraction(1, timing.rate.numerator * math.ceil(20_000 / timing.rate.numerator))


class Movie:
    """`picture` need not be that of the source."""

    def __init__(
        self, path: Path, codec: Codec, picture: PictureFormat, timing: Timing, sound: Sound | None = None
    ) -> None:
        self._picture, self._zero, self._tick = picture, timing.zero, _time_base(timing)
        sound = sound or Sound()
        container = CONTAINERS[path.suffix.lower()]
        options = {"movflags": "+faststart"} if container == "mp4" else {"avoid_negative_ts": "disabled"}
        self._container = av.open(f"file:{path}", "w", container, container_options=options)
        self._stream = stream = self._container.add_stream(codec.name, timing.rate, dict(codec.options))
        assert isinstance(stream, av.VideoStream)
        self._encoder = encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = *picture.size, codec.pixel_format
        stream.time_base = encoder.time_base = self._tick
        encoder.sample_aspect_ratio = picture.pixel_aspect
        encoder.thread_type, encoder.thread_count = "AUTO", codec.threads
        encoder.color_range = ColorRange.JPEG if codec.pixel_format == "gray" else ColorRange.MPEG
        encoder.colorspace, encoder.color_primaries, encoder.color_trc = self._tags = picture.tags
        if timing.has_timecode and timing.timecode.base <= 255:  # the most that a timecode track can count
            stream.metadata["timecode"] = str(timing.timecode)
        self._aspect = self._aspect_filter() if codec.name == "ffv1" and picture.pixel_aspect != 1 else None
        self._frame = av.VideoFrame(*picture.size, codec.pixel_format)
        self._codec = codec
        self._flat: FlatProres | None = None
        self._durations: dict[int, int] = {}
        self._last_tick, self._end = -1, 0.0
        try:
            self._sound = {s.index: SoundTrack(self._container, s, sound.zero) for s in sound.streams}
            self._container.start_encoding()
        except (av.FFmpegError, ValueError) as error:
            if isinstance(error, OSError):
                raise
            size = "x".join(map(str, picture.size))
            raise RefusedError(f"{path.name} cannot hold this clip ({size}, {codec.name}): {reason(error)}") from None

    def _aspect_filter(self) -> av.filter.Graph:
        """FFV1 takes the pixel aspect from each frame, where only a filter can set it."""
        graph, aspect = av.filter.Graph(), self._picture.pixel_aspect
        width, height = self._picture.size
        source = graph.add_buffer(width=width, height=height, format=self._encoder.format, time_base=self._tick)
        setsar = graph.add("setsar", f"sar={aspect.numerator}/{aspect.denominator}:max=65535")
        graph.link_nodes(source, setsar, graph.add("buffersink")).configure()
        return graph

    def luma(self) -> np.ndarray:
        """The encoder's own first plane. Drawing into it, and giving it to `write`, spares a copy."""
        self._frame.make_writable()  # copies only if the encoder still holds it
        return planes_of(self._frame)[0]

    def write(self, source: Frame, planes: Sequence[np.ndarray | int]) -> None:
        """Each plane is an array, which is resized if the format needs it, or one value for all of it."""
        frame = self._frame
        frame.make_writable()
        for target, plane in zip(planes_of(frame), planes, strict=True):
            if not isinstance(plane, int):
                target[:] = resize(plane, size_of(target))
            elif self._last_tick < 0:  # the frame is reused, so a constant plane is filled once
                target[:] = plane
        start = source.time - self._zero
        frame.pts = self._last_tick = max(round(start / self._tick), self._last_tick + 1)
        frame.time_base = self._tick
        self._durations[frame.pts] = max(1, round(source.duration / self._tick))
        self._end = start + source.duration
        if self._aspect:
            self._aspect.vpush(frame)
            frame = self._aspect.vpull()
        frame.colorspace, frame.color_primaries, frame.color_trc = self._tags
        frame.color_range = self._encoder.color_range
        self._encode(frame)
        for sound in source.sound if self._sound else ():
            self._sound[sound.packet.stream_index].take(sound)
        for track in self._sound.values():
            track.write_until(self._end)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._packets(frame):
            packet.stream = self._stream
            packet.duration = self._durations.pop(packet.pts or 0)
            self._container.mux(packet)

    def _packets(self, frame: av.VideoFrame | None) -> list[av.Packet]:
        if self._flat and frame:
            packet = av.Packet(self._flat.encode(planes_of(frame)[0]))
            packet.pts = packet.dts = frame.pts
            packet.time_base, packet.is_keyframe = self._tick, True
            return [packet]
        packets = self._encoder.encode(frame)
        if self._codec.flat and packets:
            self._flat = FlatProres(self._codec, self._encoder, bytes(packets[0]))
        return packets

    def close(self) -> None:
        with self._container:
            self._encode(None)
            for track in self._sound.values():
                track.finish(self._end)
