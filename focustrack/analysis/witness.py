"""Whether the places that decided a reading of blur are as sharp as they were. It costs a tenth of a new reading."""

import cv2
import numpy as np

from focustrack.picture.motion import sample
from focustrack.picture.pixels import Pixels

SIDE, USUAL_SIDE = 20, 2000  # pixels of a patch, and of the largest picture for which that is enough
# Changes in the log of steepness: of the median place, and of a quarter of them. The slightest buzz brings about 0.2.
MOST_CHANGE, MOST_CHANGE_OF_SOME = 0.06, 0.15
LONGEST_TRUSTED = 0.13  # seconds
MOST_SPEED = 14.0  # pixels a frame; the flow is too rough to follow an edge that is faster


def _steepness(pixels: Pixels, places: np.ndarray) -> np.ndarray:
    """The log of the steepest slope round each place."""
    side = SIDE * -(-max(pixels.size) // USUAL_SIDE)
    steps = np.arange(side, dtype=np.float32) - side // 2
    positions = np.empty((len(places), side, side, 2), np.float32)
    x, y = np.rint(places * pixels.size).T[:, :, None, None]
    positions[..., 0], positions[..., 1] = x + steps, y + steps[:, None]
    across, down = cv2.spatialGradient(sample(pixels.luma, positions.reshape(-1, side, 2)))
    slopes = cv2.magnitude(across.astype(np.float32), down.astype(np.float32)).reshape(-1, side, side)
    return np.log(slopes[:, 1:-1].max(axis=(1, 2)) + 8)


class Witness:
    """Places are shares of the picture, one a row."""

    def __init__(self, pixels: Pixels, places: np.ndarray) -> None:
        self._then, self._age = _steepness(pixels, places), 0.0

    def agrees(self, pixels: Pixels, places: np.ndarray, elapsed: float) -> bool:
        """Give it every later frame, with the places where they have moved to."""
        self._age += elapsed
        if self._age > LONGEST_TRUSTED:
            return False
        changes = np.sort(_steepness(pixels, places) - self._then)
        quarter = len(changes) // 4  # so many may have slipped out of their patches, or been covered
        some = max(-changes[quarter], changes[-1 - quarter])
        return bool(abs(changes[len(changes) // 2]) < MOST_CHANGE and some < MOST_CHANGE_OF_SOME)
