"""Cuts: a sudden change of layout that motion does not explain. Too coarse to see a focus pull."""

import cv2
import numpy as np

from focustrack.pixels import resize
from focustrack.tracking.motion import Motion


def _layout(view: np.ndarray) -> np.ndarray:
    coarse = resize(view, (view.shape[1] // 4, view.shape[0] // 4)).astype(np.float32)
    return cv2.GaussianBlur(coarse, (5, 5), 1) - cv2.blur(coarse, (13, 13))


def layout_change(motion: Motion) -> float:
    """From 0 for the same layout to about 1 for an unrelated one."""
    expected, seen = _layout(motion.predicted), _layout(motion.now)
    energy = cv2.norm(expected, cv2.NORM_L2SQR) + cv2.norm(seen, cv2.NORM_L2SQR)
    return cv2.norm(expected, seen, cv2.NORM_L2SQR) / (energy + 20 * seen.size)


class CutDetector:
    def __init__(self) -> None:
        self._usual = 0.0

    def is_cut(self, motion: Motion, elapsed: float) -> bool:
        change = layout_change(motion)
        # Fast action changes the layout on every frame; a cut stands out from the frames before it.
        cut = change > 0.2 + 2 * self._usual
        self._usual = 0.0 if cut else max(change, self._usual * float(np.exp(-elapsed / 0.1)))
        return cut
