"""True masks as data sets and labelling tools save them: grey, coloured, indexed, numbered by class, or as alpha."""

from pathlib import Path

import cv2
import numpy as np

from focustrack.media.photos.read import read_stored
from focustrack.media.reading.video_pixels import VideoPixels
from focustrack.picture.frame import Frame

NOISE = 32  # what lossy coding leaves on black is below this
MOST_LABELS = 64  # a map with more faint levels is a soft matte


def truth_of_photo(path: Path) -> np.ndarray:
    stored = read_stored(path)._replace(linear=False)  # a matte is data, not light
    colours, alpha = stored.display(), stored.opacity()
    if stored.indices is not None and (alpha is None or alpha.min() == 255):
        used = np.flatnonzero(np.bincount(stored.indices.ravel()))
        shown = colours.reshape(-1, 3)[[np.argmax(stored.indices == index) for index in used]]
        alike, coloured = len(used) > 1 and not np.ptp(shown, axis=0).any(), np.ptp(shown, axis=1).any()
        if len(used) > 1 and (alike or (coloured and shown.max(axis=1).min() >= NOISE)):
            return stored.indices > used[0]  # the palette has no black to tell the background by
    return _truth(colours, alpha, stored.lossy)


def truth_of_frame(frame: Frame) -> np.ndarray:
    assert isinstance(frame.pixels, VideoPixels)
    return _truth(frame.rgb, frame.pixels.alpha, lossy=frame.pixels.stored_as_yuv)


def _truth(colours: np.ndarray, alpha: np.ndarray | None, lossy: bool) -> np.ndarray:
    strength = np.maximum.reduce(cv2.split(np.ascontiguousarray(colours)))
    if alpha is None or alpha.min() == alpha.max() > 0:
        return _marked(strength, lossy)
    visible = _marked(np.ascontiguousarray(alpha), lossy=False)
    levels = np.unique(strength[visible])
    painted = len(levels) == 2 and levels[0] == 0  # black and one colour, within a transparent margin
    return visible & (strength > 0) if painted else visible


def _marked(strength: np.ndarray, lossy: bool) -> np.ndarray:
    """In a map of labels, all but the lowest. In any other, what is above half of its white."""
    spread = cv2.morphologyEx(strength, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    levels = np.flatnonzero(np.bincount(strength.ravel()))
    if not lossy:
        faint = levels[(levels > 0) & (levels < 128)]
        # A label fills an area; the levels of a soft edge or of noise do not.
        labels = 0 < len(faint) <= MOST_LABELS and np.isin(faint, strength[spread == 0]).mean() > 0.6
        if labels or len(levels) == 2:
            return strength > (levels[0] if len(levels) > 1 or levels[0] >= 16 else 0)
    return strength > _weakest_paint(strength[(spread <= 8) & (strength >= NOISE)]) // 2


def _weakest_paint(even: np.ndarray) -> int:
    """The lowest level that a good share of the evenly painted pixels have. White for a soft matte."""
    counts = np.bincount(even // 16, minlength=16)
    common = np.flatnonzero(counts > 0.05 * even.size)
    is_matte = np.count_nonzero(counts > 0.002 * even.size) > 10
    return 255 if is_matte or not common.size or common[0] == 15 else 16 * int(common[0]) + 8
