"""Decoded video as Pixels. The luma plane is read in place, and RGB is made only on request."""

import threading
from functools import cache, cached_property
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from focustrack.pixels import Box, Pixels, Size, resize
from focustrack.sources import hdr

BT709, UNSPECIFIED, BT601, BT2020 = 1, 2, 6, 9  # code points of ITU-T H.273
_RED_AND_BLUE = {BT709: (0.2126, 0.0722), BT601: (0.299, 0.114), BT2020: (0.2627, 0.0593)}
_ALIASES = {4: BT601, 5: BT601, 7: BT709, 10: BT2020}
_per_thread = threading.local()


class ColourTags(NamedTuple):
    matrix: int = BT709
    primaries: int = BT709
    transfer: int = BT709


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

    def turn(self, size: Size) -> Size:
        return (size[1], size[0]) if self.transpose else size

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
    return converter.reformat(frame, *size, pixel_format, threads=1, **colour)


@cache
def yuv_to_rgb(matrix: int) -> np.ndarray:
    """The 3 x 4 affine map from video-range YUV to RGB."""
    red, blue = _RED_AND_BLUE[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    forward = np.array([219 * luma, 112 * ([0, 0, 1] - luma) / (1 - blue), 112 * ([1, 0, 0] - luma) / (1 - red)])
    inverse = np.linalg.inv(forward / 255)
    return np.column_stack([inverse, -inverse @ [16, 128, 128]])


class YuvPixels(Pixels):
    """Upright 4:2:0 planes in video range."""

    def __init__(self, planes: list[np.ndarray], matrix: int) -> None:
        self.planes, self.matrix = planes, matrix

    @property
    def luma(self) -> np.ndarray:
        return self.planes[0]

    @cached_property
    def rgb(self) -> np.ndarray:
        return self.small_rgb(self.size)

    def small_rgb(self, size: Size) -> np.ndarray:
        yuv = cv2.merge([self.small_luma(size), *(resize(plane, size) for plane in self.planes[1:])])
        return cv2.transform(yuv, yuv_to_rgb(self.matrix))

    def crop(self, box: Box) -> "YuvPixels":
        half = Box(box.x // 2, box.y // 2, (box.width + 1) // 2, (box.height + 1) // 2)
        return YuvPixels([self.luma[box.slices], *(plane[half.slices] for plane in self.planes[1:])], self.matrix)


class VideoPixels(YuvPixels):
    """A decoded frame of any format, brought to `stored_size` and turned upright. HDR becomes SDR."""

    def __init__(self, frame: av.VideoFrame, orientation: Orientation, stored_size: Size) -> None:
        self._is_rgb = frame.format.is_rgb or frame.format.has_palette
        tags = ColourTags() if self._is_rgb else ColourTags(frame.colorspace, frame.color_primaries, frame.color_trc)
        matrix = _ALIASES.get(tags.matrix, tags.matrix)
        if matrix not in _RED_AND_BLUE:
            tags = tags._replace(matrix=UNSPECIFIED)
            matrix = BT709 if stored_size[0] >= 1280 or stored_size[1] > 576 else BT601  # as players assume
        self._frame, self._orientation, self._stored_size = frame, orientation, stored_size
        self._lock = threading.Lock()  # PyAV changes a frame's tags while it converts it
        self.source_tags, self._source_matrix = tags, matrix
        plain = frame.format.name == "yuv420p" and frame.color_range != ColorRange.JPEG
        if plain and (frame.width, frame.height) == stored_size and frame.planes[0].line_size > 0:
            planes = [orientation.upright(plane) for plane in planes_of(frame)]
        else:
            planes = self.in_format("yuv420p")
        if tags.transfer in hdr.TRANSFERS:
            planes, tags = hdr.to_sdr(planes, tags.transfer), ColourTags()
            matrix = BT709
        self.tags = tags
        super().__init__(planes, matrix)

    def in_format(self, pixel_format: str) -> list[np.ndarray]:
        """Upright video-range planes, straight from the decoded frame."""
        with self._lock:
            matrix = "itu709" if self._is_rgb else None
            frame = convert(
                self._frame, pixel_format, self._stored_size, dst_colorspace=matrix, dst_color_range=ColorRange.MPEG
            )
        return [self._orientation.upright(plane) for plane in planes_of(frame)]

    @cached_property
    def rgb(self) -> np.ndarray:
        if self.source_tags.transfer in hdr.TRANSFERS:
            return self.small_rgb(self.size)
        matrix = {BT709: "itu709", BT601: "itu601", BT2020: "bt2020"}[self._source_matrix]
        with self._lock:
            given = None if self._is_rgb else matrix
            frame = convert(self._frame, "rgb24", self._stored_size, src_colorspace=given)
        return np.ascontiguousarray(self._orientation.upright(frame.to_ndarray()))
