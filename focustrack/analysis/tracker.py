"""One frame after another to one Focus after another."""

import dataclasses
import itertools
import math

import numpy as np

from focustrack.analysis.shot import ShotTracker
from focustrack.analysis.state import default_soft_above
from focustrack.analysis.transitions.watcher import FocusInTransition, ShotWatcher, Verdict
from focustrack.common.choices import Method
from focustrack.common.errors import RefusedError
from focustrack.measure.bars import find_picture
from focustrack.methods import create_segmenter
from focustrack.methods.base import Segmentation, Segmenter
from focustrack.picture.focus import Focus, Frame
from focustrack.picture.pixels import ArrayPixels, Box, Levels, Picture, Size, size_of

UNTIMED_STEP = 1 / 25


class Tracker:
    """Follows the focus through frames that are given in order. One tracker serves one thread.

    `method` is a name or a `Segmenter` of your own. Without `steady`, every frame is segmented and
    nothing is blended. A frame whose blur is over `soft_above` source pixels is soft.
    """

    def __init__(
        self,
        method: str | Segmenter = Method.GUIDED,
        *,
        warm_start: bool = True,
        steady: bool = True,
        device: str = "cpu",
        soft_above: float | None = None,
    ) -> None:
        if soft_above is not None and not 0 < soft_above < math.inf:
            raise RefusedError(f"the soft threshold must be above 0 pixels, not {soft_above}")
        self._segmenter = create_segmenter(method, warm_start, device) if isinstance(method, str) else method
        self._steady, self._soft_above = steady, soft_above
        self._ids = itertools.count(1)
        self._index, self._shot_number, self._time = -1, -1, -UNTIMED_STEP
        self._size: Size = (0, 0)
        self._watcher = ShotWatcher()
        self._shot: ShotTracker | None = None
        self._levels: Levels | None = None

    @property
    def segmentation(self) -> Segmentation | None:
        """The method's latest result in this shot."""
        return self._shot.segmentation if self._shot else None

    def reset(self) -> None:
        """Make the next frame the first of a new shot."""
        self._shot = self._levels = None

    def numbered_after(self, earlier: "Tracker") -> "Tracker":
        """Go on with the region ids and shot numbers of a tracker that this one replaces."""
        self._ids, self._shot_number = earlier._ids, earlier._shot_number
        return self

    def update(self, picture: "Picture | Frame", time: float | None = None) -> Focus:
        """Take a Frame, or an RGB or grey array and its time in seconds (25 a second if left out)."""
        self._index += 1
        if not isinstance(picture, Frame):
            when = self._time + UNTIMED_STEP if time is None else float(time)
            if not math.isfinite(when):
                raise RefusedError(f"a frame's time must be a finite number, not {time}")
            pixels = ArrayPixels(picture, self._levels)
            picture, self._levels = Frame(pixels, self._index, when), pixels.levels
        elapsed = picture.time - self._time if picture.time > self._time else UNTIMED_STEP
        self._time = picture.time
        focus = self._follow(picture, elapsed)
        if (since := self._watcher.in_transition_for) is not None:
            focus = FocusInTransition(**vars(focus), since=since)
        if size_of(focus.mask) == self._size:
            return focus
        with_bars = np.zeros(self._size[::-1], bool)
        with_bars[focus.picture.slices] = focus.mask
        return dataclasses.replace(focus, mask=with_bars)

    def soft_above(self, size: Size) -> float:
        """The blur in source pixels over which a frame of this size counts as soft."""
        return self._soft_above or default_soft_above(size)

    def _follow(self, frame: Frame, elapsed: float) -> Focus:
        if not self._shot or frame.pixels.size != self._size:
            self._size, self._watcher = frame.pixels.size, ShotWatcher()
            return self._next_shot(frame, None, elapsed)
        shot = self._shot
        inside, motion = shot.see(frame)
        assert motion  # only a shot's first frame has none
        verdict = self._watcher.judge(inside.pixels, motion, elapsed)
        if verdict is Verdict.SKIP:
            return shot.skip(inside, motion, elapsed)
        if verdict is Verdict.NEW_SHOT:
            return self._next_shot(frame, shot.picture, elapsed)
        if (picture := find_picture(frame.pixels.luma, shot.picture)) != shot.picture:
            shot = self._begin(picture)  # bars that show only after a fade-in
            return shot.focus(*shot.see(frame), elapsed)
        if verdict is Verdict.REFRESH:
            shot.refresh()
        return shot.focus(inside, motion, elapsed)

    def _next_shot(self, frame: Frame, known: Box | None, elapsed: float) -> Focus:
        self._shot_number += 1
        shot = self._begin(find_picture(frame.pixels.luma, known, new_shot=True))
        inside, motion = shot.see(frame)
        self._watcher.begin(inside.pixels)
        return shot.focus(inside, motion, elapsed)

    def _begin(self, picture: Box) -> ShotTracker:
        soft_above = self.soft_above(self._size)
        self._shot = ShotTracker(self._shot_number, picture, self._segmenter, self._ids, soft_above, self._steady)
        return self._shot
