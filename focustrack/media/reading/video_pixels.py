"""Decoded video as Pixels. The luma plane is read in place, and RGB is made only on request."""

import threading
from functools import cached_property
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from focustrack.media.reading import samples
from focustrack.picture import hdr, matrices
from focustrack.picture.colour import ColourTags
from focustrack.picture.geometry import Size, resize
from focustrack.picture.levels import Levels
from focustrack.picture.matrices import BT601, BT709, BT2020, UNSPECIFIED
from focustrack.picture.pixels import Pixels, YuvPixels

LINEAR = 8  # the transfer's code point in ITU-T H.273
_SWSCALE_NAMES = {BT709: "itu709", BT601: "itu601", BT2020: "bt2020"}
_USUAL = {BT709: BT709, matrices.BT470: BT601, BT601: BT601, BT2020: BT2020}
_PLAIN = ("yuv420p", "yuv420p10le")
_per_thread = threading.local()


class Orientation(NamedTuple):
    transpose: bool = False
    mirror: bool = False
    upside_down: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Orientation":
        data = frame.side_data.get("DISPLAYMATRIX")
        if data is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(data), np.int32)[:5].tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def upright(self, picture: np.ndarray) -> np.ndarray:
        if self.transpose:
            picture = cv2.transpose(picture)
        if self.mirror or self.upside_down:
            picture = cv2.flip(picture, -1 if self.mirror and self.upside_down else int(self.mirror))
        return picture


def planes_of(frame: av.VideoFrame) -> list[np.ndarray]:
    """Views of the planes of a planar frame."""
    kind = np.uint8 if frame.format.components[0].bits <= 8 else np.uint16
    return [np.frombuffer(plane, kind).reshape(plane.height, -1)[:, : plane.width] for plane in frame.planes]  # type: ignore[call-overload]


def convert(frame: av.VideoFrame, pixel_format: str, size: Size, **colour: object) -> av.VideoFrame:
    """A converter is slow to set up and cannot be shared, so each thread keeps one for each format."""
    converter = vars(_per_thread).setdefault(pixel_format, VideoReformatter())
    if frame.colorspace > UNSPECIFIED and frame.colorspace not in _USUAL:  # FFmpeg will not even resize under some
        colour |= {side: colour.get(side) or "itu709" for side in ("src_colorspace", "dst_colorspace")}
    return converter.reformat(frame, *size, pixel_format, threads=1, **colour)


def _as_bytes(plane: np.ndarray) -> np.ndarray:
    return plane if plane.dtype == np.uint8 else cv2.convertScaleAbs(plane, alpha=1 / 4)


def bgr_of(pixels: YuvPixels, size: Size) -> np.ndarray:
    """For a whole picture, FFmpeg takes a third of the time of `small_rgb`."""
    frame = av.VideoFrame(*pixels.size, "yuv420p" if pixels.chroma_shift else "yuv444p")
    for target, plane in zip(planes_of(frame), pixels.planes, strict=True):
        target[:] = plane
    return convert(frame, "bgr24", size, src_colorspace=_SWSCALE_NAMES[pixels.matrix]).to_ndarray()


def _is_rgb(frame: av.VideoFrame) -> bool:
    return frame.format.is_rgb or frame.format.has_palette


def _from_light(light: np.ndarray) -> av.VideoFrame:
    return samples.frame_of(Levels(1, linear=True).display(light, np.uint16))


def _ordinary(frame: av.VideoFrame) -> tuple[av.VideoFrame, ColourTags]:
    """The picture in a form that FFmpeg converts and every output can describe, with its tags. Alpha may be lost."""
    tags, size = ColourTags(frame.colorspace, frame.color_primaries, frame.color_trc), (frame.width, frame.height)
    if samples.is_float(frame):
        return _from_light(samples.stored(frame).colours), ColourTags()
    wide = tags._replace(matrix=BT2020 if tags.primaries == BT2020 else BT709)
    if _is_rgb(frame):
        tags = wide if tags.transfer in (*hdr.TRANSFERS, LINEAR) else ColourTags()
    elif tags.matrix in matrices.RARE and len(frame.format.components) >= 3:
        bits = max(8, frame.format.components[0].bits)
        planes = planes_of(convert(frame, "yuv444p" if bits == 8 else f"yuv444p{bits}le", size))
        rgb = matrices.to_rgb(planes, bits, frame.color_range == ColorRange.JPEG, *tags)
        frame = samples.frame_of(Levels(1).display(rgb, np.uint16))
        tags = ColourTags(BT2020, BT2020, tags.transfer) if tags.matrix == matrices.YDZDX else wide
    else:
        tags = tags._replace(matrix=_USUAL.get(tags.matrix, UNSPECIFIED))
    if tags.transfer == LINEAR:
        light = convert(frame, "rgb48le", size).to_ndarray() / np.float32(65535)
        return _from_light(light), ColourTags()
    return frame, tags


