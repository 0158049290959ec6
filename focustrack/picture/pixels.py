"""One upright picture, converted and resized only as far as each stage asks."""

from abc import ABC, abstractmethod
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import cv2
import numpy as np

from focustrack.common.errors import RefusedError

if TYPE_CHECKING:
    from PIL.Image import Image

Picture: TypeAlias = "np.ndarray | Image"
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


class Levels(NamedTuple):
    """What a picture's numbers mean. Of two guesses, the greater holds both pictures."""

    white: int
    linear: bool = False

    @classmethod
    def guess(cls, colours: np.ndarray) -> "Levels":
        """Sensors and scripts put 8 to 14 bits into wider numbers, and do not say so. The least that fits is taken."""
        if colours.dtype.kind == "f":
            few = np.nan_to_num(colours[:: 1 + len(colours) // 256], posinf=0, neginf=0)
            bright, peak = np.quantile(few.astype(np.float64), [0.75, 0.999])
            if bright <= 4 and peak <= 64:  # only linear light goes far above its white
                return cls(1, bool(peak > 1.5))
            peak /= 1.25  # sharpening overshoots
        elif (peak := colours.max()) < 2**14 and peak and not (colours % np.int32(257)).any():
            return cls(65535)  # a dark picture that was widened from 8 bits
        return cls(next((2**bits - 1 for bits in (8, 10, 12, 14, 16) if peak < 2**bits), int(peak)))

    def display(self, colours: np.ndarray, kind: type[np.uint8 | np.uint16] = np.uint8) -> np.ndarray:
        """As a screen takes them, over the whole range of `kind`."""
        if self.linear:
            return _srgb_of_halves(np.dtype(kind))[colours.clip(0, 65504).astype(np.float16).view(np.uint16)]
        if self.white == 65535 and colours.dtype.kind == "u" and colours.itemsize == 2:
            return (colours >> 8 if kind is np.uint8 else colours).astype(kind)
        values = np.nan_to_num(colours.astype(np.result_type(colours, np.float32)), copy=False).clip(0, self.white)
        return (values * (np.iinfo(kind).max / self.white) + 0.5).astype(kind)


@cache
def _srgb_of_halves(kind: np.dtype, knee: float = 0.8) -> np.ndarray:
    """The sRGB code of every half-float light level. Highlights are rolled off from the knee, not clipped."""
    light = np.zeros(2**16)
    light[:0x7C00] = np.arange(0x7C00, dtype=np.uint16).view(np.float16)  # the rest are negative or not finite
    over = np.log1p(np.maximum(light - knee, 0) / (1 - knee))  # so that each further stop keeps some detail
    light = np.minimum(light, knee) + (1 - knee) * over / (over + 1)
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return (signal * np.iinfo(kind).max + 0.5).astype(kind)


def array_of(image: "Image", alpha: bool = False) -> np.ndarray:
    """Pillow's own array holds indices or inks in some modes. This is RGB or RGBA, or grey if deeper than 8 bits."""
    if image.mode[0] in "IF":
        return np.asarray(image)
    mode = "RGBA" if alpha and image.has_transparency_data else "RGB"
    image = image.convert("LA") if image.mode == "La" else image
    return np.asarray(image if image.mode == mode else image.convert(mode))


class ArrayPixels(Pixels):
    """A Pillow image, or an RGB, RGBA or grey array: uint8, uint16, or floats from 0 to 1.

    Give each frame of a shot the `levels` of the one before, so that a dark one is not taken to have fewer bits.
    """

    def __init__(self, picture: Picture, levels: Levels | None = None) -> None:
        from_pillow = hasattr(picture, "getbands")
        array = array_of(picture) if from_pillow else np.asarray(picture)  # type: ignore[arg-type]
        channels = array.shape[2] if array.ndim == 3 else 1
        if array.ndim not in (2, 3) or channels not in (1, 3, 4) or not array.size:
            raise RefusedError(f"a picture is height x width, grey or RGB, not of shape {array.shape}")
        check_photo_size(size_of(array))
        self.levels = levels
        if array.dtype != np.uint8:
            array, channels = (array[..., :3], 3) if channels == 4 else (array, channels)
            if from_pillow or (array.dtype.kind == "u" and array.itemsize == 2):
                self.levels = max(Levels.guess(array), levels or Levels(1))
                array = self.levels.display(array)
            elif array.dtype.kind != "f":
                raise RefusedError(f"a picture is uint8, uint16 or floating-point, not {array.dtype}")
            elif not -0.5 <= array.min() <= array.max() <= 1.5:
                raise RefusedError("a floating-point picture must have values from 0 to 1")
            else:
                array = Levels(1).display(array)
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
