"""Drawing straight onto YUV planes: untouched pixels keep their values, and nothing is converted."""

from collections.abc import Sequence

import cv2
import numpy as np

from focustrack.picture.colour import rgb_to_yuv
from focustrack.picture.geometry import Box, resize, size_of
from focustrack.picture.pixels import YuvPixels

Rgb = tuple[int, int, int]
BLACK: Rgb = (0, 0, 0)
WHITE: Rgb = (255, 255, 255)


class Canvas:
    def __init__(self, pixels: YuvPixels) -> None:
        self.planes, self._matrix = [plane.copy() for plane in pixels.planes], pixels.matrix
        self._from_rgb = rgb_to_yuv(pixels.matrix)
        self._shifts = 0, pixels.chroma_shift, pixels.chroma_shift  # a shift of one bit halves the coordinates
        self.stroke = max(1, round(min(pixels.size) / 400))

    def pixels(self) -> YuvPixels:
        return YuvPixels(self.planes, self._matrix)

    def _levels(self, colour: Rgb) -> list[float]:
        return (self._from_rgb @ [*colour, 1]).tolist()

    def fill(self, colour: Rgb) -> None:
        for plane, level in zip(self.planes, self._levels(colour), strict=True):
            plane[:] = round(level)

    def desaturate(self) -> None:
        self.planes[1][:] = self.planes[2][:] = 128

    def wash(self, where: np.ndarray, colour: Rgb, opacity: float = 1.0) -> None:
        """Lay a colour over the pixels where a full-size uint8 map is not zero."""
        half = cv2.resize(where, size_of(self.planes[1]), interpolation=cv2.INTER_AREA)
        for plane, level, chosen in zip(self.planes, self._levels(colour), (where, half, half), strict=True):
            cv2.copyTo(cv2.convertScaleAbs(plane, alpha=1 - opacity, beta=opacity * level), chosen, plane)

    def glaze(self, opacity: np.ndarray, colour: Rgb) -> None:
        """Lay a colour over each pixel as thickly as a full-size float map says."""
        half = resize(opacity, size_of(self.planes[1]))
        for plane, level, share in zip(self.planes, self._levels(colour), (opacity, half, half), strict=True):
            cv2.blendLinear(np.full_like(plane, round(level)), plane, share, 1 - share, plane)

    def overlay(self, rgb: np.ndarray, opacity: float) -> None:
        """Blend in a picture of any size."""
        for plane, layer in zip(self.planes, cv2.split(cv2.transform(rgb, self._from_rgb)), strict=True):
            cv2.addWeighted(plane, 1 - opacity, resize(layer, size_of(plane)), opacity, 0, plane)

    def lines(self, paths: Sequence[np.ndarray], colour: Rgb, closed: bool, weight: int = 1) -> None:
        for plane, level, shift in zip(self.planes, self._levels(colour), self._shifts, strict=True):
            thickness = max(1, self.stroke * weight >> shift)
            cv2.polylines(plane, paths, closed, (level,), thickness, cv2.LINE_8, shift)

    def box(self, box: Box, colour: Rgb) -> None:
        left, top, right, bottom = box.x, box.y, box.x + box.width - 1, box.y + box.height - 1
        self.lines([np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.int32)], colour, True)

    def label(self, text: str, x: int, y: int, colour: Rgb) -> None:
        scale = max(0.4, min(self.planes[0].shape) / 1100)
        (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
        margin = height // 3
        x = max(0, min(x, self.planes[0].shape[1] - width - 2 * margin))
        corner = x + width + 2 * margin, y + height + 2 * margin
        for plane, level, shift in zip(self.planes, self._levels(colour), self._shifts, strict=True):
            cv2.rectangle(plane, (x, y), corner, (level,), cv2.FILLED, cv2.LINE_8, shift)
        origin = x + margin, y + height + margin
        cv2.putText(self.planes[0], text, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, (16,), 1, cv2.LINE_AA)
