"""How the picture moved since the last frame."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import cv2
import numpy as np

from focustrack.picture.pixels import Pixels, Size, resize, size_of

MOST_ERROR = 9.0  # grey levels, in a view whose deviation is 48


@lru_cache(maxsize=8)
def pixel_grid(size: Size) -> np.ndarray:
    return np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))


def sample(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    return cv2.remap(values, positions, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True, eq=False)
class Motion:
    """`flow` points from each pixel of `now` to where it was in `before`."""

    before: np.ndarray
    now: np.ndarray
    flow: np.ndarray
    _origins: dict[Size, np.ndarray] = field(default_factory=dict)

    def carry(self, values: np.ndarray) -> np.ndarray:
        """Move a map of the last frame onto this one. It may be any multiple or part of the view's size."""
        size = size_of(values)
        if size not in self._origins:
            self._origins[size] = cv2.scaleAdd(resize(self.flow, size), size[0] / self.flow.shape[1], pixel_grid(size))
        return sample(values, self._origins[size])

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.carry(self.before)

    @cached_property
    def error(self) -> np.ndarray:
        return cv2.absdiff(self.predicted, self.now)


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
        mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(view))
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
