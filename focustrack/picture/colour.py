"""How a picture's colours are described, and the way between YUV and RGB."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from focustrack.picture.matrices import BT709, RED_AND_BLUE, from_rgb


class ColourTags(NamedTuple):
    matrix: int = BT709
    primaries: int = BT709
    transfer: int = BT709


@cache
def yuv_to_rgb(matrix: int) -> np.ndarray:
    """The 3 x 4 affine map from video-range YUV to RGB."""
    forward = from_rgb(*RED_AND_BLUE[matrix]) * [[219], [224], [224]]
    inverse = np.linalg.inv(forward / 255)
    return np.column_stack([inverse, -inverse @ [16, 128, 128]])


@cache
def rgb_to_yuv(matrix: int) -> np.ndarray:
    return cv2.invert(np.vstack([yuv_to_rgb(matrix), [0, 0, 0, 1]]))[1][:3]
