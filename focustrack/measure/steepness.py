"""How much of its slope an edge loses to a second blur. A sharp edge loses much and a soft one little, whatever
their contrast; a plain area says nothing."""

from typing import NamedTuple

import cv2
import numpy as np

from focustrack.measure.blocks import block_means

CLEAR_SLOPE = 10.0  # grey levels over two pixels; an edge of this slope has half a vote
GRAIN_DISCOUNT = 0.64  # grain raises a cell's mean slope more than its steepest
SOFT, SHARP = 0.08, 0.2  # the logarithm of the loss; beyond these, more says nothing new


class Steepness(NamedTuple):
    """All maps have one value a cell."""

    sharpness: np.ndarray  # from 0 to 1
    weight: np.ndarray  # from 0 to 1; 0 off the crest of an edge
    coarse_slope: np.ndarray  # the mean after the second blur, in grey levels over two pixels


def gradient(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Across and down, each over two pixels."""
    return cv2.Sobel(values, -1, 1, 0, ksize=1), cv2.Sobel(values, -1, 0, 1, ksize=1)


def edge_steepness(grey: np.ndarray, cell: int) -> Steepness:
    fine = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 0.6)
    slopes = [cv2.magnitude(*gradient(level)) for level in (fine, cv2.GaussianBlur(fine, (7, 7), 1.0))]
    square = np.ones((cell, cell), np.uint8)
    fine_peak, coarse_peak = (cv2.dilate(slope, square, anchor=(0, 0))[::cell, ::cell].copy() for slope in slopes)
    fine_mean, coarse_mean = (block_means(slope, cell) for slope in slopes)
    loss = np.log((fine_peak + 1) / (coarse_peak + 1)) - GRAIN_DISCOUNT * np.log((fine_mean + 1) / (coarse_mean + 1))
    on_crest = coarse_peak > 0.8 * cv2.dilate(coarse_peak, np.ones((3, 3), np.uint8))
    weight = on_crest * coarse_peak**2 / (coarse_peak**2 + CLEAR_SLOPE**2)
    return Steepness(np.clip((loss - SOFT) / (SHARP - SOFT), 0, 1), weight, coarse_mean)
