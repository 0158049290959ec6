"""`--hold`: a mask for soft and blank frames, carried along the motion from the frames on either side."""

import dataclasses
from collections import deque
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from focustrack.analysis.lookahead import MOST_HELD_SECONDS, are_too_large
from focustrack.analysis.reading import FAULTS, Held, Reading
from focustrack.common.errors import DamagedInputError
from focustrack.picture.focus import State
from focustrack.picture.geometry import signed_depth, size_of
from focustrack.picture.motion import Motion, pixel_grid, sample

SLACK = 1e-3  # seconds, for rounded timestamps
MORPHING = 8  # cells; outlines that lie closer than this slide from one to the other


def _anchor(reading: Reading) -> Held:
    assert reading.score is not None
    return Held(np.ones_like(reading.score) if reading.state is State.DEEP else reading.score, reading.picture)


def _motion(earlier: Reading, later: Reading) -> Motion | None:
    """The flow to or from a blank frame means nothing."""
    return None if later.skipped or State.BLANK in (later.state, earlier.state) else later.motion


class Holder:
    """The causal half: carries the last mask forwards, for the first `seconds` of a span."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._last: Reading | None = None
        self._anchor: Held | None = None
        self._origins: np.ndarray | None = None
        self.age = 0.0  # of the span

    @property
    def is_holding(self) -> bool:
        return 0 < self.age <= self._seconds + SLACK

    def carry(self, reading: Reading) -> Reading:
        last, self._last = self._last or reading, reading
        if reading.outcome not in FAULTS:
            self._anchor, self._origins, self.age = _anchor(reading), None, 0.0
            return reading
        # Black starts a shot of its own, though the same one may come back after it.
        if reading.frame.size != last.frame.size or (reading.shot != last.shot and reading.state is not State.BLANK):
            self._anchor, self.age = None, 0.0
        self.age += max(reading.frame.time - last.frame.time, 0) or reading.elapsed
        if not self._anchor or not self.is_holding:
            return reading
        score, picture = self._anchor
        if motion := _motion(last, reading):
            self._origins = motion.carry(pixel_grid(size_of(score)) if self._origins is None else self._origins)
        carried = score if self._origins is None else sample(score, self._origins)
        return dataclasses.replace(reading, held=Held(carried, picture))

    def anchored(self, readings: Iterable[Reading]) -> Iterator[Reading]:
        """Also waits for the end of each span, as long as the look-ahead's bounds allow, and leads up to it."""
        span: deque[Reading] = deque()
        try:
            for reading in map(self.carry, readings):
                if span and not self.age:
                    _lead_up(span, reading)
                span.append(reading)
                while span and (not self.is_holding or _is_full(span)):
                    yield span.popleft()
        except DamagedInputError:  # comes after the last frame
            yield from span
            raise
        yield from span


def _is_full(span: deque[Reading]) -> bool:
    return span[-1].frame.time - span[0].frame.time > MOST_HELD_SECONDS or are_too_large(span)


def _lead_up(span: deque[Reading], end: Reading) -> None:
    later, (ahead, picture) = end, _anchor(end)
    for back in range(1, len(span) + 1):
        reading = span[-back]
        if reading.shot != later.shot or (reading.held or reading).picture != picture:
            return
        if motion := _motion(reading, later):
            ahead = motion.carry_back(ahead)
        score = _between(reading.held.score, ahead, 1 - back / (len(span) + 1)) if reading.held else ahead
        span[-back] = later = dataclasses.replace(reading, held=Held(score, picture))


def _between(first: np.ndarray, second: np.ndarray, progress: float) -> np.ndarray:
    """Blending the scores themselves would make the outline jump halfway."""
    depth = cv2.addWeighted(signed_depth(first, MORPHING), 1 - progress, signed_depth(second, MORPHING), progress, 1e-3)
    return (0.5 + depth / 2).clip(0, 1)
