"""The causal core: one frame after another to one reading after another, shot by shot."""

import dataclasses

from focustrack.analysis.looking import Looker
from focustrack.analysis.reading import Reading
from focustrack.analysis.shot import Shot
from focustrack.analysis.transitions.watcher import ShotWatcher, Verdict
from focustrack.common.settings import Settings
from focustrack.measure.bars import find_picture
from focustrack.measure.sharpness import contrast
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Box

BARS_EVERY, RELIT = 0.2, 0.02  # seconds, or sooner after this change of brightness


class Observer:
    def __init__(self, looker: Looker, settings: Settings) -> None:
        self._looker, self._settings = looker, settings
        self._watcher = ShotWatcher()
        self.shot: Shot | None = None  # set to None, the next frame starts one
        self.shot_number = -1
        self._bars_due_in = self._level = 0.0

    def observe(self, frame: Frame, elapsed: float) -> Reading:
        reading = self._read(frame, elapsed)
        return dataclasses.replace(reading, in_transition_for=self._watcher.in_transition_for)

    def _read(self, frame: Frame, elapsed: float) -> Reading:
        shot = self.shot
        if not shot or frame.size != shot.size:
            self._watcher = ShotWatcher()
            return self._next_shot(frame, None, elapsed)
        motion = shot.see(frame)
        assert motion  # only a shot's first frame has none
        verdict = self._watcher.judge(frame.pixels.crop(shot.picture), motion, elapsed)
        if verdict is Verdict.SKIP:
            return shot.skip(frame, motion, elapsed)
        if verdict is Verdict.NEW_SHOT:
            return self._next_shot(frame, shot.picture, elapsed)
        if (picture := self._picture_of(frame, shot, elapsed)) != shot.picture:
            self._watcher.reframe(frame.pixels.crop(picture), shot.picture, picture)
            return self._begin(frame, picture, elapsed)  # bars that show only after a fade-in
        if verdict is Verdict.REFRESH:
            shot.refresh()
        return shot.read(frame, motion, elapsed)

    def _picture_of(self, frame: Frame, shot: Shot, elapsed: float) -> Box:
        """Within a shot, bars come and go with the light."""
        level = sum(contrast(frame.pixels.crop(shot.picture)))
        self._bars_due_in -= elapsed
        if self._bars_due_in > 0 and abs(level - self._level) < RELIT * self._level:
            return shot.picture
        self._bars_due_in, self._level = BARS_EVERY, level
        return find_picture(frame.pixels.luma, shot.picture)

    def _next_shot(self, frame: Frame, known: Box | None, elapsed: float) -> Reading:
        self.shot_number += 1
        picture = find_picture(frame.pixels.luma, known, new_shot=True)
        self._watcher.begin(frame.pixels.crop(picture))
        return self._begin(frame, picture, elapsed)

    def _begin(self, frame: Frame, picture: Box, elapsed: float) -> Reading:
        self.shot = Shot(self.shot_number, frame, picture, self._looker, self._settings)
        return self.shot.read(frame, self.shot.see(frame), elapsed)
