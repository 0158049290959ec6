"""Scores that are wrong in the ways that a method's are: smoothed, shifted in lumps, and drawn round loose hair."""

import cv2
import numpy as np
from degrade import log_uniform
from matte.fur import smooth_noise
from numpy.random import Generator


def rough_score(rng: Generator, alpha: np.ndarray, roughness: float) -> np.ndarray:
    """From the true alpha of each cell. Lengths are in cells."""
    side, habit = len(alpha), rng.random()
    inside = (cv2.GaussianBlur(alpha, (0, 0), roughness * log_uniform(rng, 0.8, 3.5)) > rng.uniform(0.35, 0.65)).view(
        np.uint8
    )
    if habit < 0.75:
        span = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(roughness * log_uniform(rng, 4, 20)) + 1,) * 2)
        strands = (alpha > rng.uniform(0.015, 0.1)) & (smooth_noise(rng, side, 3) > rng.uniform(-3, -0.2))
        inside = cv2.morphologyEx(inside | strands, cv2.MORPH_CLOSE, span)
        inside = cv2.medianBlur(cv2.dilate(inside, np.ones((rng.choice((1, 3)),) * 2)), 3)
    depth = cv2.distanceTransform(inside, cv2.DIST_L2, 3) - cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3)
    error = roughness * log_uniform(rng, 0.7, 3.5)
    lumps = smooth_noise(rng, side, int(rng.integers(3, 9)))
    shift = error * (0.5 * lumps + 0.22 * lumps**3 + 0.4 * smooth_noise(rng, side, 16) + rng.normal(0.25, 0.5))
    depth = cv2.blur(depth.clip(-60, 60) + shift, (3, 3))
    return 0.5 + 0.5 * np.tanh(depth / (rng.uniform(0.6, 2) + error * rng.uniform(0, 1.2)))
