"""A picture with its place in time."""

import math
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import cv2
import numpy as np

from focustrack.common.errors import RefusedError, check_range
from focustrack.picture.arrays import ArrayPixels, Picture
from focustrack.picture.focus import Focus
from focustrack.picture.geometry import Size
from focustrack.picture.pixels import Pixels


@dataclass(frozen=True, eq=False, init=False)
class Frame:
    """An upright picture. `index` counts from the start of the source; times are in seconds.

    An array or a Pillow image is copied. Give `bgr=True` for an array from OpenCV.
    """

    pixels: Pixels = field(repr=False)
    index: int
    time: float
    duration: float
    pixel_aspect: float  # width over height
    sound: tuple[Any, ...] = field(repr=False)  # the source's packets that were read along with it

    def __init__(
        self,
        pixels: "Pixels | Picture",
        index: int = 0,
        time: float = 0.0,
        duration: float = 0.0,
        *,
        bgr: bool = False,
        pixel_aspect: float = 1.0,
        sound: tuple[Any, ...] = (),
    ) -> None:
        for seconds in (time, duration):
            if not (isinstance(seconds, Real) and math.isfinite(seconds)):
                raise RefusedError(f"a frame's time and duration must be finite numbers, not {seconds!r}")
        check_range("pixel_aspect", pixel_aspect, 1e-6, 1e6)
        if not isinstance(pixels, Pixels):
            pixels = ArrayPixels(pixels, bgr=bgr, copy=True)
        vars(self).update(pixels=pixels, index=index, time=float(time), duration=float(duration))
        vars(self).update(pixel_aspect=float(pixel_aspect), sound=sound)

    @property
    def size(self) -> Size:
        return self.pixels.size

    @property
    def rgb(self) -> np.ndarray:
        """Height x width x 3, uint8. Video is converted on first use."""
        return self.pixels.rgb

    @property
    def bgr(self) -> np.ndarray:
        """A new array in OpenCV's order of channels."""
        return cv2.cvtColor(self.rgb, cv2.COLOR_RGB2BGR)


def frame_for(picture: "Frame | Picture", focus: Focus, bgr: bool = False) -> Frame:
    """The picture that a focus is to be drawn on or written with."""
    frame = picture if isinstance(picture, Frame) else Frame(picture, bgr=bgr)
    if not isinstance(focus, Focus):
        raise RefusedError(f"a Focus from `track`, `segment` or a Tracker is needed, not {type(focus).__name__}")
    if frame.size != focus.size:
        raise RefusedError("the frame is {}x{}, but its focus is of one {}x{}".format(*frame.size, *focus.size))
    return frame
