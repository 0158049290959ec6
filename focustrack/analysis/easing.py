"""The last guard against pops: unless the lens moves, only so much of the picture changes label on one frame."""

import math

import cv2
import numpy as np

from focustrack.analysis.reading import Reading

MOST_CHANGED = 0.015  # of the picture, beyond what the motion explains
USUAL_STEP = 1 / 24  # seconds; frames that are further apart may change more
# A pull lifts the limit by this much for each unit of `Reading.refocused` over that of a still lens.
PER_REFOCUS, STILL_LENS, FADE_SECONDS = 4.0, 0.02, 0.2
MUCH, AGREED = 0.1, 0.15  # of the picture, and of that
NEARNESS, NEAR = 2.0, (15, 15)  # its weight against sureness, and its reach in cells


class Easer:
    def __init__(self) -> None:
        self._shown: np.ndarray | None = None
        self._leeway = 0.0  # what a pull adds to the limit

    def ease(self, reading: Reading, score: np.ndarray) -> np.ndarray:
        faded = self._leeway * math.exp(-reading.elapsed / FADE_SECONDS)
        self._leeway = max(faded, PER_REFOCUS * (reading.refocused - STILL_LENS))
        if self._shown is not None and reading.motion:
            most = MOST_CHANGED * max(1.0, reading.elapsed / USUAL_STEP) + self._leeway
            shown = reading.motion.carry(self._shown)
            if not _is_confirmed(reading, shown):
                score = _held_back(shown, score, int(most * score.size))
        self._shown = score
        return score


def _is_confirmed(reading: Reading, shown: np.ndarray) -> bool:
    """Whether two looks agree that much is wrong. One jump is then better than a long crawl."""
    if reading.expected is None or reading.score is None:
        return False
    found = reading.score > 0.5
    behind, disputed = (np.mean((other > 0.5) != found) for other in (shown, reading.expected))
    return bool(behind > MUCH and disputed < AGREED * behind)


def _held_back(old: np.ndarray, new: np.ndarray, allowed: int) -> np.ndarray:
    """Of the cells that would change label, those that are surest and nearest to the old outline do."""
    changing = (old > 0.5) != (new > 0.5)
    if np.count_nonzero(changing) <= allowed:
        return new
    sureness, nearness = cv2.blur(new, (5, 5)) - 0.5, cv2.blur(cv2.blur(old, NEAR), NEAR) - 0.5
    urge = np.sign(new - 0.5) * (sureness + NEARNESS * nearness)
    least = -np.partition(-urge[changing], allowed)[allowed]
    return np.where(changing & (urge <= least), old, new)
