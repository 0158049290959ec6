"""Small maps of how much fine detail each place has. They compare between frames of a shot, not between shots."""

import cv2
import numpy as np

from focustrack.picture.geometry import resize, size_of
from focustrack.picture.pixels import Pixels, once_per_picture


@once_per_picture
def contrast(pixels: Pixels) -> tuple[float, float]:
    """The mean and the deviation of luma."""
    mean, deviation = cv2.meanStdDev(pixels.half_luma)
    return float(mean[0, 0]), float(deviation[0, 0])


@once_per_picture
def dog_energy(pixels: Pixels) -> np.ndarray:
    """Twice the absolute Laplacian, the finest difference of Gaussians, as bytes of the size of `half_luma`."""
    detail = cv2.convertScaleAbs(cv2.Laplacian(pixels.working_luma, cv2.CV_16S), alpha=2)
    return resize(detail, size_of(pixels.half_luma))


@once_per_picture
def fine_detail(pixels: Pixels) -> np.ndarray:
    """The same at an eighth of the working size."""
    energy = dog_energy(pixels)
    return resize(energy, (energy.shape[1] // 4, energy.shape[0] // 4)).astype(np.float32)


@once_per_picture
def sharpness(pixels: Pixels) -> np.ndarray:
    """The log of fine detail over the picture's contrast, so that a fade leaves it alone."""
    return np.log(cv2.blur(fine_detail(pixels), (3, 3)) / (contrast(pixels)[1] + 4) + 0.1)
