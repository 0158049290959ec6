"""Flashes: the same scene under a sudden change of light, over all of the frame or a band of it."""

import cv2
import numpy as np

from focustrack.analysis.transitions.sketch import Sketch

WHITE = 222  # a little under the white of video range
LIT = 20  # grey levels; a smaller rise may be noise or movement
LEAP, LEAP_TO_WHITE = 60, 30
LEAST_SHARE = 0.1  # of the frame; a smaller flash does the mask no harm
WASHED_OUT = 0.7  # of the frame; what is left is too little to know a scene by
CHANCE_VOTES = 20


def has_leapt(before: Sketch, now: Sketch) -> bool:
    """Whether enough of the frame has become so much brighter that its mask would suffer."""
    rise = now.grey - before.grey
    if np.count_nonzero(rise > LEAP_TO_WHITE) <= LEAST_SHARE * rise.size:
        return False
    return bool(np.mean(rise > np.where(now.grey > WHITE, LEAP_TO_WHITE, LEAP)) > LEAST_SHARE)


def is_whiter(plain: Sketch, flashed: Sketch) -> bool:
    return bool(np.mean(flashed.grey > WHITE) > np.mean(plain.grey > WHITE) + LEAST_SHARE)


def is_washed_out(before: Sketch, now: Sketch) -> bool:
    """Whether most of the frame has turned white, and nothing has turned darker."""
    return bool(np.mean(now.grey > WHITE) > WASHED_OUT and np.mean(now.grey < before.grey - LIT) < 0.02)


def is_relit(dim: Sketch, bright: Sketch) -> bool:
    """Whether `bright` is `dim` with more light, which changes the strength of an edge but not its direction."""
    lit, darkened = bright.grey > dim.grey + LIT, bright.grey < dim.grey - LIT
    if lit.mean() < 0.8 * LEAST_SHARE or darkened.mean() > 0.4 * lit.mean():  # movement darkens as much as it lights
        return False
    first, second = _slopes(dim), _slopes(bright)
    weight = np.minimum(np.minimum(np.abs(first), np.abs(second)), 4)
    weight[cv2.dilate(bright.grey * lit, np.ones((3, 3), np.uint8)) > WHITE] = 0  # what is blown out has no say
    votes = weight * np.cos(np.angle(first * second.conj()))
    # The lit part must not disagree by itself, or a jump cut before one backdrop would pass.
    return bool(
        votes.sum() > 0.4 * weight.sum() + CHANCE_VOTES and votes[lit].sum() > 0.2 * weight[lit].sum() - CHANCE_VOTES
    )


def _slopes(sketch: Sketch) -> np.ndarray:
    """In grey levels a cell, as complex numbers."""
    across, down = (cv2.Sobel(sketch.grey, -1, dx, dy, scale=1 / 8) for dx, dy in ((1, 0), (0, 1)))
    return across + 1j * down
