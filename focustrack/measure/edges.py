"""Absolute defocus, from the width of edges in source pixels.

Across a step edge blurred by a Gaussian of sigma s, the slope is a Gaussian of the same sigma,
whatever the contrast. Edges are found on the small picture and measured on the large one.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from focustrack.picture.pixels import Pixels, size_of

EDGES_MEASURED = 160  # for a reading of blur; `sharpest` is calibrated on this many
CELL = 16  # each square of the working picture offers its strongest edge
SCALES = np.array([2.4, 1.2, 0.6], np.float32)  # smoothing of the profile, coarse to fine
ALONG_EDGE = np.array([-1.5, 0, 1.5], np.float32)
HALF_HEIGHT_WIDTH = 2.355  # of a Gaussian with sigma 1
SAMPLING_VARIANCE = 0.25  # what interpolating and differencing add to the profile
LINE_WIDENING, NOISE_WIDENING = 0.55, 1.0  # fitted on photos with known added blur
LEAST_SIGMA = 0.25
LEAST_SIGNAL = 8.0  # times the noise
LEAST_STEP = 0.05  # of the picture's range; fainter steps may be a codec's banding


@dataclass(frozen=True, eq=False)
class Edges:
    """Measurable edges: where they are, as shares of width and height, and their sigma."""

    x: np.ndarray
    y: np.ndarray
    sigma: np.ndarray

    def inside(self, mask: np.ndarray) -> np.ndarray:
        """The value of a map of any size at each edge."""
        return mask[(self.y * mask.shape[0]).astype(int), (self.x * mask.shape[1]).astype(int)]


def sharpest(sigma: np.ndarray) -> float | None:
    """The blur of the sharpest part. A few edges are averaged, so that no stray one decides."""
    if len(sigma) < 3:
        return None
    count = max(3, min(18, len(sigma) // 4))
    return float(np.sort(sigma)[count // 3 : count].mean())


def noise_level(luma: np.ndarray) -> float:
    """The deviation of the noise, from pixel differences on a sparse grid."""
    step = max(2, round((luma.size / 2500) ** 0.5))
    if min(luma.shape) < 3:
        return 0.0
    corners = [luma[y : y - 2 or None : step, x : x - 2 or None : step] for y in (0, 2) for x in (0, 2)]
    diagonal = np.abs(corners[0].astype(np.int16) - corners[1] - corners[2] + corners[3]).ravel()
    quiet = np.sort(diagonal)[: max(1, len(diagonal) // 2)]
    return float(quiet.mean()) / (2 * 0.325)  # the mean of the lower half of |N(0, 1)| is 0.325


def measure_edges(pixels: Pixels, limit: int | None = None) -> Edges:
    """Measure the `limit` strongest edges, or one for every cell."""
    small, luma = pixels.working_luma, pixels.luma
    points, normals = _strongest_edges(small, limit)
    zoom = np.array(size_of(luma), np.float32) / np.array(size_of(small), np.float32)
    across = normals / zoom
    across /= np.hypot(across[:, :1], across[:, 1:])
    reach = max(13, round(1.5 * float(zoom.max())))
    least_step = LEAST_STEP * float(np.ptp(small[::4, ::4]))
    sigma = _edge_widths(luma, (points + 0.5) * zoom - 0.5, across, reach, least_step)
    level, factor = small, float(zoom.mean())
    at = points
    # Edges too wide for the profile are measured again on smaller pictures.
    while (wide := np.isinf(sigma)).any() and np.isfinite(sigma).sum() < 24 and min(level.shape) >= 32:
        if factor > 1.5:
            coarse = factor * _edge_widths(level, at[wide], normals[wide], 13, least_step)
            sigma[wide] = np.maximum(coarse, 3)
        level, at, factor = cv2.pyrDown(cv2.pyrDown(level)), at / 4, factor * 4
    found = np.isfinite(sigma)
    x, y = ((points[found] + 0.5) / size_of(small)).T
    return Edges(x, y, sigma[found])


def _strongest_edges(small: np.ndarray, limit: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Positions, and unit vectors from dark to bright."""
    dx, dy = cv2.spatialGradient(small)
    strength = cv2.add(cv2.convertScaleAbs(dx[::2], alpha=0.2), cv2.convertScaleAbs(dy[::2], alpha=0.2))
    strength[:2] = strength[-1:] = strength[:, :3] = strength[:, -3:] = 0
    rows, columns = small.shape[0] // CELL, small.shape[1] // CELL
    cells = strength.reshape(rows, CELL // 2, columns, CELL).swapaxes(1, 2).reshape(rows * columns, -1)
    best = cells.argmax(axis=1)
    peak = cells[np.arange(len(best)), best].astype(np.int16)
    chosen = np.argsort(-peak, kind="stable")[: min(limit or len(peak), np.count_nonzero(peak))]
    y = chosen // columns * CELL + best[chosen] // CELL * 2
    x = chosen % columns * CELL + best[chosen] % CELL
    normals = np.stack([dx[y, x], dy[y, x]], axis=1).astype(np.float32)
    return np.stack([x, y], axis=1).astype(np.float32), normals / np.hypot(normals[:, :1], normals[:, 1:])


@cache
def _slope_filters(reach: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sample offsets, the matrix from samples to slopes at each scale, and its gain on noise."""
    steps = np.arange(-reach, reach + 1, dtype=np.float32)
    across, along = np.meshgrid(steps, ALONG_EDGE)
    offsets = np.stack([np.ones(across.size, np.float32), across.ravel(), along.ravel()])
    between = steps[:-1] + 0.5
    smooth = np.exp(-0.5 * ((between[:, None] - between) / SCALES[:, None, None]) ** 2)
    smooth /= smooth.sum(axis=1, keepdims=True)
    filters = np.diff(np.eye(len(steps)), axis=1) @ smooth
    filters = (np.tile(filters, (1, len(ALONG_EDGE), 1)) / len(ALONG_EDGE)).astype(np.float32)
    return offsets, filters, np.linalg.norm(filters[:, :, reach], axis=1)


def _edge_widths(luma: np.ndarray, points: np.ndarray, across: np.ndarray, reach: int, least_step: float) -> np.ndarray:
    """Sigma for each edge; infinite where it is too wide or too faint to measure."""
    if not len(points):
        return np.empty(0, np.float32)
    offsets, filters, noise_gain = _slope_filters(reach)
    x = np.stack([points[:, 0], across[:, 0], -across[:, 1]], axis=1) @ offsets
    y = np.stack([points[:, 1], across[:, 1], across[:, 0]], axis=1) @ offsets
    samples = cv2.remap(luma, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    slopes = (samples.astype(np.float32) @ filters).reshape(-1, 2 * reach)

    row, place = np.arange(len(slopes)), np.arange(2 * reach, dtype=np.int16)
    margin = reach // 2
    top = slopes[:, margin:-margin].argmax(axis=1) + margin
    peak = np.maximum(slopes[row, top], 1e-3)
    low, after = slopes < peak[:, None] / 2, place > top.astype(np.int16)[:, None]
    right = (low & after).argmax(axis=1)
    left = 2 * reach - 1 - (low & ~after)[:, ::-1].argmax(axis=1)
    closed = (left < top) & (top < right)
    left, right = np.where(closed, left, 0), np.where(closed, right, 1)

    def overshoot(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
        below = slopes[row, outer]
        return (peak / 2 - below) / np.maximum(slopes[row, inner] - below, 1e-6)

    width = right - left - overshoot(left, left + 1) - overshoot(right, right - 1)
    # The flank of a thin line is narrower than a step; the slope that turns back gives it away.
    rebound = np.clip(-slopes[row, slopes.argmin(axis=1)] / peak, 0, 1)
    spread = (width * (1 + LINE_WIDENING * rebound) / HALF_HEIGHT_WIDTH).reshape(len(SCALES), -1)
    signal = peak.reshape(spread.shape) / (max(noise_level(luma), 0.5) * noise_gain[:, None])
    # The narrowest of many noisy widths is too narrow, so each is widened by its uncertainty.
    spread *= 1 + NOISE_WIDENING / np.maximum(signal, 1)
    sigma = np.sqrt(np.maximum(spread**2 - SCALES[:, None] ** 2 - SAMPLING_VARIANCE, LEAST_SIGMA**2))
    clear = closed.reshape(sigma.shape) & (signal > LEAST_SIGNAL)
    clear[0] &= (peak * width).reshape(sigma.shape)[0] > least_step

    # A finer scale is believed only where the coarser one already shows a narrow edge.
    result = np.where(clear[0], sigma[0], np.inf)
    for finer, coarser_scale in enumerate(SCALES[:-1], start=1):
        refined = np.where(clear[finer], sigma[finer], np.maximum(result, coarser_scale / 2))
        result = np.where(result < coarser_scale, refined, result)
    return result
