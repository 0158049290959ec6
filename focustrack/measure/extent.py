"""Whether a picture is sharp all over, or has no detail at all. Neither test uses trained weights."""

import cv2
import numpy as np

from focustrack.measure.edges import survey
from focustrack.measure.noise import noise_level
from focustrack.measure.sharpness import contrast
from focustrack.picture.geometry import resize
from focustrack.picture.pixels import Pixels, once_per_picture


@once_per_picture
def is_featureless(pixels: Pixels) -> bool:
    """True for black, noise or a bare wall; false for shapes, however blurred."""
    if contrast(pixels)[1] > 20:
        return False
    small = pixels.working_luma
    coarse = resize(small.astype(np.float32), (small.shape[1] // 8, small.shape[0] // 8))
    shapes = np.abs(cv2.GaussianBlur(coarse, (0, 0), 1) - cv2.GaussianBlur(coarse, (0, 0), 2.5))
    return float(np.sort(shapes[2:-2, 2:-2], axis=None)[-4]) < 1.0 + 0.25 * noise_level(small)


def odds_of_deep(pixels: Pixels) -> float:
    """Log odds, high when most edges are nearly as narrow as the narrowest."""
    edges = survey(pixels).edges()
    sigma, least = edges.sigma, edges.blur
    if least is None:
        return -20.0
    zoom = max(1.0, (pixels.luma.size / 520**2) ** 0.5)
    extra = np.sqrt(max(0, np.quantile(sigma, 0.7) ** 2 - least**2)) / zoom
    return float(np.clip((1.44 - extra) / 0.08, -20, 20))


def chance_of_deep(pixels: Pixels) -> float:
    return float(1 / (1 + np.exp(-odds_of_deep(pixels))))
