"""Contrast and Haar energy of square blocks (Rafiee 2013, section 3.3)."""

import cv2
import numpy as np

from focustrack.picture.geometry import resize

ENERGY_FLOOR = 0.25  # grey levels; about what rounding to eight bits leaves


def block_means(picture: np.ndarray, block: int) -> np.ndarray:
    return resize(picture, (picture.shape[1] // block, picture.shape[0] // block))


def haar_power(grey: np.ndarray, block: int) -> np.ndarray:
    """Mean square of the horizontal, vertical and diagonal Haar details: rows x columns x 3."""
    top, bottom = grey[0::2], grey[1::2]
    sums, steps = (
        combine(top, bottom, dtype=cv2.CV_32F).reshape(len(top), -1, 2) for combine in (cv2.add, cv2.subtract)
    )
    bands = steps[..., 0] + steps[..., 1], sums[..., 0] - sums[..., 1], steps[..., 0] - steps[..., 1]
    return np.dstack([block_means(band * band, block // 2) for band in bands]) / 4


def block_features(grey: np.ndarray, block: int) -> tuple[np.ndarray, np.ndarray]:
    """Features of parent blocks (side 2 x `block`) and child blocks, each rows x columns x 2.

    Both features have fixed scales of about the same spread, so that a mixture fitted to one
    frame means the same on the next. Sides must be multiples of the parent's.
    """
    rows = grey.reshape(grey.shape[0] // block, block, -1)
    high, low = (
        pick(pick(rows, axis=1).reshape(len(rows), -1, block), axis=2).astype(np.float32) for pick in (np.max, np.min)
    )
    power = haar_power(grey, block)

    def of_parents(values: np.ndarray, pick: np.ufunc) -> np.ndarray:
        pairs = pick(values[0::2], values[1::2])
        return pick(pairs[:, 0::2], pairs[:, 1::2])

    def features(high: np.ndarray, low: np.ndarray, power: np.ndarray) -> np.ndarray:
        contrast = (high - low) / (high + low + 32)  # the offset keeps noise in the blacks small
        return np.dstack([2 * contrast, np.log(np.sqrt(power.min(axis=2)) + ENERGY_FLOOR)])

    parents = of_parents(high, np.maximum), of_parents(low, np.minimum), of_parents(power, np.add) / 4
    return features(*parents), features(high, low, power)
