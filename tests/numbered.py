"""Small clips whose frames show their own numbers, and what a source makes of them."""

from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import av
import numpy as np
from media import beep

from focustrack import DamagedInputError
from focustrack.media.location import locate
from focustrack.media.reading.source import VideoSource

COUNT = 60
_H264 = "libx264", {"x264-params": "keyint=12:bframes=2:b-adapt=0:scenecut=0", "preset": "veryfast"}
_GROUPS = {"g": "12", "qmax": "4", "sc_threshold": "1000000000"}
_MPEG2 = "mpeg2video", {**_GROUPS, "bf": "2"}
_INDEX_FIRST = {"movflags": "faststart"}
# The picture's codec and options, the sound's codec, and the container's options.
KINDS = {
    "h264.mp4": (*_H264, "aac", _INDEX_FIRST),
    "hevc.mp4": ("libx265", {"x265-params": "keyint=12:log-level=none", "preset": "ultrafast"}, "aac", _INDEX_FIRST),
    "fragments.mp4": (*_H264, "aac", {"movflags": "frag_keyframe+empty_moov"}),
    "prores.mov": ("prores_aw", {}, "pcm_s16le", _INDEX_FIRST),
    "h264.mkv": (*_H264, "aac", {}),
    "vp9.webm": ("libvpx-vp9", {"g": "12", "deadline": "realtime", "cpu-used": "8"}, "libopus", {}),
    "mjpeg.avi": ("mjpeg", {}, None, {}),
    "h264.avi": (*_H264, "mp2", {}),
    "mpeg2.mxf": (*_MPEG2, "pcm_s16le", {}),
    "h264.mxf": (*_H264, "pcm_s16le", {}),
    "dnxhr.mxf": ("dnxhd", {"profile": "dnxhr_lb"}, "pcm_s16le", {}),
    "h264.ts": (*_H264, "aac", {}),
    "h264.m2ts": (*_H264, "ac3", {}),
    "mpeg2.mpg": (*_MPEG2, "mp2", {}),
    "wmv2.wmv": ("wmv2", _GROUPS, "wmav2", {}),
    "h264.flv": (*_H264, "aac", {}),
    "vp8.ogv": ("libvpx", {"g": "12"}, "libopus", {}),
    "vp8.ivf": ("libvpx", {"g": "12"}, None, {}),
    "raw.y4m": ("rawvideo", {}, None, {}),
}
_PIXEL_FORMATS = {"prores_aw": "yuv422p10le", "mjpeg": "yuvj420p", "dnxhd": "yuv422p"}


def picture(number, size=(128, 64)):
    rgb = np.full((size[1], size[0], 3), 100, np.uint8)
    rgb[16:48, :128] = np.random.default_rng(number).integers(60, 190, (16, 64, 1)).repeat(2, 0).repeat(2, 1)
    rgb[:16, :128] = np.repeat([number >> bit & 1 for bit in range(8)], 16)[:, None] * 255
    return rgb


def number_in(rgb):
    return sum(int(rgb[8, 8 + 16 * bit, 1] > 127) << bit for bit in range(8))


def write_kind(name, ticks=range(COUNT), sound_seconds=COUNT / 25, rate=25, timecode=None):
    codec, options, sound_codec, container_options = KINDS[name]
    size = (256, 128) if codec == "dnxhd" else (128, 64)
    with av.open(name, "w", container_options=container_options) as container:
        stream = container.add_stream(codec, rate, dict(options))
        stream.width, stream.height, stream.pix_fmt = *size, _PIXEL_FORMATS.get(codec, "yuv420p")
        stream.codec_context.thread_count = 1
        if timecode:
            stream.metadata["timecode"] = timecode
        audio = container.add_stream(sound_codec, 48000, layout="mono") if sound_codec and sound_seconds else None
        if audio:
            audio.bit_rate = 32000
        for number, tick in enumerate(ticks):
            frame = av.VideoFrame.from_ndarray(picture(number, size), "rgb24")
            frame.pts, frame.time_base = tick, 1 / Fraction(rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
        if audio:
            samples = beep(sound_seconds, 0)[None].astype(np.float32)
            for start in range(0, samples.size, 1920):
                part = av.AudioFrame.from_ndarray(samples[:, start : start + 1920], "fltp", "mono")
                part.rate, part.time_base, part.pts = 48000, Fraction(1, 48000), start
                container.mux(audio.encode(part))
            container.mux(audio.encode(None))
    return Path(name)


def read(path, **options):
    """Each frame's index and time, the number that it shows, and the message of any damage."""
    seen = SimpleNamespace(places=[], numbers=[], damage=None)
    with VideoSource(locate(path), **options) as source:
        try:
            for frame in source:
                seen.places.append((frame.index, round(frame.time, 3)))
                seen.numbers.append(number_in(frame.rgb))
        except DamagedInputError as error:
            seen.damage = str(error)
    return seen
