"""From a small score map to a mask whose outline follows the source's own edges.

This is the fast guided filter (He and Sun 2015): the score is fitted as a local linear function of
luma on the small picture, and that function is applied to the large one. To spare the cost of enlarging
whole maps, the large picture is cut into tiles. Most lie clearly in or out and are filled at once; only
those that the outline crosses get the filter.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from focustrack.picture.geometry import resize, size_of
from focustrack.picture.pixels import Pixels

TILE = 16
FLATNESS = 6.0  # grey levels; fainter edges leave the outline where it is
CLEARLY_OUT, CLEARLY_IN = 0.42, 0.58


class _Axis(NamedTuple):
    """The tiles along one axis. Each is enlarged from a window of the small map."""

    starts: np.ndarray  # in the large picture; the last tile overlaps its neighbour so as to be whole
    window_starts: np.ndarray  # in the small map
    weights: np.ndarray  # tiles x tile length x window length, of linear interpolation


@lru_cache(maxsize=8)
def _axis(large: int, small: int) -> _Axis:
    tile = min(TILE, large)
    starts = np.minimum(np.arange(0, large, tile), large - tile)
    positions = np.clip((starts[:, None] + np.arange(tile) + 0.5) * small / large - 0.5, 0, small - 1)
    window = min(small, int((np.ceil(positions[:, -1]) - np.floor(positions[:, 0])).max()) + 1)
    window_starts = np.minimum(positions[:, 0].astype(int), small - window)
    distance = np.abs(positions[..., None] - window_starts[:, None, None] - np.arange(window))
    return _Axis(starts, window_starts, np.maximum(1 - distance, 0).astype(np.float32))


class _Tiling:
    """Moves values between a small map, a large picture, and a stack of its tiles chosen by row and column."""

    def __init__(self, large: tuple[int, ...], small: tuple[int, ...]) -> None:
        self._large = large
        self._down, self._across = map(_axis, large, small)
        self._tile, self._window = zip(self._down.weights.shape[1:], self._across.weights.shape[1:], strict=True)

    def extremes(self, small: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most of the values that each tile draws on."""
        kernel, at = np.ones(self._window, np.uint8), np.ix_(self._down.window_starts, self._across.window_starts)
        return cv2.erode(small, kernel, anchor=(0, 0))[at], cv2.dilate(small, kernel, anchor=(0, 0))[at]

    def filled(self, per_tile: np.ndarray) -> np.ndarray:
        height, width = self._large
        return per_tile.repeat(TILE, axis=1)[:, :width].take(np.arange(height) // TILE, axis=0)

    def enlarged(self, maps: Iterable[np.ndarray], rows: np.ndarray, columns: np.ndarray) -> list[np.ndarray]:
        """Bilinear enlargement is a matrix product on each side of the window."""
        corners = self._down.window_starts[rows], self._across.window_starts[columns]
        left, right = self._down.weights[rows], np.ascontiguousarray(self._across.weights[columns].transpose(0, 2, 1))
        return [left @ sliding_window_view(small, self._window)[corners] @ right for small in maps]

    def take(self, large: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return sliding_window_view(large, self._tile)[self._down.starts[rows], self._across.starts[columns]]

    def put(self, large: np.ndarray, rows: np.ndarray, columns: np.ndarray, tiles: np.ndarray) -> None:
        windows = sliding_window_view(large, self._tile, writeable=True)
        windows[self._down.starts[rows], self._across.starts[columns]] = tiles


def _linear_fit(pixels: Pixels, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Slope and level such that slope * luma > level inside the mask."""
    luma = pixels.working_luma.astype(np.float32)
    # Texture that halving hides still counts as variance, or it would speckle the outline.
    guide, squares = resize(luma, size_of(score)), resize(luma * luma, size_of(score))
    mean_guide, mean_score, mean_product, mean_square = (
        cv2.blur(values, (3, 3)) for values in (guide, score, guide * score, squares)
    )
    slope = (mean_product - mean_guide * mean_score) / (mean_square - mean_guide * mean_guide + FLATNESS**2)
    return slope, slope * mean_guide - mean_score + 0.5


def draw_mask(pixels: Pixels, score: np.ndarray) -> np.ndarray:
    """A source-sized boolean mask from a score of the size of `half_luma`."""
    tiling = _Tiling(pixels.luma.shape, score.shape)
    least, most = tiling.extremes(score)
    solid = least > CLEARLY_IN
    mask = tiling.filled(solid)
    rows, columns = np.nonzero((most > CLEARLY_OUT) & ~solid)
    slopes, levels = tiling.enlarged(_linear_fit(pixels, score), rows, columns)
    slopes *= tiling.take(pixels.luma, rows, columns)
    tiling.put(mask, rows, columns, slopes > levels)
    return mask
