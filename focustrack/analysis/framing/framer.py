"""From each frame's focus to its crop, a few seconds later."""

from fractions import Fraction

import numpy as np

from focustrack.analysis.framing.aim import Aim, aim_at
from focustrack.analysis.framing.path import plan
from focustrack.picture.focus import Focus, State
from focustrack.picture.geometry import Box, Size

SETTLED_SHARE = 0.25  # of each plan; the rest is planned again with what comes next


def largest_crop(size: Size, shape: Fraction) -> Size:
    """Of `shape` pixels across for each one down. Sides are even, as 4:2:0 video needs, unless the picture's is 1."""
    sides = min(size[0], size[1] * float(shape)), min(size[1], size[0] / float(shape))
    width, height = (
        min(max(2 * round(side / 2), 2), most - most % 2 or 1) for side, most in zip(sides, size, strict=True)
    )
    return width, height


class Framer:
    """Gives the crops in order, at most `foresight` frames behind. They jump only with the shot or its bars."""

    def __init__(self, shape: Fraction, foresight: int) -> None:
        self._shape, self._foresight = shape, foresight
        self._shot: tuple[int, Box] | None = None
        self._aims: list[Aim | None] = []
        self._durations: list[float] = []
        self._past: list[float] = []
        self._latest: Aim | None = None

    def add(self, focus: Focus, duration: float) -> list[Box]:
        crops = []
        if self._shot is None or (self._shot != (focus.shot, focus.picture) and focus.state is not State.BLANK):
            crops = self.finish()
            self._shot, self._past, self._latest = (focus.shot, focus.picture), [], None
            self._crop = largest_crop(focus.picture[2:], self._shape)
            self._room = np.subtract(focus.picture[2:], self._crop)
            self._axis = int(self._room.argmax())
        aim = aim_at(focus, self._crop, self._axis, self._latest) if focus.picture == self._shot[1] else None
        self._latest = aim or self._latest
        self._aims.append(aim)
        self._durations.append(duration)
        if len(self._aims) > self._foresight:
            crops += self._settle(max(1, round(SETTLED_SHARE * self._foresight)))
        return crops

    def finish(self) -> list[Box]:
        return self._settle(len(self._aims)) if self._aims else []

    def _settle(self, count: int) -> list[Box]:
        assert self._shot
        picture, step = self._shot[1], float(np.median(self._durations))
        offsets = plan(self._past, self._aims, step, self._room[self._axis], picture.height)[:count].tolist()
        self._past = (self._past + offsets)[-3:]
        del self._aims[:count], self._durations[:count]
        corners = np.tile(picture[:2] + self._room // 2, (count, 1))
        corners[:, self._axis] = picture[self._axis] + np.round(np.round(offsets, 3))
        return [Box(x, y, *self._crop) for x, y in corners.tolist()]
