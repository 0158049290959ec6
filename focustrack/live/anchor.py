"""A point that stays on its subject, whether that is sharp or not."""

import cv2
import numpy as np

from focustrack.picture.geometry import Box, size_of
from focustrack.picture.motion import Motion
from focustrack.picture.pixels import Pixels

PATCH, REACH = 25, 5  # pixels of `half_yuv`: the side of what is remembered, and how far from the flow it is looked for
SMOOTHING = 2.0  # so much that a change of focus hardly shows
ALIKE, FOUND_AGAIN = 0.55, 0.35  # the most that a patch may differ, over its own contrast
LEAST_CONTRAST = 26.0
MEMORY = 0.4  # seconds in which a turning subject's new look is learned

_BELL = cv2.getGaussianKernel(PATCH, PATCH / 4, cv2.CV_32F)
_WEIGHTS = np.dstack([_BELL @ _BELL.T] * 3)


class Anchor:
    """The flow moves it, and the look of the place keeps it from drifting, or from leaving with a passer-by."""

    def __init__(self, pixels: Pixels, place: np.ndarray) -> None:
        self.place = place  # shares of the picture
        self.seen = True
        self._look = self._patch(_smooth(pixels))

    def follow(self, pixels: Pixels, motion: Motion | None, elapsed: float) -> None:
        view, size = _smooth(pixels), np.array(size_of(pixels.half_yuv))
        area, most = Box(0, 0, *size), FOUND_AGAIN
        if self.seen and motion:
            self.place = (self.place + motion.shift_of(self.place, 0.4 * PATCH / size)).clip(0, 0.999)
            area, most = area.window(area.point_at(self.place), (2 * REACH + 1,) * 2), ALIKE
        around = view[area.y : area.y + area.height + PATCH - 1, area.x : area.x + area.width + PATCH - 1]
        errors = cv2.matchTemplate(around, self._look, cv2.TM_SQDIFF, mask=np.sqrt(_WEIGHTS))
        # In a plain area every place matches, so the nearest wins.
        rows, columns = np.indices(errors.shape)
        away = np.hypot(columns + area.x + 0.5 - self.place[0] * size[0], rows + area.y + 0.5 - self.place[1] * size[1])
        errors = np.sqrt(errors.clip(0)) / self._contrast
        best = np.unravel_index(np.argmin(errors + 0.04 * np.sqrt(away)), errors.shape)
        self.seen = bool(errors[best] < most)
        if self.seen:
            if away[best] > 1:
                self.place = (np.add(area[:2], best[::-1]) + 0.5) / size
            self._look += min(1.0, elapsed / MEMORY) * (self._patch(view) - self._look)

    @property
    def _contrast(self) -> float:
        mean = (self._look * _WEIGHTS).sum(axis=(0, 1))
        return float(np.hypot(np.sqrt(((self._look - mean) ** 2 * _WEIGHTS).sum()), LEAST_CONTRAST))

    def _patch(self, view: np.ndarray) -> np.ndarray:
        x, y = self.place * np.subtract(size_of(view), PATCH - 1) - 0.5 + PATCH // 2
        return cv2.merge([cv2.getRectSubPix(plane, (PATCH, PATCH), (x, y)) for plane in cv2.split(view)])


def _smooth(pixels: Pixels) -> np.ndarray:
    """With a margin, so that a patch fits round every point. Colour counts for more, and exposure for nothing."""
    view = cv2.GaussianBlur(pixels.half_yuv, (0, 0), SMOOTHING)
    gains = np.array([110 / max(cv2.mean(view)[0], 40), 2, 2], np.float32)
    return np.pad(view * gains, [(PATCH // 2,) * 2, (PATCH // 2,) * 2, (0, 0)], "edge")
