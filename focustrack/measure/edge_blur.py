"""The blur of single edges, from the profile across each.

Across a step edge blurred by a Gaussian of sigma s, the slope is a bell of the same sigma, whatever the
contrast. So the bell's width gives the blur. It is taken at three smoothings of the profile: the
coarsest survives noise, and the finest resolves a sharp edge.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from focustrack.measure.noise import noise_level

SMOOTHINGS = np.array([2.4, 1.2, 0.6], np.float32)  # sigmas, coarse to fine
ALONG_EDGE = np.array([-1.5, 0, 1.5], np.float32)  # three profiles side by side are averaged
HALF_HEIGHT_WIDTH = 2.355  # of a Gaussian with sigma 1
SAMPLING_VARIANCE = 0.25  # what interpolating and differencing add to the profile
LINE_WIDENING, NOISE_WIDENING = 0.55, 1.0  # fitted on photos with known added blur
LEAST_SIGMA = 0.25
LEAST_SIGNAL = 8.0  # times the noise
LARGEST_PRODUCT = 250_000  # multiplications; more would wake the BLAS library's threads


class Bells(NamedTuple):
    """The main peak of each slope profile. Every array is smoothings x edges."""

    height: np.ndarray
    width: np.ndarray  # at half the height
    whole: np.ndarray  # it falls to half on both sides within the profile
    rebound: np.ndarray  # the strongest opposite slope, as a share of the height


def edge_blur(luma: np.ndarray, points: np.ndarray, across: np.ndarray, reach: int, least_step: float) -> np.ndarray:
    """Sigma in pixels of `luma` for each point; infinite where the edge is too wide or too faint to measure.

    `across` holds unit vectors from dark to bright, and the profile runs `reach` pixels each way.
    """
    if not len(points):
        return np.empty(0, np.float32)
    offsets, to_slopes, noise_gain = _slope_filters(reach)
    profiles = _profiles(luma, points, across, offsets)
    parts = np.array_split(profiles, profiles.size * to_slopes.shape[2] // LARGEST_PRODUCT + 1)
    bells = _bells(np.concatenate([part @ to_slopes for part in parts], axis=1))
    signal = bells.height / (max(noise_level(luma), 0.5) * noise_gain[:, None])

    # The flank of a thin line is narrower than a step; the slope that turns back gives it away.
    spread = bells.width * (1 + LINE_WIDENING * bells.rebound) / HALF_HEIGHT_WIDTH
    # The narrowest of many noisy widths is too narrow, so each is widened by its uncertainty.
    spread *= 1 + NOISE_WIDENING / np.maximum(signal, 1)
    # Variances add, so what the smoothing and sampling brought can be taken away.
    sigma = np.sqrt(np.maximum(spread**2 - SMOOTHINGS[:, None] ** 2 - SAMPLING_VARIANCE, LEAST_SIGMA**2))

    trusted = bells.whole & (signal > LEAST_SIGNAL)
    trusted[0] &= bells.height[0] * bells.width[0] > least_step  # a bell's area is the height of its step
    return _finest_trusted(sigma, trusted)


@cache
def _slope_filters(reach: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sample offsets, the matrix from samples to slopes at each smoothing, and its gain on noise."""
    steps = np.arange(-reach, reach + 1, dtype=np.float32)
    across, along = np.meshgrid(steps, ALONG_EDGE)
    offsets = np.stack([np.ones(across.size, np.float32), across.ravel(), along.ravel()])
    between = steps[:-1] + 0.5
    smooth = np.exp(-0.5 * ((between[:, None] - between) / SMOOTHINGS[:, None, None]) ** 2)
    smooth /= smooth.sum(axis=1, keepdims=True)
    filters = np.diff(np.eye(len(steps)), axis=1) @ smooth
    filters = (np.tile(filters, (1, len(ALONG_EDGE), 1)) / len(ALONG_EDGE)).astype(np.float32)
    return offsets, filters, np.linalg.norm(filters[:, :, reach], axis=1)


def _profiles(luma: np.ndarray, points: np.ndarray, across: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Edges x samples. Each sample is at the point, plus a step across the edge and one along it."""
    x = np.stack([points[:, 0], across[:, 0], -across[:, 1]], axis=1) @ offsets
    y = np.stack([points[:, 1], across[:, 1], across[:, 0]], axis=1) @ offsets
    return cv2.remap(luma, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)


def _bells(profiles: np.ndarray) -> Bells:
    """From slopes of shape smoothings x edges x length."""
    length = profiles.shape[2]
    slopes = profiles.reshape(-1, length)
    row, place = np.arange(len(slopes)), np.arange(length, dtype=np.int16)
    margin = length // 4  # a peak further out belongs to another edge
    top = slopes[:, margin:-margin].argmax(axis=1) + margin
    height = np.maximum(slopes[row, top], 1e-3)

    # The nearest sample under half the height, on each side of the top.
    low, after = slopes < height[:, None] / 2, place > top.astype(np.int16)[:, None]
    right = (low & after).argmax(axis=1)
    left = length - 1 - (low & ~after)[:, ::-1].argmax(axis=1)
    whole = (left < top) & (top < right)
    left, right = np.where(whole, left, 0), np.where(whole, right, 1)

    def overshoot(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
        """How far that sample lies beyond the crossing itself."""
        below = slopes[row, outer]
        return (height / 2 - below) / np.maximum(slopes[row, inner] - below, 1e-6)

    width = right - left - overshoot(left, left + 1) - overshoot(right, right - 1)
    rebound = np.clip(-slopes[row, slopes.argmin(axis=1)] / height, 0, 1)
    return Bells(*(values.reshape(profiles.shape[:2]) for values in (height, width, whole, rebound)))


def _finest_trusted(sigma: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    """A finer smoothing is asked only where the coarser shows an edge narrower than itself, as grain is fine too."""
    result = np.where(trusted[0], sigma[0], np.inf)
    for finer, coarser_smoothing in enumerate(SMOOTHINGS[:-1], start=1):
        # With no finer reading, nothing under half the smoothing can be claimed.
        refined = np.where(trusted[finer], sigma[finer], np.maximum(result, coarser_smoothing / 2))
        result = np.where(result < coarser_smoothing, refined, result)
    return result
