"""Where one frame, by itself, would have the crop."""

from typing import NamedTuple

import cv2
import numpy as np

from focustrack.analysis.events.soft_faces import LEAST_FACE
from focustrack.picture.focus import Focus, State
from focustrack.picture.geometry import Size, fit

BINS = 240  # along the mask's longer side
TOP_WEIGHT, TOP_REACH = 3.0, 0.3  # where not all of a subject fits, its head counts for most
FACE_WEIGHT, HEAD = 2.0, 1.3  # against the rest of the subject; and the room that a face needs, in its sides
LOYALTY = 1.3  # to the subject that the crop already has
HELD, HELD_IF_TOO_WIDE = 0.995, 0.92  # of the most that a crop can hold
LEEWAY = 0.08  # of the crop's length: how far off centre a subject may stand


class Aim(NamedTuple):
    """Offsets of the crop within the picture, along the side on which it can move, in pixels."""

    centre: float
    leeway: float
    least: float  # from this to `most`, it holds the subject
    most: float


def _subject(focus: Focus, size: Size, axis: int) -> np.ndarray:
    """Its share in each bin along the axis."""
    if focus.outlined is None:
        return np.zeros(size[axis])
    weights = cv2.resize(focus.outlined.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
    below_top = np.maximum.accumulate(weights.any(axis=1)).cumsum() / len(weights)
    profile = (weights * (1 + TOP_WEIGHT * np.exp(-below_top / TOP_REACH))[:, None]).sum(axis=axis)
    return profile / max(profile.sum(), 1)


def _faces(focus: Focus, bins: int, axis: int) -> np.ndarray:
    """The same for the sharp faces, with room round them."""
    picture, profile = focus.picture, np.zeros(bins)
    places = picture[axis] + (np.arange(bins) + 0.5) * picture[2 + axis] / bins
    for box, blur, region in ((face.box, face.blur, face.region) for face in focus.faces):
        sharp = region is not None or (focus.coverage and blur is not None and blur < focus.soft_above)
        if sharp and box.height > LEAST_FACE * min(picture[2:]):
            profile += box.height * (np.abs(places - box[axis] - box[2 + axis] / 2) < HEAD * box[2 + axis] / 2)
    return profile / max(profile.sum(), 1)


def aim_at(focus: Focus, crop: Size, axis: int, before: Aim | None) -> Aim | None:
    """`axis` is 0 for across and 1 for down. None where nothing is in focus."""
    length, room = focus.picture[2 + axis], focus.picture[2 + axis] - crop[axis]
    size = fit(focus.picture[2:], BINS)
    profile = FACE_WEIGHT * _faces(focus, size[axis], axis)
    if focus.state is not State.DEEP:
        profile += _subject(focus, size, axis)
    if not profile.any():
        return Aim(room / 2, 0, 0, room) if focus.state is State.DEEP else None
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
