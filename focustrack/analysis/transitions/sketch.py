"""A frame so small that focus barely changes it, for telling one shot from another."""

import cv2
import numpy as np

from focustrack.picture.geometry import Box, resize

GRID = (56, 32)
FAINT = 1.0  # the contrast under which shapes drown in noise; an ordinary picture has 5 to 20


class Sketch:
    """`grey` is the luma and `shapes` its middle frequencies, both in grey levels. Both are linear in the picture."""

    def __init__(self, luma: np.ndarray) -> None:
        self.grey = resize(luma, GRID).astype(np.float32)
        self.shapes = cv2.GaussianBlur(self.grey, (5, 5), 0.8) - cv2.blur(self.grey, (9, 9))
        self.contrast = cv2.norm(self.shapes) / self.shapes.size**0.5

    def likeness(self, other: "Sketch") -> float:
        """From about 0 for unrelated shapes to 1 for the same ones, whatever the exposure."""
        return float(np.vdot(self.shapes, other.shapes)) / self.shapes.size / (self.contrast * other.contrast + 1e-6)

    def reframed(self, old: Box, new: Box) -> "Sketch":
        """This sketch of the box `old`, as one of the box `new`. What was bar is as dark as its darkest place."""
        across, down = new.width / old.width, new.height / old.height
        left, top = (new.x - old.x) / old.width * GRID[0], (new.y - old.y) / old.height * GRID[1]
        source = np.array([[across, 0, left + (across - 1) / 2], [0, down, top + (down - 1) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return Sketch(cv2.warpAffine(self.grey, source, GRID, flags=flags, borderValue=[float(self.grey.min())]))
