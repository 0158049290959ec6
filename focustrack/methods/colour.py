"""Colour evidence: which colours belong to the subject, and where its edges run."""

import cv2
import numpy as np

BITS = 4


def colour_log_odds(rgb: np.ndarray, subject: np.ndarray, background: np.ndarray) -> np.ndarray:
    """For each pixel, how much more usual its colour is under one weight map than the other.

    The weight maps may be smaller than the picture by a whole factor.
    """
    levels = (rgb >> (8 - BITS)).astype(np.uint16)
    bins = (levels[..., 0] << 2 * BITS) | (levels[..., 1] << BITS) | levels[..., 2]

    step = len(rgb) // len(subject)
    sampled = bins[::step, ::step].ravel().astype(np.intp)

    def log_share(weights: np.ndarray) -> np.ndarray:
        counts = np.bincount(sampled, weights.ravel(), 1 << 3 * BITS)
        return np.log(counts / (counts.sum() + 1e-6) + 2e-4)

    return (log_share(subject) - log_share(background)).astype(np.float32).take(bins)


def spread_within_edges(values: np.ndarray, rgb: np.ndarray, radius: int, colour_sigma: float) -> np.ndarray:
    """Average a float32 map among nearby pixels of like colour: a joint bilateral filter on a sparse grid."""
    height, width = values.shape
    guide, padded = (cv2.copyMakeBorder(a, radius, radius, radius, radius, cv2.BORDER_REFLECT) for a in (rgb, values))
    likeness = np.exp(-np.arange(256, dtype=np.float32) / colour_sigma)
    total, weight = values.copy(), np.ones_like(values)
    for turn in np.arange(16):
        reach = radius * (1, 0.5)[turn % 2]
        x, y = (radius + round(reach * f(turn * np.pi / 8)) for f in (np.cos, np.sin))
        window = np.s_[y : y + height, x : x + width]
        alike = cv2.LUT(cv2.cvtColor(cv2.absdiff(rgb, guide[window]), cv2.COLOR_RGB2GRAY), likeness)
        cv2.accumulateProduct(alike, padded[window], total)
        weight += alike
    return total / weight
