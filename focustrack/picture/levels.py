"""From deep, linear and floating-point numbers to those of a screen."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np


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


def quantised(shares: np.ndarray, black: int, white: int, out: np.ndarray | None = None) -> np.ndarray:
    """Values from 0 to 1 as whole numbers: bytes, or 16 bits if `white` needs them."""
    return cv2.addWeighted(shares, white - black, shares, 0, black, out, cv2.CV_8U if white < 256 else cv2.CV_16U)
