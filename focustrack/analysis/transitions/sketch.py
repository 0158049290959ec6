"""A frame so small that focus barely changes it, for telling one shot from another."""

import cv2
import numpy as np

from focustrack.picture.geometry import resize
from focustrack.picture.pixels import Pixels

GRID = (56, 32)
FAINT = 1.0  # the contrast under which shapes drown in noise; an ordinary picture has 5 to 20


class Sketch:
    """`grey` is the luma and `shapes` its middle frequencies, both in grey levels. Both are linear in the picture."""

    def __init__(self, pixels: Pixels) -> None:
        self.grey = resize(pixels.half_luma, GRID).astype(np.float32)
        self.shapes = cv2.GaussianBlur(self.grey, (5, 5), 0.8) - cv2.blur(self.grey, (9, 9))
        self.contrast = cv2.norm(self.shapes) / self.shapes.size**0.5

    def likeness(self, other: "Sketch") -> float:
        """From about 0 for unrelated shapes to 1 for the same ones, whatever the exposure."""
        return float(np.vdot(self.shapes, other.shapes)) / self.shapes.size / (self.contrast * other.contrast + 1e-6)