class VideoPixels(YuvPixels):
    """A decoded frame of any format, brought to `stored_size` and turned upright. HDR becomes SDR."""

    def __init__(self, frame: av.VideoFrame, orientation: Orientation, stored_size: Size) -> None:
        self._decoded, self._orientation, self._stored_size = frame, orientation, stored_size
        frame, tags = _ordinary(frame)
        matrix = tags.matrix
        if matrix == UNSPECIFIED:
            matrix = BT709 if stored_size[0] >= 1280 or stored_size[1] > 576 else BT601  # as players assume
        self._frame, self.source_tags, self._source_matrix = frame, tags, _SWSCALE_NAMES[matrix]
        self._lock = threading.Lock()  # PyAV changes a frame's tags while it converts it
        as_stored = frame.color_range != ColorRange.JPEG and (frame.width, frame.height) == stored_size
        if as_stored and frame.format.name in _PLAIN and frame.planes[0].line_size > 0:
            planes = [orientation.upright(_as_bytes(plane)) for plane in planes_of(frame)]
        else:
            planes = self.in_format("yuv420p")
        if tags.transfer in hdr.TRANSFERS:
            planes, tags = hdr.to_sdr(planes, tags.transfer), ColourTags()
            matrix = BT709
        self.tags = tags
        super().__init__(planes, matrix)

    @classmethod
    def of(cls, pixels: Pixels) -> "VideoPixels":
        if isinstance(pixels, cls):
            return pixels
        return cls(av.VideoFrame.from_ndarray(pixels.rgb, "rgb24"), Orientation(), pixels.size)

    @cached_property
    def nbytes(self) -> int:
        decoded = sum(plane.buffer_size for frame in {self._decoded, self._frame} for plane in frame.planes)
        in_place = self.luma.ctypes.data == self._frame.planes[0].buffer_ptr
        return decoded + (0 if in_place else super().nbytes)

    @property
    def stored_as_yuv(self) -> bool:
        return not _is_rgb(self._decoded) and len(self._decoded.format.components) >= 3

    def in_format(self, pixel_format: str) -> list[np.ndarray]:
        """Upright video-range planes, straight from the decoded frame."""
        with self._lock:
            matrix = self._source_matrix if _is_rgb(self._frame) else None
            frame = convert(
                self._frame, pixel_format, self._stored_size, dst_colorspace=matrix, dst_color_range=ColorRange.MPEG
            )
        return [self._orientation.upright(plane) for plane in planes_of(frame)]

    @cached_property
    def rgb(self) -> np.ndarray:
        if self.source_tags.transfer in hdr.TRANSFERS:
            return self.small_rgb(self.size)
        with self._lock:
            given = None if _is_rgb(self._frame) else self._source_matrix
            frame = convert(self._frame, "rgb24", self._stored_size, src_colorspace=given)
        return np.ascontiguousarray(self._orientation.upright(frame.to_ndarray()))

    @cached_property
    def alpha(self) -> np.ndarray | None:
        """The source's own, from 0 to 255, if it has one."""
        frame = self._decoded
        if not frame.format.has_palette and not any(component.is_alpha for component in frame.format.components):
            return None
        with self._lock:
            if samples.is_float(frame):
                alpha = samples.stored(frame).opacity()
            else:
                alpha = convert(frame, "rgba", (frame.width, frame.height)).to_ndarray()[..., 3]
        return self._orientation.upright(resize(np.ascontiguousarray(alpha), self._stored_size))

    @property
    def straight(self) -> "VideoPixels":
        """With colours that are not multiplied by alpha, as those of OpenEXR are."""
        if self.alpha is None or not samples.is_float(self._decoded):
            return self
        stored = samples.stored(self._decoded)
        assert stored.alpha is not None
        light = stored.colours / np.where(stored.alpha > 1e-4, stored.alpha, 1).astype(np.float32)[..., None]
        return VideoPixels(_from_light(light), self._orientation, self._stored_size)
