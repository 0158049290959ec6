"""Asking the method for a look: at once, or in the background while the frames go on."""

import dataclasses
from concurrent.futures import Future, ThreadPoolExecutor, wait

import numpy as np

from focustrack.analysis.reading import Reading
from focustrack.common.errors import RefusedError
from focustrack.common.threads import give_way
from focustrack.methods.base import Segmentation, Segmenter
from focustrack.picture.geometry import resize, size_of
from focustrack.picture.motion import Motion


class Looker:
    """The scores that it gives have the size of `Pixels.half_luma`."""

    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter

    def reset(self) -> None:
        self._segmenter.reset()

    def look(self, reading: Reading) -> Segmentation:
        """For a frame that has no score to go on with."""
        return self._segment(reading)

    def update(self, reading: Reading, wanted: bool) -> Segmentation | None:
        """For each frame after such a one."""
        return self._segment(reading) if wanted else None

    def _segment(self, reading: Reading) -> Segmentation:
        found = self._segmenter.segment(dataclasses.replace(reading.frame, pixels=reading.pixels))
        if not isinstance(found, Segmentation):
            raise RefusedError(f"a method's `segment` must return a Segmentation, not {type(found).__name__}")
        score = resize(np.asarray(found.score, np.float32), size_of(reading.pixels.half_luma))
        return dataclasses.replace(found, score=score)


class BackgroundLooker(Looker):
    """A look outlasts a live frame. This one comes when it is ready, moved onto the frame of that time."""

    def __init__(self, segmenter: Segmenter) -> None:
        super().__init__(segmenter)
        self._thread = ThreadPoolExecutor(1, initializer=give_way)
        self._pending: Future[Segmentation] | None = None
        self._motions: list[Motion] = []  # since the frame that is being looked at

    def reset(self) -> None:
        self._abandon()
        super().reset()

    def look(self, reading: Reading) -> Segmentation:
        self._abandon()
        return super().look(reading)

    def update(self, reading: Reading, wanted: bool) -> Segmentation | None:
        if not self._pending:
            if wanted:
                self._pending, self._motions = self._thread.submit(self._segment, reading), []
            return None
        assert reading.motion
        self._motions.append(reading.motion)
        if not self._pending.done():
            return None
        found, self._pending = self._pending.result(), None
        score = found.score
        for motion in self._motions:
            score = motion.carry(score)
        return dataclasses.replace(found, score=score)

    def _abandon(self) -> None:
        if self._pending:
            wait([self._pending])  # a method serves one thread at a time
            self._pending = None
