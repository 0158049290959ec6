"""Whether a picture is sharp all over, or has no detail at all. Neither test uses trained weights."""

import cv2
import numpy as np

from focustrack.measure.dog import detail_excess
from focustrack.measure.edges import CELL, EdgeSurvey
from focustrack.measure.noise import noise_level
from focustrack.measure.rescale import detail_luma
from focustrack.measure.sharpness import contrast
from focustrack.picture.arrays import ArrayPixels
from focustrack.picture.geometry import resize
from focustrack.picture.pixels import Pixels, once_per_picture

STRONG_SHARE = 0.15  # of the squares that each offer an edge
WIDE_EXTRA = 1.9  # the sigma that, added to the narrowest edges, makes a wide one
# A logistic regression on the training photos. Its bias is lowered until under 1% of the shallow ones pass.
DEEP_BIAS, DEEP_WEIGHTS = 3.6, (-3.55, -0.81, -5.44, 3.52)


@once_per_picture
def is_featureless(pixels: Pixels) -> bool:
    """True for black, noise or a bare wall; false for shapes, however blurred."""
    return contrast(pixels)[1] <= 20 and has_no_shapes(pixels.working_luma)


def has_no_shapes(small: np.ndarray) -> bool:
    coarse = resize(small.astype(np.float32), (small.shape[1] // 8, small.shape[0] // 8))
    shapes = np.abs(cv2.GaussianBlur(coarse, (0, 0), 1) - cv2.GaussianBlur(coarse, (0, 0), 2.5))
    return float(np.sort(shapes[2:-2, 2:-2], axis=None)[-4]) < 1.0 + 0.25 * noise_level(small)


def odds_of_deep(pixels: Pixels) -> float:
    """Log odds, high when most edges are nearly as narrow as the narrowest, few strong ones are wide, and the middle
    of the picture has no more fine detail than the rest.

    Unlike `blur`, this is measured at one size: an edge too wide to measure goes uncounted, and in
    source pixels a large frame's whole background is too wide.
    """
    grey = detail_luma(pixels)
    found = EdgeSurvey(ArrayPixels(grey))
    edges = found.edges()
    least = edges.blur
    if least is None:
        return -20.0
    usual_extra = np.sqrt(max(0, np.quantile(edges.sigma, 0.7) ** 2 - least**2))
    strong = max(1, round(STRONG_SHARE * grey.size / CELL**2))
    wide_share = 1 - np.count_nonzero(found.edges(strong).sigma < np.hypot(least, WIDE_EXTRA)) / strong
    excess = detail_excess(pixels)
    rows, columns = excess.shape[0] // 5, excess.shape[1] // 4
    more_in_middle = excess[rows:-rows, columns:-columns].mean() - excess.mean()
    return float(DEEP_BIAS + np.dot(DEEP_WEIGHTS, (usual_extra, wide_share, more_in_middle, min(least, 0.9))))


def chance_of_deep(pixels: Pixels) -> float:
    return float(1 / (1 + np.exp(-odds_of_deep(pixels))))
