"""The focus score, carried along the motion and blended with each new look by the method.

Two maps of doubt show where the carried score may have gone stale. `slip` grows where the flow tears or
fails to predict the picture, and `refocus` where sharpness has changed. Doubt brings the next look forward
and gives it more weight, so a still outline is steady and a moving one does not trail.
"""

import math
from collections import deque

import cv2
import numpy as np

from focustrack.measure.sharpness import sharpness
from focustrack.methods.morphology import tidy
from focustrack.picture.geometry import resize, size_of
from focustrack.picture.motion import Motion, pixel_grid, sample
from focustrack.picture.pixels import Pixels

MEMORY_SECONDS = 0.8
LEAST_GAP_SECONDS = 0.11  # between looks, which bounds the cost of fast action
HOLD = 0.05  # keeps a score near one half from dithering
# Levels of the mean of `refocus`: a pull is under way; it calls for a look; it cannot wait for the gap.
PULLING, REFOCUSED, SUDDENLY_REFOCUSED = 0.05, 0.1, 0.8
SETTLING_SECONDS, SETTLING_LOOKS = 0.1, 3  # after a pull: one quick look, or three if they come faster than this
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Steadier:
    """`score` has the size of `Pixels.half_luma`."""

    def __init__(self, pixels: Pixels, score: np.ndarray) -> None:
        self._looks_averaged = 1
        self._gaps = deque([1.0], maxlen=7)  # seconds between the last looks; a shot starts well rested
        self._quick_looks_owed = 0  # the lens may still be turning, so these come soon and replace the score
        self._sharpness = sharpness(pixels)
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
        self._sharpness, self._sharpness_then = sharpness(pixels), motion.carry(self._sharpness_then)
        self._refocus = 4 * np.maximum(cv2.absdiff(self._sharpness, self._sharpness_then) - 0.2, 0)
        size = size_of(self._slip)
        spread = cv2.morphologyEx(resize(motion.flow, size), cv2.MORPH_GRADIENT, _NEIGHBOURS)
        tear = np.maximum(spread[..., 0] + spread[..., 1] - 0.25, 0)
        miss = np.maximum(resize(motion.error, size) - np.float32(4), 0)
        self._slip += tear / 2 + miss / 10

    def needs_a_look(self, reuse_for: float, rest_for: float) -> bool:
        # A method whose results are short-lived is cheap, and can follow a pull more closely.
        gap = min(LEAST_GAP_SECONDS, reuse_for / 4)
        if self._is_resting(rest_for):
            return False
        settled = not self._quick_looks_owed and self.score.max() > 0.5
        if self._age >= (reuse_for if settled else gap) - 1e-6:
            return True
        if self._refocus.mean() > (REFOCUSED if self._age >= gap else SUDDENLY_REFOCUSED):
            return True
        return self._age >= LEAST_GAP_SECONDS and self._slip_along_outline() > 1.0

    def _is_resting(self, rest_for: float) -> bool:
        """A change of focus halves a slow method's rest, but fast action must not keep it halved."""
        if self._age >= rest_for - 1e-6:
            return False
        affordable = sum(self._gaps) + self._age >= (len(self._gaps) + 1) * rest_for
        return not (affordable and self._age >= rest_for / 2 and self._refocus.mean() > REFOCUSED)

    def _slip_along_outline(self) -> float:
        outline = cv2.morphologyEx(resize(self.score, size_of(self._slip)), cv2.MORPH_GRADIENT, _NEIGHBOURS)
        return float((outline * np.minimum(self._slip, 2)).sum() / (outline.sum() + 1))

    def blend(self, score: np.ndarray) -> None:
        """Take a new look: a running mean of the first few, then a memory that fades with time and doubt."""
        self._gaps.append(self._age)
        self._looks_averaged = 1 if self._quick_looks_owed else self._looks_averaged + 1
        self._quick_looks_owed = max(0, self._quick_looks_owed - 1)
        refocused = float(self._refocus.mean())
        kept = min(math.exp(-self._age / MEMORY_SECONDS), 1 - 1 / self._looks_averaged)
        doubt = cv2.blur(self._slip + self._refocus, (3, 3)) + 3 * refocused
        weight = cv2.resize(kept * cv2.exp(-doubt), size_of(score))
        old = self.score + HOLD * np.sign(self.score - 0.5)
        if refocused > PULLING:
            self._quick_looks_owed = SETTLING_LOOKS if self._age < SETTLING_SECONDS else 1
        self._anchor((score + weight * (old - score)).clip(0, 1))
