"""Rendered shots, given to a tracker frame by frame."""

import numpy as np

import focustrack
from focustrack.evaluation.scenes import render


def rendered(*shots, **options):
    """The pictures, and their true masks."""
    return tuple(zip(*render(shots, **options), strict=True))


def follow(pictures, method="guided", **options):
    tracker = focustrack.Tracker(method, **options)
    return [tracker.update(picture, index / 25) for index, picture in enumerate(pictures)]


def main_ids(results):
    return {focus.regions[0].id for focus in results}


def letterboxed(pictures, bars):
    return np.pad(pictures, [(0, 0), (bars, bars), (0, 0), (0, 0)])
