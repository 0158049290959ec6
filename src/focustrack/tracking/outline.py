"""From a small score map to a mask whose outline follows the source's own edges.

This is the fast guided filter (He and Sun 2015): the score is fitted as a local linear function of
luma on the small picture, and that function is applied to the large one. It is applied only in the
tiles that the outline crosses.
"""

from functools import lru_cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from focustrack.pixels import Pixels, resize, size_of

TILE = 32
FLATNESS = 6.0  # grey levels; fainter edges leave the outline where it is


def _linear_fit(luma: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Slope and offset, at half the size, such that slope * luma + offset > 0 inside the mask."""
    half = luma.shape[1] // 2, luma.shape[0] // 2

    def local_mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(resize(values, half), (3, 3))

    guide = luma.astype(np.float32)
    mean_guide, mean_score = local_mean(guide), local_mean(score)
    covariance = local_mean(guide * score) - mean_guide * mean_score
    slope = covariance / (local_mean(guide * guide) - mean_guide * mean_guide + FLATNESS**2)
    return slope, mean_score - slope * mean_guide - 0.5


@lru_cache(maxsize=8)
def _axis(large: int, small: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each tile along an axis: its start, its window's start on the small grid, and the weights."""
    tile = min(TILE, large)
    starts = np.minimum(np.arange(0, large, tile), large - tile)
    positions = np.clip((starts[:, None] + np.arange(tile) + 0.5) * small / large - 0.5, 0, small - 1)
    window = min(small, int((np.ceil(positions[:, -1]) - np.floor(positions[:, 0])).max()) + 1)
    firsts = np.minimum(positions[:, 0].astype(int), small - window)
    distance = np.abs(positions[..., None] - firsts[:, None, None] - np.arange(window))
    return starts, firsts, np.maximum(1 - distance, 0).astype(np.float32)


def draw_mask(pixels: Pixels, score: np.ndarray, mask: np.ndarray) -> None:
    """Fill the empty, source-sized `mask` from a score at the working size."""
    slope, offset = _linear_fit(pixels.working_luma, score)
    (tops, first_rows, down), (lefts, first_columns, across) = map(_axis, mask.shape, slope.shape)
    window, tile = (down.shape[2], across.shape[2]), (down.shape[1], across.shape[1])
    coarse, kernel = resize(score, size_of(slope)), np.ones(window, np.uint8)
    most, least = (
        extreme(coarse, kernel, anchor=(0, 0))[np.ix_(first_rows, first_columns)]
        for extreme in (cv2.dilate, cv2.erode)
    )
    tiles = sliding_window_view(mask, tile, writeable=True)  # type: ignore[call-overload]
    rows, columns = np.nonzero(least > 0.6)
    tiles[tops[rows], lefts[columns]] = True

    rows, columns = np.nonzero((most > 0.4) & (least <= 0.6))
    left, right = down[rows], across[columns].transpose(0, 2, 1)
    slopes, offsets = (
        left @ sliding_window_view(values, window)[first_rows[rows], first_columns[columns]] @ right  # type: ignore[call-overload]
        for values in (slope, -offset)
    )
    slopes *= sliding_window_view(pixels.luma, tile)[tops[rows], lefts[columns]]  # type: ignore[call-overload]
    tiles[tops[rows], lefts[columns]] = slopes > offsets
