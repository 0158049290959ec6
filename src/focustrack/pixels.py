"""One upright picture, converted and resized only as far as each stage asks."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from focustrack.errors import RefusedError

Size = tuple[int, int]  # width, height
WORKING_SIDE = 330
MAX_PHOTO_PIXELS = 128_000_000
MAX_SIDE = 32_000  # OpenCV's remap addresses pixels with 16 bits

# Freeing one large block makes glibc keep its heap, so that each picture does not fault in new pages.
np.empty(30_000_000, np.uint8)


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)


def size_of(picture: np.ndarray) -> Size:
    return picture.shape[1], picture.shape[0]


def resize(picture: np.ndarray, size: Size) -> np.ndarray:
    """Halve, then interpolate: close to area averaging, at a fraction of its cost."""
    while size_of(picture) != size:
        width, height = size_of(picture)
        picture = cv2.resize(picture, (max(size[0], width // 2), max(size[1], height // 2)))
    return picture


def fit(size: Size, longest: int) -> Size:
    """`size`, made smaller if its longer side is over `longest`."""
    scale = min(1.0, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def working_size(size: Size, side: float = WORKING_SIDE) -> Size:
    """About `side` squared pixels in multiples of 32. Enlarging looks like blur, so it is limited."""
    scale = min(side / (size[0] * size[1]) ** 0.5, 1.1, 4 * side / max(size))
    return 32 * max(2, round(size[0] * scale / 32)), 32 * max(2, round(size[1] * scale / 32))


def check_photo_size(size: Size) -> None:
    if size[0] * size[1] > MAX_PHOTO_PIXELS or max(size) > MAX_SIDE:
        raise RefusedError(
            f"{size[0]}x{size[1]} is over the limit of {MAX_PHOTO_PIXELS // 10**6} megapixels "
            f"and {MAX_SIDE} pixels a side"
        )


class Pixels(ABC):
    """Arrays are uint8 and shared between stages, so nothing may write to them."""

    @property
    @abstractmethod
    def luma(self) -> np.ndarray: ...

    @property
    @abstractmethod
    def rgb(self) -> np.ndarray: ...

    @abstractmethod
    def small_rgb(self, size: Size) -> np.ndarray: ...

    @abstractmethod
    def crop(self, box: Box) -> "Pixels": ...

    @property
    def size(self) -> Size:
        return size_of(self.luma)

    @cached_property
    def _halvings(self) -> dict[int, np.ndarray]:
        return {0: self.luma}

    def small_luma(self, size: Size) -> np.ndarray:
        """Like `resize`, but the halvings, which cost the most, are shared between calls."""
        level, picture = 0, self.luma
        while picture.shape[1] >= 2 * size[0] and picture.shape[0] >= 2 * size[1]:
            level += 1
            if level not in self._halvings:
                self._halvings[level] = resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
            picture = self._halvings[level]
        return resize(picture, size)

    @cached_property
    def working_luma(self) -> np.ndarray:
        return self.small_luma(working_size(self.size))

    @cached_property
    def half_luma(self) -> np.ndarray:
        """Half the working size, at which motion and the focus score are kept."""
        height, width = self.working_luma.shape
        return resize(self.working_luma, (width // 2, height // 2))


class ArrayPixels(Pixels):
    """An RGB, RGBA or grey array: uint8, uint16, or floats from 0 to 1."""

    def __init__(self, array: np.ndarray) -> None:
        array = np.asarray(array)
        channels = array.shape[2] if array.ndim == 3 else 1
        if array.ndim not in (2, 3) or channels not in (1, 3, 4) or not array.size:
            raise RefusedError(f"a picture is height x width, grey or RGB, not of shape {array.shape}")
        check_photo_size(size_of(array))
        if array.dtype.kind == "f":
            if not -0.5 <= array.min() <= array.max() <= 1.5:
                raise RefusedError("a floating-point picture must have values from 0 to 1")
            array = (array.clip(0, 1) * 255 + 0.5).astype(np.uint8)
        elif array.dtype.kind == "u" and array.itemsize == 2:
            array = (array >> 8).astype(np.uint8)
        elif array.dtype != np.uint8:
            raise RefusedError(f"a picture is uint8, uint16 or floating-point, not {array.dtype}")
        array = np.ascontiguousarray(array)
        expand = {1: cv2.COLOR_GRAY2RGB, 4: cv2.COLOR_RGBA2RGB}
        self._rgb = cv2.cvtColor(array, expand[channels]) if channels in expand else array

    @property
    def rgb(self) -> np.ndarray:
        return self._rgb

    @cached_property
    def luma(self) -> np.ndarray:
        return cv2.cvtColor(self._rgb, cv2.COLOR_RGB2GRAY)

    def small_rgb(self, size: Size) -> np.ndarray:
        return resize(self._rgb, size)

    def crop(self, box: Box) -> Pixels:
        return ArrayPixels(self._rgb[box.slices])
