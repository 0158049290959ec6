"""Optical flow from each frame to the one before."""

import cv2
import numpy as np

from focustrack.measure.sharpness import contrast
from focustrack.picture.motion import Motion
from focustrack.picture.pixels import Pixels

MOST_ERROR = 9.0  # grey levels, in a view whose deviation is 48


def _flow_solver(patch_stride: int, iterations: int) -> cv2.DISOpticalFlow:
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    solver.setFinestScale(1)
    solver.setPatchStride(patch_stride)
    solver.setGradientDescentIterations(iterations)
    return solver


class MotionEstimator:
    def __init__(self) -> None:
        self._solvers = _flow_solver(6, 6), _flow_solver(4, 8)
        self._before: np.ndarray | None = None

    def update(self, pixels: Pixels) -> Motion | None:
        """None for the first frame."""
        view = pixels.half_luma
        # Levels are evened out, so that a fade, a flash or a flat profile is not taken for change.
        mean, deviation = contrast(pixels)
        gain = 48 / max(deviation, 14)
        view = cv2.addWeighted(view, gain, view, 0, 128 - gain * mean)
        before, self._before = self._before, view
        if before is None:
            return None
        for solver in self._solvers:  # the slower one only where the quick one fails, in fast action
            motion = Motion(before, view, solver.calc(view, before, None))  # type: ignore[call-overload]
            if cv2.mean(motion.error)[0] < MOST_ERROR:
                break
        return motion

    def take_back(self, motion: Motion) -> None:
        """Measure the next frame's motion as if this one had not come."""
        self._before = motion.before
