"""The focus score, carried along the motion and blended with each new segmentation.

A map of doubt grows where the carried score may have gone stale: where the flow tears or fails to
predict the picture, and where sharpness has changed. Doubt brings the next segmentation forward and
gives it more weight, so a still outline is steady and a moving one does not trail.
"""

import math

import cv2
import numpy as np

from focustrack.analysis.flow import Motion, pixel_grid, sample
from focustrack.methods.morphology import tidy
from focustrack.picture.pixels import Pixels, resize, size_of

MEMORY_SECONDS = 0.8
LEAST_GAP_SECONDS = 0.11  # between segmentations, which bounds the cost of fast action
HOLD = 0.05  # keeps a score near one half from dithering
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def _sharpness(pixels: Pixels) -> np.ndarray:
    """Log of fine detail over the picture's contrast, at an eighth of the working size."""
    small = pixels.working_luma
    detail = cv2.convertScaleAbs(cv2.Laplacian(small, cv2.CV_16S), alpha=2)
    coarse = resize(detail, (small.shape[1] // 8, small.shape[0] // 8)).astype(np.float32)
    contrast = float(cv2.meanStdDev(pixels.half_luma)[1][0, 0]) + 4
    return np.log(cv2.blur(coarse, (3, 3)) / contrast + 0.1)


class Steadier:
    """`score` has the size of `Pixels.half_luma`."""

    def __init__(self, pixels: Pixels, score: np.ndarray) -> None:
        self._blends = 1
        self._sharpness = _sharpness(pixels)
        self._anchor(score.copy())

    def _anchor(self, score: np.ndarray) -> None:
        tidy(score)
        self.score = self._score_then = score
        self._sharpness_then = self._sharpness
        self._age = 0.0
        self._origins = pixel_grid(size_of(score))
        self._slip = np.zeros_like(self._sharpness)
        self._refocus = np.zeros_like(self._sharpness)

    def advance(self, pixels: Pixels, motion: Motion, elapsed: float) -> None:
        self._age += elapsed
        # Motion is summed and the score resampled once; resampling it every frame would blur it.
        self._origins = motion.carry(self._origins)
        self.score = sample(self._score_then, self._origins)
        self._sharpness, self._sharpness_then = _sharpness(pixels), motion.carry(self._sharpness_then)
        self._refocus = 4 * np.maximum(cv2.absdiff(self._sharpness, self._sharpness_then) - 0.2, 0)
        size = size_of(self._slip)
        spread = cv2.morphologyEx(resize(motion.flow, size), cv2.MORPH_GRADIENT, _NEIGHBOURS)
        tear = np.maximum(spread[..., 0] + spread[..., 1] - 0.25, 0)
        miss = np.maximum(resize(motion.error, size) - np.float32(4), 0)
        self._slip += tear / 2 + miss / 10

    def needs_segmenting(self, reuse_for: float) -> bool:
        # A method whose results are short-lived is cheap, and can follow a pull more closely.
        gap = min(LEAST_GAP_SECONDS, reuse_for / 4)
        refocused = float(self._refocus.mean())
        if self._age >= (reuse_for if self._blends > 0 and self.score.max() > 0.5 else gap) - 1e-6:
            return True
        if refocused > (0.1 if self._age >= gap else 0.8):
            return True
        if self._age < LEAST_GAP_SECONDS:
            return False
        outline = cv2.morphologyEx(resize(self.score, size_of(self._slip)), cv2.MORPH_GRADIENT, _NEIGHBOURS)
        slipped = float((outline * np.minimum(self._slip, 2)).sum() / (outline.sum() + 1))
        return slipped > 1.0

    def blend(self, score: np.ndarray) -> None:
        self._blends += 1
        kept = min(math.exp(-self._age / MEMORY_SECONDS), 1 - 1 / max(1, self._blends))
        doubt = cv2.blur(self._slip + self._refocus, (3, 3)) + 3 * float(self._refocus.mean())
        weight = cv2.resize(kept * cv2.exp(-doubt), size_of(score))
        old = self.score + HOLD * np.sign(self.score - 0.5)
        if self._refocus.mean() > 0.05:  # a mask from the middle of a pull is not worth remembering
            self._blends = -2 if self._age < 0.1 else 0  # fresh looks for about a tenth of a second
        self._anchor((score + weight * (old - score)).clip(0, 1))
