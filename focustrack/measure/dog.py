"""Fine detail as a difference of Gaussians (Rafiee 2013, section 4.2.1)."""

import cv2
import numpy as np

from focustrack.measure.rescale import DETAIL_CELL, detail_luma
from focustrack.picture.geometry import resize, size_of
from focustrack.picture.pixels import Pixels, once_per_picture

FINE_SIGMA, COARSE_SIGMA = 0.5, 0.8


def _gaussian(sigma: float) -> np.ndarray:
    line = cv2.getGaussianKernel(5, sigma, cv2.CV_32F)
    return line @ line.T


_KERNEL = _gaussian(COARSE_SIGMA) - _gaussian(FINE_SIGMA)


def dog_magnitude(grey: np.ndarray) -> np.ndarray:
    """Float32, in grey levels."""
    return np.abs(cv2.filter2D(grey, cv2.CV_32F, _KERNEL))


def relative_dog(grey: np.ndarray) -> np.ndarray:
    """The DOG over the root of the local range, so that a bright, soft edge counts for less."""
    quarter = resize(grey, (grey.shape[1] // 4, grey.shape[0] // 4))
    local_range = cv2.morphologyEx(quarter, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return dog_magnitude(grey) * cv2.resize(1 / np.sqrt(local_range + np.float32(10)), size_of(grey))


def fine_excess(grey: np.ndarray, cell: int) -> np.ndarray:
    """For each cell, from -1 to 1: fine detail beyond what its coarser detail would give when blurred."""
    fine = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 0.6)
    coarse = cv2.GaussianBlur(fine, (7, 7), 1.0)
    grid = grey.shape[1] // cell, grey.shape[0] // cell
    fine, coarse = (cv2.GaussianBlur(resize(np.abs(cv2.Laplacian(x, -1)), grid), (0, 0), 1.5) for x in (fine, coarse))
    # Where even the sharpest part is a little soft, less is asked.
    best = float(np.quantile((fine / (coarse + 0.05))[coarse >= np.quantile(coarse, 0.8)], 0.9))
    excess = fine - min(1.5, max(1.05, 1 + 0.62 * (best - 1))) * coarse
    return np.clip(excess / (max(0.0, float(np.quantile(excess, 0.95))) + 0.02), -1, 1)


@once_per_picture
def detail_excess(pixels: Pixels) -> np.ndarray:
    return fine_excess(detail_luma(pixels), DETAIL_CELL)
