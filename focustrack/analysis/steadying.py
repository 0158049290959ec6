"""The focus score, carried along the motion, corrected by the shot's model and blended with each new look.

Doubt brings the next look forward and gives it more weight, so a still outline is steady and a moving one does
not trail.
"""

import math
from collections import deque

import cv2
import numpy as np

from focustrack.analysis.doubt import Doubt
from focustrack.methods.base import Segmentation
from focustrack.methods.morphology import tidy
from focustrack.methods.shot_model import ShotModel
from focustrack.picture.geometry import size_of
from focustrack.picture.motion import Motion, pixel_grid, sample
from focustrack.picture.pixels import Pixels

MEMORY_SECONDS = 0.8
LEAST_GAP_SECONDS = 0.11  # between looks, which bounds the cost of fast action
SECOND_OPINION_SECONDS = 0.2  # after a look that disputes the state, so that it cannot change it alone
HOLD = 0.05  # keeps a score near one half from dithering
# Levels of `Doubt.refocused`: a pull is under way; it calls for a look; it cannot wait for the gap.
PULLING, REFOCUSED, SUDDENLY_REFOCUSED = 0.03, 0.05, 0.8
SETTLING_SECONDS, SETTLING_LOOKS = 0.1, 3  # after a pull: one quick look, or three if they come faster than this
# The model's fit has broken down when it has lost so many nats a cell, or relabelled so much of the subject.
MOST_MISFIT, MOST_RELABELLED = 0.3, 0.1
MOST_SLIP, MOST_SLIP_WITH_MODEL = 1.0, 1.9
SLIP_LEFT = 0.3  # the share of the slip that the model does not make good


class Steadier:
    """`score` has the size of `Pixels.half_luma`."""

    def __init__(self, pixels: Pixels, score: np.ndarray) -> None:
        self._looks_averaged = 1
        self._gaps = deque([1.0], maxlen=7)  # seconds between the last looks; a shot starts well rested
        self._quick_looks_owed = 0  # the lens may still be turning, so these come soon and replace the score
        self._anchor(pixels, score.copy())

    def _anchor(self, pixels: Pixels, score: np.ndarray) -> None:
        tidy(score)
        self.score = self._score_then = score
        self.doubt = Doubt(pixels)
        self._age = self._misfit = 0.0
        self._origins = cv2.split(pixel_grid(size_of(score)))  # two maps move faster than one of two channels
        self._correction: np.ndarray | None = None  # what the model has changed since the look

    def advance(
        self, pixels: Pixels, motion: Motion, elapsed: float, *, model: ShotModel | None, smeared: bool
    ) -> None:
        self._age += elapsed
        self.doubt.advance(pixels, motion)
        # Motion is summed and the score resampled once; resampling it every frame would blur it.
        self._origins = [motion.carry(along) for along in self._origins]
        self.score = carried = sample(self._score_then, *self._origins)
        if model:
            cue = carried if self._correction is None else carried + motion.carry(self._correction)
            if self.doubt.refocused > REFOCUSED and not smeared:
                cue = (cue + self.doubt.pull()).clip(0, 1)
            self.score = model.follow(pixels, cue, self.doubt.fresh())
            self._correction, self._misfit = self.score - carried, model.misfit

    def needs_a_look(self, last: Segmentation, deep: bool) -> bool:
        # A method whose results are short-lived is cheap, and can follow a pull more closely.
        gap = min(LEAST_GAP_SECONDS, last.reuse_for / 4)
        if self._is_resting(last.rest_for):
            return False
        settled = not self._quick_looks_owed and self.score.max() > 0.5
        if self._age >= (last.reuse_for if settled else gap) - 1e-6:
            return True
        if (last.deep > 0.5) != deep and self._age >= SECOND_OPINION_SECONDS - 1e-6:
            return True
        if self.doubt.refocused > (REFOCUSED if self._age >= gap else SUDDENLY_REFOCUSED):
            return True
        return not deep and self._age >= LEAST_GAP_SECONDS and self._is_lost()

    def _is_resting(self, rest_for: float) -> bool:
        """A change of focus halves a slow method's rest, but fast action must not keep it halved."""
        if self._age >= rest_for - 1e-6:
            return False
        affordable = sum(self._gaps) + self._age >= (len(self._gaps) + 1) * rest_for
        return not (affordable and self._age >= rest_for / 2 and self.doubt.refocused > REFOCUSED)

    def _is_lost(self) -> bool:
        if self._correction is None:
            return self.doubt.along_outline(self.score) > MOST_SLIP
        relabelled = cv2.norm(self._correction, cv2.NORM_L1) > MOST_RELABELLED * cv2.sumElems(self.score)[0]
        return relabelled or self._misfit > MOST_MISFIT or self.doubt.along_outline(self.score) > MOST_SLIP_WITH_MODEL

    def blend(self, pixels: Pixels, score: np.ndarray) -> None:
        """Take a new look: a running mean of the first few, then a memory that fades with time and doubt."""
        self._gaps.append(self._age)
        self._looks_averaged = 1 if self._quick_looks_owed else self._looks_averaged + 1
        self._quick_looks_owed = max(0, self._quick_looks_owed - 1)
        kept = min(math.exp(-self._age / MEMORY_SECONDS), 1 - 1 / self._looks_averaged)
        slip = self.doubt.slip if self._correction is None else SLIP_LEFT * self.doubt.slip
        doubt = cv2.blur(slip + self.doubt.refocus, (3, 3)) + 3 * self.doubt.refocused
        weight = cv2.resize(kept * cv2.exp(-doubt), size_of(score))
        old = self.score + HOLD * np.sign(self.score - 0.5)
        if self.doubt.refocused > PULLING:
            self._quick_looks_owed = SETTLING_LOOKS if self._age < SETTLING_SECONDS else 1
        self._anchor(pixels, (score + weight * (old - score)).clip(0, 1))
