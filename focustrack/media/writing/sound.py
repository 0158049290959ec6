"""A source's sound track in an output: copied where players accept its codec there, else encoded as AAC."""

from collections import deque
from fractions import Fraction

import av
import numpy as np
from av.container import OutputContainer

from focustrack.media.clip import SoundPacket

_PCM = {"pcm_s16le", "pcm_s16be", "pcm_s24le", "pcm_s24be", "pcm_s32le", "pcm_f32le"}
COPIED = {
    "mp4": {"aac", "mp3"},
    "mov": {"aac", "mp3", "alac", "ac3", *_PCM},
    "matroska": {"aac", "mp3", "alac", "ac3", "eac3", "flac", "opus", "vorbis", "dts", *_PCM},
}
# The layouts that every AAC decoder knows. Of the last two, the fourth channel carries only bass.
LAYOUTS = {1: "mono", 2: "stereo", 3: "3.0", 4: "4.0", 5: "5.0", 6: "5.1", 8: "7.1"}
BASS_ONLY_LFE = {"aac", "aac_latm", "ac3", "eac3", "dts", "opus"}  # elsewhere a microphone may be on that channel
UNMIXED = {"aac_ms": "0", "aac_is": "0"}  # these code the two channels of a pair together
PRIMING_SECONDS = 0.05


def track_widths(codec: str, layout: av.AudioLayout) -> list[int]:
    """How many of the channels, in their order, go into each AAC track. Players take the first track."""
    count, names = layout.nb_channels, [channel.name for channel in layout.channels]
    if count <= 5 or (codec in BASS_ONLY_LFE and layout.name in ("5.1", "5.1(side)", "7.1")):
        return [count]
    if names[:3] == ["FL", "FR", "FC"]:  # speech is in the centre, so that stays with left and right
        return [3] + [1] * ((count - 3) % 2) + [2] * ((count - 3) // 2)
    return [2] * (count // 2) + [1] * (count % 2)


class SoundTrack:
    _resampler: av.AudioResampler

    def __init__(self, container: OutputContainer, source: av.AudioStream, zero: float) -> None:
        self._container, self._decoder = container, source.codec_context
        self._unit = Fraction(source.time_base or 1)
        self._shift = -round(zero / self._unit)
        self._waiting: deque[tuple[int, SoundPacket]] = deque()
        self._last: int | None = None
        self._next = 0
        self._copy = self._decoder.codec.canonical_name in COPIED[container.format.name] and self._decoder.rate >= 16000
        self._shape: tuple[str, str, int] | None = None
        # An edit list hides sound before the first frame; Matroska would delay the picture instead.
        self._can_start_early = container.format.name != "matroska"
        if self._copy:
            self._streams = [container.add_stream_from_template(source)]
        else:
            self._layout = av.AudioLayout(self._decoder.layout.name)
            self._rate = self._decoder.rate if self._decoder.rate in (44100, 48000) else 48000
            widths = track_widths(self._decoder.codec.canonical_name, self._layout)
            options = UNMIXED if self._layout.nb_channels > 2 else {}
            self._streams = [
                container.add_stream("aac", self._rate, dict(options), layout=LAYOUTS[width], bit_rate=96_000 * width)
                for width in widths
            ]
        for stream in self._streams if source.language else ():
            stream.metadata["language"] = source.language or ""

    def take(self, sound: SoundPacket) -> None:
        packet = sound.packet
        start = self._next if packet.pts is None else packet.pts + self._shift
        if self._last is not None and (self._last - start) * self._unit > 0.5:  # the clock began again
            self._shift += self._next - start
            start = self._next
        if self._last is not None and start <= self._last:
            return
        self._last, self._next = start, start + (packet.duration or 1)
        if not self._copy:
            sound.frames()  # also of what is left out, as the decoder is shared
        if start >= 0 or (self._can_start_early and self._next * self._unit > -PRIMING_SECONDS):
            self._waiting.append((start, sound))

    def write_until(self, time: float) -> None:
        """Sound waits for its picture, so that an output that ends early has no sound left over."""
        while self._waiting and self._waiting[0][0] * self._unit < time:
            start, sound = self._waiting.popleft()
            if self._copy:
                packet = sound.copy_at(start)
                packet.stream = self._streams[0]
                self._container.mux(packet)
            else:
                self._transcode(sound, start)

    def _transcode(self, sound: SoundPacket, start: int) -> None:
        for frame in sound.frames():
            shape = frame.format.name, frame.layout.name, frame.rate
            if shape != self._shape:  # broadcasts change between stereo and surround
                self._shape = shape
                # Under another layout's name, the same number of channels would be mixed.
                layout = frame.layout if frame.layout.nb_channels == self._layout.nb_channels else self._layout
                self._resampler = av.AudioResampler("flt", layout, self._rate)
            for even in self._resampler.resample(frame):
                # The frame's own time also counts the samples that the decoder left out or held back.
                late = 0 if even.time is None or sound.packet.pts is None else even.time - sound.packet.pts * self._unit
                self._encode(even, round((start * self._unit + late) * self._rate))

    def _encode(self, frame: av.AudioFrame, first_sample: int) -> None:
        channels: np.ndarray = frame.to_ndarray().reshape(frame.samples, -1).T
        for stream in self._streams:
            own, channels = np.split(channels, [stream.layout.nb_channels])
            part = av.AudioFrame.from_ndarray(np.ascontiguousarray(own), "fltp", stream.layout.name)
            part.rate, part.time_base, part.pts = self._rate, Fraction(1, self._rate), first_sample
            self._container.mux(stream.encode(part))

    def finish(self, time: float) -> None:
        self.write_until(time)
        for stream in () if self._copy else self._streams:
            self._container.mux(stream.encode(None))
