"""How the picture moved since the last frame."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from focustrack.pixels import Pixels, Size, resize, size_of


@cache
def _grid(size: Size) -> np.ndarray:
    return np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))


@dataclass(frozen=True, eq=False)
class Motion:
    """`flow` points from each pixel of `now` to where it was in `before`."""

    before: np.ndarray
    now: np.ndarray
    flow: np.ndarray

    def carry(self, values: np.ndarray) -> np.ndarray:
        """Move a map of the last frame onto this one. It may be any multiple or part of the view's size."""
        size = size_of(values)
        origins = cv2.scaleAdd(resize(self.flow, size), size[0] / self.flow.shape[1], _grid(size))
        return cv2.remap(values, origins, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.carry(self.before)


class MotionEstimator:
    def __init__(self) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(P["fs"])
        self._flow.setPatchStride(P["stride"])
        self._flow.setGradientDescentIterations(P["gd"])
        self._before: np.ndarray | None = None

    def update(self, pixels: Pixels) -> Motion | None:
        """None for the first frame."""
        width, height = size_of(pixels.working_luma)
        view = resize(pixels.working_luma, (width // 2, height // 2))
        # Levels are evened out, so that a fade, a flash or a flat profile is not taken for change.
        mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(view))
        gain = 48 / max(deviation, 8)
        view = cv2.addWeighted(view, gain, view, 0, 128 - gain * mean)
        before, self._before = self._before, view
        if before is None:
            return None
        return Motion(before, view, self._flow.calc(view, before, None))  # type: ignore[call-overload]
P=dict(fs=1,stride=4,gd=8)
