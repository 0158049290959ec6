"""The focus score, carried along the motion and blended with each new segmentation.

A map of doubt grows where the carried score may have gone stale: where the flow tears or fails to
predict the picture, and where sharpness has changed. Doubt brings the next segmentation forward and
gives it more weight, so a still outline is steady and a moving one does not trail.
"""

import cv2
import numpy as np

from focustrack.pixels import Pixels, resize, size_of
from focustrack.tracking.motion import Motion

P=dict(mem=0.8,tear=1.0,miss=1.0,pull=1.0,due=0.35,hold=0.05,gp=3.0,gap=0.07)


def _sharpness(pixels: Pixels) -> np.ndarray:
    """Log of fine detail over the picture's contrast, at an eighth of the working size."""
    small = pixels.working_luma
    detail = cv2.convertScaleAbs(cv2.Laplacian(small, cv2.CV_16S), alpha=2)
    coarse = resize(detail, (small.shape[1] // 8, small.shape[0] // 8)).astype(np.float32)
    contrast = float(cv2.meanStdDev(small)[1][0, 0]) + 4
    return cv2.log(cv2.blur(coarse, (3, 3)) / contrast + 0.1)


class Steadier:
    def __init__(self, pixels: Pixels, score: np.ndarray) -> None:
        self.score = score
        self._blends = 1
        self._age = 0.0
        self._sharpness = self._sharpness_then = _sharpness(pixels)
        self._slip = np.zeros_like(self._sharpness)
        self._refocus = np.zeros_like(self._sharpness)

    def advance(self, pixels: Pixels, motion: Motion, elapsed: float) -> None:
        self._age += elapsed
        self.score = motion.carry(self.score)
        self._sharpness = _sharpness(pixels)
        self._sharpness_then = motion.carry(self._sharpness_then)
        self._refocus = np.maximum(cv2.absdiff(self._sharpness, self._sharpness_then) - 0.2, 0) * 4 * P["pull"]
        size = size_of(self._slip)
        spread = cv2.morphologyEx(resize(motion.flow, size), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        tear = np.maximum(spread[..., 0] + spread[..., 1] - 0.25, 0)
        miss = np.maximum(resize(cv2.absdiff(motion.predicted, motion.now), size) - np.float32(4), 0)
        self._slip += P["tear"] * 0.5 * tear + P["miss"] * miss / 10

    def needs_segmenting(self, reuse_for: float) -> bool:
        if self._age >= reuse_for - 1e-6:
            return True
        if self._age < P["gap"]:
            return False
        coarse = resize(self.score, size_of(self._slip))
        outline = cv2.morphologyEx(coarse, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        slipped = float((outline * np.minimum(self._slip, 2)).sum() / (outline.sum() + 1))
        return slipped > P["due"] * 3 or float(self._refocus.mean()) > 0.1

    def blend(self, score: np.ndarray) -> None:
        self._blends += 1
        kept = min(float(np.exp(-self._age / P["mem"])), 1 - 1 / self._blends)
        doubt = cv2.blur(self._slip + self._refocus, (3, 3)) + P["gp"] * float(self._refocus.mean())
        weight = cv2.resize(kept * cv2.exp(-doubt), size_of(score))
        # The old label is held a little, so that a score near one half does not dither.
        old = self.score + P["hold"] * (cv2.threshold(self.score, 0.5, 2, cv2.THRESH_BINARY)[1] - 1)
        self.score = (score + weight * (old - score)).clip(0, 1)
        self._age, self._sharpness_then = 0.0, self._sharpness
        self._slip = np.zeros_like(self._slip)
