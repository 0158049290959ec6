"""Taking the old background's colour out of a cut-out's partly clear pixels.

Such a pixel is alpha times the subject plus the rest of the background. Both are guessed from the sure pixels nearby,
as in Forte and Pitié, "Approximate Fast Foreground Colour Estimation", ICIP 2021. A defocused background is smooth, so
its guess is the better one, and most of what the two leave unexplained is given to the subject.
"""

import cv2
import numpy as np

from focustrack.picture.geometry import resize, size_of
from focustrack.picture.motion import sample

STEP = 8  # pixels to a cell of the guesses
BACKGROUND_DOUBT = 0.3  # its variance over the subject's
ROW = 4096  # OpenCV samples a picture of places, with sides under 32,767


def _filled(weighted: np.ndarray) -> np.ndarray:
    """Three weighted channels and their weight, with the gaps filled from further and further away."""
    if max(weighted.shape[:2]) <= 2:
        return weighted + weighted.mean(axis=(0, 1)) / 10
    return cv2.scaleAdd(cv2.pyrUp(_filled(cv2.pyrDown(weighted)), dstsize=size_of(weighted)), 0.05, weighted)


def _guess(colours: np.ndarray, share: np.ndarray) -> np.ndarray:
    filled = _filled(colours * cv2.merge([cv2.pow(share, 8) + np.float32(1e-12)] * 4))
    return filled / filled[..., 3:]


def without_fringe(planes: list[np.ndarray], alpha: np.ndarray, where: np.ndarray, most: int) -> list[np.ndarray]:
    """Three planes with values up to `most`, which are changed only `where` a boolean map says so."""
    at = np.flatnonzero(where)
    rows, columns = np.divmod(at.astype(np.int32), alpha.shape[1])
    if not len(rows):
        return planes
    size = max(1, alpha.shape[1] // STEP), max(1, len(alpha) // STEP)
    small = [
        resize(cv2.resize(part, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_NEAREST), size).astype(np.float32)
        for part in (*planes, alpha)
    ]
    colours = cv2.merge([*small[:3], np.ones_like(small[3])])
    places = np.zeros((-(-len(rows) // ROW) * ROW, 2), np.float32)
    places[: len(rows), 0] = (columns + 0.5) * (size[0] / alpha.shape[1]) - 0.5
    places[: len(rows), 1] = (rows + 0.5) * (size[1] / len(alpha)) - 0.5
    subject, ground = (
        sample(_guess(colours, share), places.reshape(-1, ROW, 2)).reshape(-1, 4)[: len(rows)].T
        for share in (small[3], 1 - small[3])
    )
    share = np.ascontiguousarray(alpha).take(at)
    gain = share / (share**2 + BACKGROUND_DOUBT * (1 - share) ** 2)
    cleaned = [plane.copy() for plane in planes]
    for plane, own, behind in zip(cleaned, subject, ground, strict=False):
        unexplained = plane.take(at) - behind - share * (own - behind)
        plane.put(at, (own + gain * unexplained + 0.5).clip(0, most).astype(plane.dtype))
    return cleaned
