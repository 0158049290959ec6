"""Where a score that is carried along the motion may have gone stale since the last look.

The maps are an eighth of the working size. `slip` grows where the flow tears or fails to predict the picture,
and `refocus` where sharpness has changed by more than that movement explains.
"""

import cv2
import numpy as np

from focustrack.measure.sharpness import sharpness
from focustrack.picture.geometry import resize, size_of
from focustrack.picture.motion import Motion
from focustrack.picture.pixels import Pixels

USUAL_TEAR, USUAL_ERROR = 0.25, 4  # cells of flow, and grey levels
FADE = 0.3  # of a frame's slip that still counts on the next
# Changes of log sharpness that are no pull: on a still picture, for a unit of slip, and for a smearing speed.
USUAL_CHANGE, PER_SLIP, PER_SPEED = 0.2, 0.15, 0.2
SMEARING = 1.0  # cells of flow a frame
NEIGHBOURS = np.ones((3, 3), np.uint8)


def _enlarged(values: np.ndarray) -> np.ndarray:
    return cv2.resize(cv2.blur(values, (3, 3)), None, fx=4, fy=4)


class Doubt:
    def __init__(self, pixels: Pixels) -> None:
        self._sharpness_then = sharpness(pixels)
        self.slip = self.refocus = self._fresh_slip = self._stir = self._change = np.zeros_like(self._sharpness_then)
        self.refocused = 0.0  # the mean of `refocus`

    def advance(self, pixels: Pixels, motion: Motion) -> None:
        flow = motion.flow_at(size_of(self.slip))
        spread = cv2.morphologyEx(flow, cv2.MORPH_GRADIENT, NEIGHBOURS)
        tear = np.maximum(spread[..., 0] + spread[..., 1] - USUAL_TEAR, 0)
        miss = np.maximum(resize(motion.error, size_of(flow)) - np.float32(USUAL_ERROR), 0)
        slip = tear / 2 + miss / 10
        self.slip, self._fresh_slip = self.slip + slip, FADE * self._fresh_slip + slip - tear / 4
        speed = np.hypot(flow[..., 0], flow[..., 1])
        self._stir = np.maximum(self._stir, PER_SLIP * slip + PER_SPEED * (speed - SMEARING))
        self._sharpness_then = motion.carry(self._sharpness_then)
        self._change = sharpness(pixels) - self._sharpness_then
        self.refocus = 4 * np.maximum(np.abs(self._change) - USUAL_CHANGE - cv2.dilate(self._stir, NEIGHBOURS), 0)
        self.refocused = cv2.mean(self.refocus)[0]

    def fresh(self) -> np.ndarray:
        """From 0 to 1 for each cell of the score: how far the last frames' flow is to be doubted."""
        return 1 - cv2.exp(-_enlarged(self._fresh_slip))

    def pull(self) -> np.ndarray:
        """For each cell of the score, `refocus`: positive where the picture has sharpened."""
        return _enlarged(self.refocus * np.sign(self._change))

    def along_outline(self, score: np.ndarray) -> float:
        outline = cv2.morphologyEx(resize(score, size_of(self.slip)), cv2.MORPH_GRADIENT, NEIGHBOURS)
        return float((outline * np.minimum(self.slip, 2)).sum() / (outline.sum() + 1))
