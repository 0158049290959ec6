"""Blur that the lens is not to blame for: that of movement, of enlargement, and of too little light."""

from collections import deque
from statistics import median

import numpy as np

SMEARED_FROM, SMEARED_UNTIL = 0.0, -0.8  # log odds
RISE, SURELY_SMEARED = 1.5, 2.0  # log odds over what is usual in the shot, or in all
FAR_SOFTER = 2.0  # times the blur
SHUTTER_SIGMA = 0.144  # of a frame's movement, with a shutter of 180 degrees
PER_SQUEEZE = 5.0  # log odds for each halving of a side
FLOW_ODDS = 2.5  # what it adds that the movement is enough to explain the blur
# Times the usual threshold that a shot's level lies at, and the log odds of enlargement that excuse it there.
# The odds start from about -2. Real enlargements seldom lie far over, and a take that is soft throughout does.
OVER_BY, ENLARGED_FROM, MOST_ENLARGED = (1.15, 1.5), (-1.8, 0.0), 2.6
DIM, DIMMEST_ROOM = (10, 25), 1.35  # deviations of luma between which noise widens a reading, and by how much
OWN_LEVEL, ROOM = (0.75, 1.25), 1.3  # times the shot's level: what counts as it, and what is soft
MEMORY, SURE_AFTER = 25, 5  # frames


class Excuses:
    def __init__(self) -> None:
        self.smeared = False
        self._unsmeared: deque[tuple[float, float]] = deque(maxlen=MEMORY)  # odds and blur
        self._level, self._enlarged, self._count = 0.0, ENLARGED_FROM[0], 0
        self._soft_at_best = False

    def weigh_smear(self, odds: float | None, blur: float | None, speed: float, pixel_aspect: float) -> None:
        """`odds` are by the look of the edges, if there are any, and `speed` is theirs in pixels a frame."""
        if odds is None:
            self.smeared = False
            return
        explained = blur is not None and blur > 1 and SHUTTER_SIGMA * speed > blur
        odds += FLOW_ODDS * (explained and not self._soft_at_best)
        if not explained:  # squeezing a picture makes its defocus look like smear
            odds -= PER_SQUEEZE * abs(np.log2(pixel_aspect))
        # Fur and wood look a little smeared all the time, except while they are out of focus.
        usual = [then for then, blur_then in self._unsmeared if blur_then < FAR_SOFTER * (blur or np.inf)]
        needed = min(max(median(usual or [odds]) + RISE, SMEARED_FROM), SURELY_SMEARED)
        self.smeared = bool(odds > (SMEARED_UNTIL if self.smeared else needed))
        if not self.smeared:
            self._unsmeared.append((odds, blur or 0.0))

    def threshold(self, usual: float, blur: float | None, odds: float, contrast: float) -> float:
        """The blur from which a frame is soft. The frames at the shot's own best level vote on its being enlarged."""
        if blur is not None and blur < MOST_ENLARGED * usual and not self.smeared:
            if blur < OWN_LEVEL[0] * self._level:
                self._count = 0
            if not self._count or blur < OWN_LEVEL[1] * self._level:
                self._count = min(self._count + 1, MEMORY)
                self._level += (blur - self._level) / self._count
                self._enlarged += (odds - self._enlarged) / self._count
        lit = usual * float(np.interp(contrast, DIM, (DIMMEST_ROOM, 1)))
        enlarged = self._enlarged > np.interp(self._level / usual, OVER_BY, ENLARGED_FROM)
        self._soft_at_best = self._level > usual and not enlarged and self._count >= SURE_AFTER
        # A shot that only just passes gets room too, or noise would make it soft now and then.
        return max(lit, ROOM * self._level) if self._level < lit or enlarged else lit
