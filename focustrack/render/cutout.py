"""A picture's colours and straight alpha, with only what is in focus left."""

import cv2
import numpy as np

from focustrack.picture.focus import Focus
from focustrack.picture.levels import quantised
from focustrack.render.fringe import without_fringe
from focustrack.render.shaping import Shaping


def cut_out(
    planes: list[np.ndarray], most: int, focus: Focus, shaping: Shaping, own_alpha: np.ndarray | None
) -> list[np.ndarray]:
    """Three planes with values up to `most`, and then alpha. What the source's `own_alpha` hides stays hidden."""
    alpha = shaping.mask(focus.mask) / np.float32(255) if shaping.hard_cutout else shaping.matte(focus.alpha)
    levels = quantised(alpha, 0, most)
    # A matte that has been widened takes in background on purpose.
    if not shaping.hard_cutout and (-shaping.grow if shaping.invert else shaping.grow) <= 0:
        partly = cv2.inRange(levels, (1,), (most - 1,)) > 0
        planes = without_fringe(planes, 1 - focus.alpha if shaping.invert else focus.alpha, partly, most)
    return [*planes, levels if own_alpha is None else quantised(alpha * own_alpha / 255, 0, most)]
