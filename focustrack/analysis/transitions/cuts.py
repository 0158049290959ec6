"""Cuts: a sudden change of layout that motion does not explain. Too coarse to see a focus pull."""

import cv2
import numpy as np

from focustrack.picture.geometry import resize
from focustrack.picture.motion import Motion

MOST_PACE_ACROSS_A_GAP = 0.13  # more would hide a cut behind a flash


def _layout(view: np.ndarray) -> np.ndarray:
    coarse = resize(view, (view.shape[1] // 4, view.shape[0] // 4)).astype(np.float32)
    return cv2.GaussianBlur(coarse, (5, 5), 1) - cv2.blur(coarse, (13, 13))


def layout_change(motion: Motion) -> float:
    """From 0 for the same layout to about 1 for an unrelated one."""
    if cv2.mean(motion.error)[0] < 4:
        return 0.0
    expected, seen = _layout(motion.predicted), _layout(motion.now)
    # Losing focus lowers the contrast of all that remains, so a moderate gain is forgiven.
    gain = float(np.clip((cv2.norm(seen) + 1) / (cv2.norm(expected) + 1), 1 / 3, 3)) ** 0.5
    expected, seen = expected * gain, seen / gain
    energy = cv2.norm(expected, cv2.NORM_L2SQR) + cv2.norm(seen, cv2.NORM_L2SQR)
    return cv2.norm(expected, seen, cv2.NORM_L2SQR) / (energy + 40 * seen.size)


class CutDetector:
    def __init__(self) -> None:
        self._usual = self._latest = 0.1  # nothing is known of a new shot's pace

    def is_cut(self, motion: Motion, frames: float) -> bool:
        """`motion` spans this many frames, which is more than one across a flash."""
        self._latest = layout_change(motion)
        # Fast action changes the layout on every frame; a cut stands out from the frames before it.
        usual = max(self._usual, min(self._usual * frames, MOST_PACE_ACROSS_A_GAP))
        return self._latest > min(0.23 + 3 * usual, 0.38 + 1.2 * usual)

    def accept(self, elapsed: float) -> None:
        """Count the frame last asked about in the shot's pace."""
        self._usual = max(self._latest, self._usual * float(np.exp(-elapsed / 0.1)))
