"""The edges of a picture. They are found at the working size, and measured in source pixels."""

import cv2
import numpy as np

from focustrack.measure.edge_blur import edge_blur
from focustrack.picture.edges import Edges
from focustrack.picture.geometry import size_of
from focustrack.picture.pixels import Pixels

CELL = 16  # each square of the working picture offers its strongest edge
REACH = 13  # pixels of profile each way
LEAST_STEP = 0.05  # of the picture's range; fainter steps may be a codec's banding
ENOUGH = 24  # edges for a reading of blur
LEAST_WIDE_SIGMA = 3  # of an edge that did not fit the profile


class EdgeSurvey:
    """Measures edges as they are asked for, strongest first, and none of them twice."""

    def __init__(self, pixels: Pixels) -> None:
        self._luma, self._small = pixels.luma, pixels.working_luma
        self._points, self._normals = edge_candidates(self._small)
        self._zoom = np.array(pixels.size, np.float32) / np.array(size_of(self._small), np.float32)
        self._least_step = LEAST_STEP * float(np.ptp(self._small[::4, ::4]))
        self._sigma = np.empty(0, np.float32)

    def edges(self, count: int | None = None, however_wide: bool = False) -> Edges:
        """The measurable ones among the `count` strongest, or among all.

        Edges too wide for the profile are measured on smaller pictures, if asked or if too few others are left.
        """
        sigma = self._measured(len(self._points) if count is None else count)
        points, normals = self._points[: len(sigma)], self._normals[: len(sigma)]
        self._measure_wide(sigma, points, normals, len(sigma) if however_wide else ENOUGH)
        return Edges(*self._shares(points), sigma).where(np.isfinite(sigma))

    def _shares(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, y = ((points + 0.5) / size_of(self._small)).T
        return x, y

    def _measured(self, count: int) -> np.ndarray:
        new = slice(len(self._sigma), count)
        self._sigma = np.concatenate([self._sigma, self._at_source_size(self._points[new], self._normals[new])])
        return self._sigma[:count].copy()

    def _at_source_size(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        across = normals / self._zoom
        across /= np.hypot(across[:, :1], across[:, 1:])
        reach = max(REACH, round(1.5 * float(self._zoom.max())))  # a point is known only to a small pixel
        return edge_blur(self._luma, (points + 0.5) * self._zoom - 0.5, across, reach, self._least_step)

    def _measure_wide(self, sigma: np.ndarray, points: np.ndarray, normals: np.ndarray, enough: int) -> None:
        level, factor = self._small, float(self._zoom.mean())
        while (wide := np.isinf(sigma)).any() and np.isfinite(sigma).sum() < enough and min(level.shape) >= 32:
            if factor > 1.5:  # else this level would only repeat the source
                coarse = factor * edge_blur(level, points[wide], normals[wide], REACH, self._least_step)
                sigma[wide] = np.maximum(coarse, LEAST_WIDE_SIGMA)
            level, points, factor = cv2.pyrDown(cv2.pyrDown(level)), points / 4, factor * 4


def edge_candidates(small: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's strongest edge, strongest first: positions, and unit vectors from dark to bright."""
    dx, dy = cv2.spatialGradient(small)
    strength = cv2.add(cv2.convertScaleAbs(dx[::2], alpha=0.2), cv2.convertScaleAbs(dy[::2], alpha=0.2))
    strength[:2] = strength[-1:] = strength[:, :3] = strength[:, -3:] = 0
    rows, columns = small.shape[0] // CELL, small.shape[1] // CELL
    cells = strength.reshape(rows, CELL // 2, columns, CELL).swapaxes(1, 2).reshape(rows * columns, -1)
    best = cells.argmax(axis=1)
    peak = cells[np.arange(len(best)), best].astype(np.int16)
    chosen = np.argsort(-peak, kind="stable")[: np.count_nonzero(peak)]
    y = chosen // columns * CELL + best[chosen] // CELL * 2
    x = chosen % columns * CELL + best[chosen] % CELL
    normals = np.stack([dx[y, x], dy[y, x]], axis=1).astype(np.float32)
    return np.stack([x, y], axis=1).astype(np.float32), normals / np.hypot(normals[:, :1], normals[:, 1:])
