"""Ranking photos by the colours of what is in focus (Graf, Kriegel and Weiler 2013, section 6)."""

from collections.abc import Hashable, Mapping
from typing import TypeVar

import cv2
import numpy as np

from focustrack.common.choices import Method
from focustrack.common.errors import RefusedError
from focustrack.jobs.api import segment
from focustrack.picture.arrays import ArrayPixels, Picture

Name = TypeVar("Name", bound=Hashable)
HUE_BINS = 12


def colour_histogram(rgb: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    """Shares of twelve hues, and of dark, middle and light grey. An empty mask stands for the whole."""
    hue, saturation, value = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV))
    hues = (hue.astype(np.int16) * HUE_BINS + 90) // 180 % HUE_BINS  # red sits in the middle of a bin
    bins = np.where((saturation < 40) | (value < 40), HUE_BINS + value // 86, hues)
    chosen = bins[mask] if mask is not None and mask.any() else bins.ravel()
    return np.bincount(chosen, minlength=HUE_BINS + 3) / len(chosen)


def rank_by_colour(
    query: Picture,
    photos: Mapping[Name, Picture],
    *,
    in_focus: bool = True,
    method: str = Method.GUIDED,
    bgr: bool = False,
) -> list[tuple[Name, float]]:
    """Names with their Euclidean histogram distance from `query`, nearest first.

    With `in_focus`, only the in-focus region of each photo counts; without, the whole picture does.
    """

    def describe(picture: Picture) -> np.ndarray:
        rgb = ArrayPixels(picture, bgr=bgr).rgb
        return colour_histogram(rgb, segment(rgb, method).mask if in_focus else None)

    if not isinstance(photos, Mapping):
        raise RefusedError(f"photos are given as a dict from name to picture, not as {type(photos).__name__}")
    wanted = describe(query)
    distances = [(name, float(np.linalg.norm(describe(picture) - wanted))) for name, picture in photos.items()]
    return sorted(distances, key=lambda pair: pair[1])
