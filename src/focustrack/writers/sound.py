"""One sound track of an output: copied where players accept its codec there, else encoded as AAC."""

from collections import deque
from fractions import Fraction

import av
from av.container import OutputContainer

_PCM = {"pcm_s16le", "pcm_s16be", "pcm_s24le", "pcm_s24be", "pcm_s32le", "pcm_f32le"}
COPIED = {
    "mp4": {"aac", "mp3"},
    "mov": {"aac", "mp3", "alac", "ac3", *_PCM},
    "matroska": {"aac", "mp3", "alac", "ac3", "eac3", "flac", "opus", "vorbis", "dts", *_PCM},
}
LAYOUTS = {1: "mono", 6: "5.1"}
PRIMING_SECONDS = 0.05


class SoundTrack:
    _resampler: av.AudioResampler

    def __init__(self, container: OutputContainer, source: av.AudioStream, zero: float) -> None:
        self._container, self._decoder = container, source.codec_context
        self._unit = Fraction(source.time_base or 1)
        self._shift = -round(zero / self._unit)
        self._waiting: deque[av.Packet] = deque()
        self._last: int | None = None
        self._next = 0
        self._copy = self._decoder.codec.canonical_name in COPIED[container.format.name] and self._decoder.rate >= 16000
        self._shape: tuple[str, str, int] | None = None
        # An edit list hides sound before the first frame; Matroska would delay the picture instead.
        self._can_start_early = container.format.name != "matroska"
        if self._copy:
            self._stream = container.add_stream_from_template(source)
        else:
            rate = self._decoder.rate if self._decoder.rate in (44100, 48000) else 48000
            layout = LAYOUTS.get(self._decoder.layout.nb_channels, "stereo")
            self._stream = container.add_stream("aac", rate, layout=layout)
            self._stream.bit_rate = 96_000 * self._stream.layout.nb_channels
        if source.language:
            self._stream.metadata["language"] = source.language

    def take(self, packet: av.Packet) -> None:
        start = self._next if packet.pts is None else packet.pts + self._shift
        if self._last is not None and (self._last - start) * self._unit > 0.5:  # the clock began again
            self._shift += self._next - start
            start = self._next
        if self._last is not None and start <= self._last:
            return
        self._last, self._next = start, start + (packet.duration or 1)
        if start >= 0 or (self._can_start_early and self._next * self._unit > -PRIMING_SECONDS):
            packet.pts = packet.dts = start
            self._waiting.append(packet)

    def write_until(self, time: float) -> None:
        """Sound waits for its picture, so that an output that ends early has no sound left over."""
        while self._waiting and (self._waiting[0].pts or 0) * self._unit < time:
            packet = self._waiting.popleft()
            if self._copy:
                packet.stream = self._stream
                self._container.mux(packet)
            else:
                self._transcode(packet)

    def _transcode(self, packet: av.Packet) -> None:
        try:
            frames = self._decoder.decode(packet)
        except av.InvalidDataError:
            return  # a damaged packet leaves a gap, and later ones keep their times
        for frame in frames:
            shape = frame.format.name, frame.layout.name, frame.rate
            if shape != self._shape:  # broadcasts change between stereo and surround
                self._shape = shape
                self._resampler = av.AudioResampler("fltp", self._stream.layout, self._stream.rate)
            for even in self._resampler.resample(frame):
                self._container.mux(self._stream.encode(even))

    def finish(self, time: float) -> None:
        self.write_until(time)
        if not self._copy:
            self._container.mux(self._stream.encode(None))
