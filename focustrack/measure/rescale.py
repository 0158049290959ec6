"""Small pictures whose fine detail is the same whatever the size of their source.

`Pixels.small_luma` and `small_rgb` are quicker, but how much they blur and alias depends on the ratio of the sizes.
"""

from collections.abc import Callable

import cv2
import numpy as np

from focustrack.picture.geometry import Size, working_size
from focustrack.picture.pixels import Pixels, once_per_picture

DETAIL_SIDE = 520
DETAIL_CELL = 4  # pixels of that picture to one of the maps made from it
APERTURE = 0.33  # the Gaussian sigma that a pixel gathers light over, in its own widths


@once_per_picture
def detail_luma(pixels: Pixels) -> np.ndarray:
    """The picture on which the papers' methods measure detail."""
    return _rescaled(pixels.small_luma, pixels.size, working_size(pixels.size, DETAIL_SIDE))


def rescaled_rgb(pixels: Pixels, size: Size) -> np.ndarray:
    return _rescaled(pixels.small_rgb, pixels.size, size)


def _rescaled(halved_to: Callable[[Size], np.ndarray], source: Size, size: Size) -> np.ndarray:
    (width, height), factor = source, 1
    while width >= 3 * size[0] and height >= 3 * size[1]:
        width, height, factor = width // 2, height // 2, 2 * factor
    # Variances add: smooth by what a small pixel's aperture has over that of the source and its halvings.
    from_halving = (1 - factor**-2) / 12
    variances = (APERTURE**2 * (ratio**2 - 1) - from_halving for ratio in (width / size[0], height / size[1]))
    sides = (min(max(variance, 0) / 2, 1 / 3) for variance in variances)
    across, down = (np.array([side, 1 - 2 * side, side], np.float32) for side in sides)
    smooth = cv2.sepFilter2D(halved_to((width, height)), -1, across, down)
    return cv2.resize(smooth, size, interpolation=cv2.INTER_CUBIC)
