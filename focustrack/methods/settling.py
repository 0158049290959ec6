"""The last step of a learned method: DOG and morphology settle the outline.

A sharp subject's edge is a ridge of DOG energy, which a blurred edge lacks. The outline takes one step up that
ridge, as an active contour does (Caselles, Kimmel and Sapiro 1997). An area opening and closing then tidy it.
"""

import cv2
import numpy as np

from focustrack.measure.sharpness import dog_energy
from focustrack.measure.steepness import gradient
from focustrack.methods.morphology import tidy
from focustrack.picture.pixels import Pixels

STEP = 0.18  # of the score, for a unit rise of log energy across the outline
NOISE = 4  # of energy
FLAT = 0.1  # a score that slopes less than this is no outline


def settle(pixels: Pixels, score: np.ndarray) -> np.ndarray:
    rise_x, rise_y = gradient(cv2.log(dog_energy(pixels) + np.float32(NOISE)))
    inward_x, inward_y = gradient(cv2.blur(score, (5, 5)))
    rise = (inward_x * rise_x + inward_y * rise_y) / (cv2.magnitude(inward_x, inward_y) + FLAT)
    settled = (score - STEP * rise).clip(0, 1)
    tidy(settled)
    return settled
