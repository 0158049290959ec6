"""The strength of detail in four bands, measured on a finer picture than the network sees."""

import cv2
import numpy as np

from focustrack.picture.geometry import Size, resize
from focustrack.picture.pixels import Pixels


def detail_bands(pixels: Pixels, working: Size) -> np.ndarray:
    """Mean absolute Laplacian in grey levels, fine to coarse: 4 x rows x columns, a quarter of `working`."""
    grid = working[0] // 4, working[1] // 4
    finest = pixels.small_luma((6 * grid[0], 6 * grid[1])).astype(np.float32)
    fine = cv2.GaussianBlur(finest, (3, 3), 0)
    middle = resize(fine, (3 * grid[0], 3 * grid[1]))
    coarse = cv2.GaussianBlur(middle, (3, 3), 0)
    bands = (np.abs(cv2.Laplacian(level, -1)) for level in (finest, fine, middle, coarse))
    thirds = (resize(band, (3 * grid[0], 3 * grid[1])) for band in bands)
    return np.stack([cv2.resize(band, grid, interpolation=cv2.INTER_AREA) for band in thirds])
