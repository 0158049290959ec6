"""Sharpness at every pixel: the slope, against the slope that remains after smoothing.

The ratio depends on an edge's width and not on its contrast, so a strong, soft edge scores low.
"""

import cv2
import numpy as np

from focustrack.measure.noise import noise_level
from focustrack.picture.geometry import resize, size_of

FINE_VARIANCE, COARSE_VARIANCE = 0.5, 4.5  # the smoothing that each slope includes
FINEST_SHARE = 0.46  # of the fine detail of an edge with a sigma of 1


def _slope(luma: np.ndarray, gain: float) -> np.ndarray:
    dx, dy = cv2.spatialGradient(luma)
    return cv2.add(cv2.convertScaleAbs(dx, alpha=gain), cv2.convertScaleAbs(dy, alpha=gain))


def _slopes(luma: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The fine slope less what noise could explain, and the coarse slope at half the size."""
    noise = 3 + 3.6 * noise_level(luma)
    fine = cv2.subtract(_slope(luma, 0.25), np.array([noise]))
    half = cv2.GaussianBlur(resize(luma, ((luma.shape[1] + 1) // 2, (luma.shape[0] + 1) // 2)), (3, 3), 0)
    return fine, _slope(half, 0.125)


def _ratio_at(sigma: float) -> float:
    return ((sigma**2 + COARSE_VARIANCE) / (sigma**2 + FINE_VARIANCE)) ** 0.5


def _is_truly_fine(luma: np.ndarray, widest: float) -> np.ndarray:
    """Sharpening steepens a soft edge, but it lifts fine detail and the very finest alike."""
    wide = np.left_shift(luma, 4, dtype=np.int16)
    fine = wide - cv2.GaussianBlur(wide, (3, 3), 0)
    sampled, less_fine = (part[::2, ::2].astype(np.float32) for part in (fine, cv2.GaussianBlur(fine, (3, 3), 0)))
    surplus = cv2.blur(sampled * cv2.scaleAdd(sampled, FINEST_SHARE * widest**-0.3 - 1, less_fine), (5, 5))
    return cv2.resize((surplus < 0).view(np.uint8), size_of(luma), interpolation=cv2.INTER_NEAREST)


def sharp_edges(luma: np.ndarray, widest: float) -> np.ndarray:
    """Non-zero on the edges whose blur is under about `widest` pixels."""
    fine, coarse = _slopes(luma)
    needed = cv2.convertScaleAbs(coarse, alpha=0.85 * _ratio_at(widest), beta=1)
    crest = cv2.convertScaleAbs(cv2.dilate(fine, np.ones((3, 3), np.uint8)), alpha=0.75)  # keeps lines thin
    steep = cv2.compare(fine, cv2.max(crest, resize(needed, size_of(luma))), cv2.CMP_GT)
    return steep * _is_truly_fine(luma, widest)


def sharpness_map(luma: np.ndarray) -> np.ndarray:
    """A small map from 0, for blurred or plain, to 1 for sharp."""
    step = max(2, round(max(luma.shape) / 160))
    size = max(1, luma.shape[1] // step), max(1, luma.shape[0] // step)
    fine, coarse = (cv2.GaussianBlur(resize(slope, size).astype(np.float32), (0, 0), 1.5) for slope in _slopes(luma))
    return np.clip((fine / (coarse + 1) - 0.35) / 1.1, 0, 1)
