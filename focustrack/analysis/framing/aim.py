"""Where one frame, by itself, would have the crop."""

from typing import NamedTuple

import cv2
import numpy as np

from focustrack.picture.focus import Focus, State
from focustrack.picture.geometry import Size, fit

BINS = 240  # along the mask's longer side
TOP_WEIGHT, TOP_REACH = 3.0, 0.3  # where not all of a subject fits, its head counts for most
LOYALTY = 1.3  # to the subject that the crop already has
HELD, HELD_IF_TOO_WIDE = 0.995, 0.92  # of the most that a crop can hold
LEEWAY = 0.08  # of the crop's length: how far off centre a subject may stand


class Aim(NamedTuple):
    """Offsets of the crop within the picture, along the side on which it can move, in pixels."""

    centre: float
    leeway: float
    least: float  # from this to `most`, it holds the subject
    most: float


def aim_at(focus: Focus, crop: Size, axis: int, before: Aim | None) -> Aim | None:
    """`axis` is 0 for across and 1 for down. None where nothing is in focus."""
    length, room = focus.picture[2 + axis], focus.picture[2 + axis] - crop[axis]
    if focus.state is State.DEEP:
        return Aim(room / 2, 0, 0, room)
    if focus.outlined is None:
        return None
    weights = cv2.resize(
        focus.outlined.view(np.uint8), fit(focus.picture[2:], BINS), interpolation=cv2.INTER_NEAREST_EXACT
    )
    if not weights.any():
        return None
    below_top = np.maximum.accumulate(weights.any(axis=1)).cumsum() / len(weights)
    profile = (weights * (1 + TOP_WEIGHT * np.exp(-below_top / TOP_REACH))[:, None]).sum(axis=axis)
    step = length / len(profile)
    # Offsets past the picture's edges are scored too, so that the middle of the best is the subject's own.
    span = max(1, int(crop[axis] / step))
    held = np.convolve(profile / profile.sum(), np.ones(span))
    offsets = (np.arange(len(held)) - span + 1) * step
    near = np.abs(offsets - before.centre) < crop[axis] / 2 if before else False
    best = int(np.argmax(held * np.where(near, LOYALTY, 1)))
    poor = held < held[best] * np.interp(held[best], (0.94, 1), (HELD_IF_TOO_WIDE, HELD))
    runs = np.cumsum(poor)
    least, most = offsets[(runs == runs[best]) & ~poor][[0, -1]]
    centre, least, most = np.clip([(least + most) / 2, least, most], 0, room).tolist()
    return Aim(centre, LEEWAY * crop[axis], least, most)
