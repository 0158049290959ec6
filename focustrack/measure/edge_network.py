"""What a look round an edge shows, that its profile cannot. docs/model-card.md says how the network was trained."""

from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from focustrack.measure.network import open_session
from focustrack.picture.pixels import Pixels

PATCH, WIDER = 32, 4  # pixels to a side; the second patch shows so many times more
LONGEST_SIDE = 2600  # a larger picture is halved first
GRAPHIC_FROM = -0.5  # log odds; losing a true edge costs little, and keeping a false one hides a miss
MISLED_BY = (1.2, 1.1)  # times, and then pixels


class Opinions(NamedTuple):
    """One entry an edge. All but `sigma` are log odds."""

    sigma: np.ndarray  # of the picture itself, under any grain, sharpening or lights, in source pixels
    graphic: np.ndarray  # laid over the picture
    smeared: np.ndarray  # by movement
    enlarged: np.ndarray  # and as sharp as its smaller source allows

    @property
    def is_graphic(self) -> np.ndarray:
        return self.graphic > GRAPHIC_FROM

    def least_sigma(self, by_profile: np.ndarray) -> np.ndarray:
        """0, unless the profile, which is the finer measure, is so much narrower that grain or a rim made it."""
        return self.sigma * (self.sigma > MISLED_BY[0] * by_profile + MISLED_BY[1])


@cache
def _session() -> Any:
    return open_session("edges.onnx", "cpu", threads=1)


class EdgeNetwork:
    """For one picture. Places are shares of it."""

    def __init__(self, pixels: Pixels) -> None:
        self._zoom = 2 ** ((max(pixels.size) - 1) // LONGEST_SIDE).bit_length()
        sizes = (
            (max(1, pixels.size[0] // by), max(1, pixels.size[1] // by)) for by in (self._zoom, WIDER * self._zoom)
        )
        self._levels = [pixels.small_luma(size) for size in sizes]

    def __call__(self, x: np.ndarray, y: np.ndarray) -> Opinions:
        log_sigma, *odds = _session().run(None, {"patches": self.patches(x, y)})[0].T
        return Opinions(np.exp(log_sigma) * self._zoom, *odds)

    def patches(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Edges x 2 x rows x columns."""
        found = []
        for luma in self._levels:
            rows, columns = (y * len(luma)).astype(int) - PATCH // 2, (x * luma.shape[1]).astype(int) - PATCH // 2
            if min(luma.shape) < PATCH:
                luma = cv2.copyMakeBorder(luma, PATCH, PATCH, PATCH, PATCH, cv2.BORDER_REPLICATE)
                rows, columns = rows + PATCH, columns + PATCH
            windows = sliding_window_view(luma, (PATCH, PATCH))
            found.append(windows[rows.clip(0, len(windows) - 1), columns.clip(0, windows.shape[1] - 1)])
        return np.stack(found, axis=1)
