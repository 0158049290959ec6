"""Masks, cut-outs and overlays, as video files or numbered PNGs."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from focustrack.media.clip import Clip
from focustrack.media.reading.video_pixels import ColourTags, VideoPixels
from focustrack.media.sequences import Sequence
from focustrack.media.writing.movie import Codec, Movie, h264
from focustrack.outputs.base import Tracked
from focustrack.render.matte import Matte
from focustrack.render.pictures import png
from focustrack.render.views import Look, Painter

# A fixed quantiser spares x264 its look-ahead, and a low one keeps black and white clean.
MASK_H264 = {"preset": "ultrafast", "qp": "14", "g": "120"}
OVERLAY_H264 = {"preset": "superfast", "crf": "20", "x264-params": "partitions=none:subme=0:weightp=0"}
LOSSLESS = Codec("ffv1", "gray", {"g": "1", "level": "3"})


def _prores(clip: Clip, pixel_format: str, profile: str) -> Codec:
    """The `aw` encoder is several times faster than `ks`, but takes only even widths."""
    return Codec("prores_ks" if clip.size[0] % 2 else "prores_aw", pixel_format, {"profile": profile, "vendor": "apl0"})


def _ten_bit(alpha: np.ndarray, black: int, white: int) -> np.ndarray:
    return cv2.addWeighted(alpha, (white - black) / 255, alpha, 0, black, dtype=cv2.CV_16U)


class MaskMovie:
    def __init__(self, path: Path, clip: Clip, matte: Matte) -> None:
        self._matte = matte
        codecs = {".mp4": h264(clip, MASK_H264, threads=1), ".mkv": LOSSLESS, ".mov": _prores(clip, "yuv422p10le", "3")}
        self._codec = codecs[path.suffix.lower()]
        self._movie = Movie(path, clip, self._codec, ColourTags())

    def write(self, tracked: Tracked) -> None:
        frame, mask = tracked.frame, tracked.focus.mask
        if self._codec is LOSSLESS:
            self._movie.write(frame, [self._matte.alpha(mask)])
        elif self._codec.name.startswith("prores"):
            self._movie.write(frame, [_ten_bit(self._matte.alpha(mask), 64, 940), 512, 512])
        else:
            self._movie.write(frame, [self._matte.alpha(mask, 16, 235), 128, 128])

    def close(self) -> None:
        self._movie.close()


def _cut_out(tracked: Tracked, matte: Matte) -> tuple[VideoPixels, np.ndarray]:
    """The picture and its straight alpha. What was transparent in the source stays so."""
    pixels, alpha = tracked.frame.pixels, matte.alpha(tracked.focus.mask)
    assert isinstance(pixels, VideoPixels)
    return pixels.straight, alpha if pixels.alpha is None else cv2.multiply(alpha, pixels.alpha, scale=1 / 255)


def cutout_rgba(tracked: Tracked, matte: Matte) -> np.ndarray:
    pixels, alpha = _cut_out(tracked, matte)
    return np.dstack([pixels.rgb, alpha])


class CutoutMovie:
    """Keeps the source's own colours, HDR included, at ten bits."""

    def __init__(self, path: Path, clip: Clip, matte: Matte) -> None:
        self._matte, self._movie = matte, Movie(path, clip, _prores(clip, "yuva444p10le", "4"), clip.source_tags)

    def write(self, tracked: Tracked) -> None:
        pixels, alpha = _cut_out(tracked, self._matte)
        self._movie.write(tracked.frame, [*pixels.in_format("yuv444p10le"), _ten_bit(alpha, 0, 1023)])

    def close(self) -> None:
        self._movie.close()


class OverlayMovie:
    def __init__(self, path: Path, clip: Clip, look: Look, preset: str = OVERLAY_H264["preset"]) -> None:
        self._look, self._painter = look, Painter()
        codec = h264(clip, {**OVERLAY_H264, "preset": preset})
        self._movie = Movie(path, clip, codec, clip.tags, sound=True)

    def write(self, tracked: Tracked) -> None:
        drawn = self._painter.draw(tracked.frame, tracked.focus, self._look)
        self._movie.write(tracked.frame, drawn.planes, tracked.sound)

    def close(self) -> None:
        self._movie.close()


class PngSequence:
    """Numbered by source frame: from 0, or as an input sequence is."""

    def __init__(self, names: Sequence, clip: Clip, picture: Callable[[Tracked], np.ndarray]) -> None:
        self._names, self._first, self._picture = names, clip.location.first_number, picture

    def write(self, tracked: Tracked) -> None:
        self._names.path(self._first + tracked.frame.index).write_bytes(png(self._picture(tracked)))

    def close(self) -> None:
        """Each picture was closed as it was written."""
