"""One upright picture, converted and resized only as far as each stage asks."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache, cached_property, wraps
from typing import Any, TypeVar

import cv2
import numpy as np

from focustrack.picture.colour import yuv_to_rgb
from focustrack.picture.geometry import Box, Size, resize, size_of, working_size

Value = TypeVar("Value")


@cache
def keep_heap() -> None:
    """Freeing one large block makes glibc keep its heap, so that each picture does not fault in new pages."""
    np.empty(30_000_000, np.uint8)


def once_per_picture(measure: Callable[["Pixels"], Value]) -> Callable[["Pixels"], Value]:
    """Keep a measurement with its picture, so that later stages get it for nothing."""

    @wraps(measure, updated=())
    def kept(pixels: Pixels) -> Value:
        if measure not in pixels.derived:
            pixels.derived[measure] = measure(pixels)
        return pixels.derived[measure]

    return kept


class Pixels(ABC):
    """Arrays are uint8 and shared between stages, so nothing may write to them."""

    @property
    @abstractmethod
    def luma(self) -> np.ndarray: ...

    @property
    @abstractmethod
    def rgb(self) -> np.ndarray: ...

    @property
    @abstractmethod
    def yuv(self) -> "YuvPixels":
        """To draw on and to encode."""

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """The memory that holding on to it takes."""

    @abstractmethod
    def small_rgb(self, size: Size) -> np.ndarray: ...

    @abstractmethod
    def _rough_chroma(self, size: Size) -> list[np.ndarray]:
        """Cb and Cr, sampled and not averaged, for a tenth of the cost."""

    @abstractmethod
    def _cropped(self, box: Box) -> "Pixels": ...

    def bare(self, box: Box) -> "Pixels":
        """A crop that keeps nothing alive but the picture itself."""
        return self._cropped(box)

    @cached_property
    def derived(self) -> dict[object, Any]:
        """Crops and measurements. None may refer back to this picture, or it would wait for the garbage collector."""
        return {}

    def crop(self, box: Box) -> "Pixels":
        if box == (0, 0, *self.size):
            return self
        if box not in self.derived:
            self.derived[box] = self._cropped(box)
        return self.derived[box]

    @property
    def size(self) -> Size:
        return size_of(self.luma)

    def _shrunk(self, name: str, picture: np.ndarray, size: Size) -> np.ndarray:
        """Like `resize`, but the halvings, which cost the most, are shared between the calls for one `name`."""
        while picture.shape[1] >= 2 * size[0] and picture.shape[0] >= 2 * size[1]:
            half = picture.shape[1] // 2, picture.shape[0] // 2
            if (name, half) not in self.derived:
                self.derived[name, half] = resize(picture, half)
            picture = self.derived[name, half]
        return resize(picture, size)

    def small_luma(self, size: Size) -> np.ndarray:
        return self._shrunk("luma", self.luma, size)

    @cached_property
    def working_luma(self) -> np.ndarray:
        return self.small_luma(working_size(self.size))

    @cached_property
    def half_luma(self) -> np.ndarray:
        """Half the working size, at which motion and the focus score are kept."""
        height, width = self.working_luma.shape
        return resize(self.working_luma, (width // 2, height // 2))

    @cached_property
    def half_yuv(self) -> np.ndarray:
        """`half_luma` with rough colours, to compare between the frames of a shot."""
        return cv2.merge([self.half_luma, *self._rough_chroma(size_of(self.half_luma))])


class YuvPixels(Pixels):
    """Upright planes in video range, 4:2:0 or 4:4:4."""

    def __init__(self, planes: list[np.ndarray], matrix: int) -> None:
        self.planes, self.matrix = planes, matrix

    @property
    def luma(self) -> np.ndarray:
        return self.planes[0]

    @cached_property
    def rgb(self) -> np.ndarray:
        return self.small_rgb(self.size)

    @property
    def yuv(self) -> "YuvPixels":
        return self

    @property
    def nbytes(self) -> int:
        return sum(plane.nbytes for plane in self.planes)

    @property
    def chroma_shift(self) -> int:
        """The bits by which a position is shifted to give that in the chroma planes."""
        return int(self.planes[1].shape != self.luma.shape)

    def small_rgb(self, size: Size) -> np.ndarray:
        yuv = cv2.merge([self.small_luma(size), *(resize(plane, size) for plane in self.planes[1:])])
        return cv2.transform(yuv, yuv_to_rgb(self.matrix))

    def _rough_chroma(self, size: Size) -> list[np.ndarray]:
        return [cv2.resize(plane, size, interpolation=cv2.INTER_NEAREST_EXACT) for plane in self.planes[1:]]

    def _cropped(self, box: Box) -> "YuvPixels":
        shift = self.chroma_shift
        chroma = Box(box.x >> shift, box.y >> shift, (box.width + shift) >> shift, (box.height + shift) >> shift)
        return YuvPixels([self.luma[box.slices], *(plane[chroma.slices] for plane in self.planes[1:])], self.matrix)
