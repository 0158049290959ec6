"""From a small score map to a mask whose outline follows the source's own edges.

This is the fast guided filter (He and Sun 2015): the score is fitted as a local linear function of
luma on the small picture, and that function is applied to the large one. It is applied only in the
tiles that the outline crosses.
"""

from functools import lru_cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided

from focustrack.picture.pixels import Pixels, resize, size_of

TILE = 32
FLATNESS = 6.0  # grey levels; fainter edges leave the outline where it is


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


def _windows(picture: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A writable view of every window, indexed by its top left corner."""
    corners = picture.shape[0] - shape[0] + 1, picture.shape[1] - shape[1] + 1
    return as_strided(picture, corners + shape, picture.strides * 2)


def draw_mask(pixels: Pixels, score: np.ndarray) -> np.ndarray:
    """A source-sized boolean mask from a score of the size of `half_luma`."""
    slope, level = _linear_fit(pixels, score)
    height, width = pixels.luma.shape
    (tops, first_rows, down), (lefts, first_columns, across) = map(_axis, (height, width), slope.shape)
    window, tile = (down.shape[2], across.shape[2]), (down.shape[1], across.shape[1])
    kernel = np.ones(window, np.uint8)
    most, least = (
        extreme(score, kernel, anchor=(0, 0))[first_rows][:, first_columns] for extreme in (cv2.dilate, cv2.erode)
    )
    solid = least > 0.58
    mask = solid.repeat(TILE, axis=1)[:, :width].take(np.arange(height) // TILE, axis=0)

    rows, columns = np.nonzero((most > 0.42) & ~solid)
    left, right = down[rows], np.ascontiguousarray(across[columns].transpose(0, 2, 1))
    slopes, levels = (
        left @ _windows(values, window)[first_rows[rows], first_columns[columns]] @ right for values in (slope, level)
    )
    slopes *= _windows(pixels.luma, tile)[tops[rows], lefts[columns]]
    _windows(mask, tile)[tops[rows], lefts[columns]] = slopes > levels
    return mask
