"""Arrays and Pillow images as Pixels."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import cv2
import numpy as np

from focustrack.common.errors import RefusedError
from focustrack.picture.colour import rgb_to_yuv
from focustrack.picture.geometry import Box, Size, size_of
from focustrack.picture.levels import Levels
from focustrack.picture.matrices import BT709
from focustrack.picture.pixels import Pixels, YuvPixels

if TYPE_CHECKING:
    from PIL.Image import Image

Picture: TypeAlias = "np.ndarray | Image"
MAX_PHOTO_PIXELS = 128_000_000
MAX_SIDE = 32_000  # OpenCV's remap addresses pixels with 16 bits


def check_photo_size(size: Size) -> None:
    if size[0] * size[1] > MAX_PHOTO_PIXELS or max(size) > MAX_SIDE:
        raise RefusedError(
            f"{size[0]}x{size[1]} is over the limit of {MAX_PHOTO_PIXELS // 10**6} megapixels "
            f"and {MAX_SIDE} pixels a side"
        )


def array_of(image: "Image", alpha: bool = False) -> np.ndarray:
    """Pillow's own array holds indices or inks in some modes. This is RGB or RGBA, or grey if deeper than 8 bits."""
    if image.mode[0] in "IF":
        return np.asarray(image)
    mode = "RGBA" if alpha and image.has_transparency_data else "RGB"
    image = image.convert("LA") if image.mode == "La" else image
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _checked_array(picture: object) -> np.ndarray:
    if isinstance(picture, str | bytes | os.PathLike):
        raise RefusedError("a picture is an array, not a file; `read_photo` reads photos, and `track` videos")
    if picture is None:
        raise RefusedError("the picture is None, which is what OpenCV gives for a file or frame that it cannot read")
    try:
        array = array_of(picture) if hasattr(picture, "getbands") else np.asarray(picture)  # type: ignore[arg-type]
    except (ValueError, TypeError):
        array = np.array(None)
    if array.dtype == object:
        raise RefusedError(f"a picture is an array of numbers or a Pillow image, not this {type(picture).__name__}")
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4))):
        raise RefusedError(f"a picture is height x width, grey or RGB, not of shape {array.shape}")
    check_photo_size(size_of(array))
    return array


class ArrayPixels(Pixels):
    """A Pillow image, or an RGB, RGBA or grey array: uint8, uint16, or floats from 0 to 1.

    Give each frame of a shot the `levels` of the one before, so that a dark one is not taken to have fewer bits.
    Without `copy`, the caller's array may be used in place.
    """

    def __init__(
        self, picture: Picture, levels: Levels | None = None, *, bgr: bool = False, copy: bool = False
    ) -> None:
        array, from_pillow = _checked_array(picture), hasattr(picture, "getbands")
        self.levels = levels
        if array.dtype != np.uint8:
            array = self._to_eight_bits(np.atleast_3d(array)[..., :3], any_scale=from_pillow)
        array = np.ascontiguousarray(array)
        if array.ndim == 2 or array.shape[2] == 1:
            array = cv2.cvtColor(array, cv2.COLOR_GRAY2RGB)
        elif bgr and not from_pillow:
            array = cv2.cvtColor(array, cv2.COLOR_BGR2RGB if array.shape[2] == 3 else cv2.COLOR_BGRA2RGB)
        elif array.shape[2] == 4:
            array = cv2.cvtColor(array, cv2.COLOR_RGBA2RGB)
        elif copy:
            array = array.copy()
        self._rgb = array

    def _to_eight_bits(self, array: np.ndarray, any_scale: bool) -> np.ndarray:
        if any_scale or (array.dtype.kind == "u" and array.itemsize == 2):
            self.levels = max(Levels.guess(array), self.levels or Levels(1))
            return self.levels.display(array)
        if array.dtype.kind != "f":
            raise RefusedError(f"a picture is uint8, uint16 or floating-point, not {array.dtype}")
        if not -0.5 <= array.min() <= array.max() <= 1.5:
            raise RefusedError("a floating-point picture must have values from 0 to 1")
        return Levels(1).display(array)

    @property
    def rgb(self) -> np.ndarray:
        return self._rgb

    @cached_property
    def luma(self) -> np.ndarray:
        return cv2.cvtColor(self._rgb, cv2.COLOR_RGB2GRAY)

    @property
    def yuv(self) -> YuvPixels:
        return YuvPixels(list(cv2.split(cv2.transform(self._rgb, rgb_to_yuv(BT709)))), BT709)

    @property
    def nbytes(self) -> int:
        return self._rgb.nbytes + self.luma.nbytes

    def small_rgb(self, size: Size) -> np.ndarray:
        return self._shrunk("rgb", self._rgb, size)

    def _rough_chroma(self, size: Size) -> list[np.ndarray]:
        return list(cv2.split(cv2.transform(cv2.resize(self._rgb, size), rgb_to_yuv(BT709))))[1:]

    def _cropped(self, box: Box) -> Pixels:
        return ArrayPixels(self._rgb[box.slices])
