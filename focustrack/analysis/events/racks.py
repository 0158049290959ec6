"""Focus pulls: the mask leaves one place and takes another, and sharpness moves with it."""

import copy
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from focustrack.analysis.events.timeline import Event
from focustrack.measure.sharpness import fine_detail
from focustrack.picture.focus import Focus, State
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import resize

GRID = (48, 27)
WINDOW_SECONDS = 5.0  # a slower change is not seen as one pull
STEP_SECONDS = 0.25
SETTLE_SECONDS = 0.6  # after the mask has moved, the lens may still be turning
LEAST_CHANGE = 0.2  # of log sharpness, at each of the two places
REPLACED = 0.2  # the mean squared change of a place, over the picture's variance


@dataclass(frozen=True, eq=False)
class _Glimpse:
    index: int
    start: float
    end: float
    subject: int | None
    contrast: float
    mask: np.ndarray
    layout: np.ndarray
    sharpness: np.ndarray


def _glimpse(frame: Frame, focus: Focus) -> _Glimpse:
    pixels = frame.pixels.crop(focus.picture)
    layout, detail = resize(pixels.working_luma, GRID).astype(np.float32), resize(fine_detail(pixels), GRID)
    mask = np.zeros(GRID[::-1], bool)
    if focus.outlined is not None:
        mask = cv2.resize(focus.outlined.view(np.uint8), GRID, interpolation=cv2.INTER_NEAREST_EXACT) > 0
    subject = focus.regions[0].id if focus.state is State.SHALLOW and focus.regions else None
    spread = layout.std() + 2
    sharpness = detail / spread + np.float32(0.03)
    end = frame.time + frame.duration
    return _Glimpse(
        frame.index, frame.time, end, subject, float(spread), mask, (layout - layout.mean()) / spread, sharpness
    )


def _overlap(first: _Glimpse, second: _Glimpse) -> float:
    return int((first.mask & second.mask).sum()) / max(1, int((first.mask | second.mask).sum()))


def _level(glimpse: _Glimpse, where: np.ndarray) -> float:
    return float(np.log(glimpse.sharpness[where].mean()))


def _are_replaced(before: _Glimpse, after: _Glimpse, places: list[np.ndarray]) -> bool:
    """Whether the places hold other things while the rest stays, as in a dissolve before one backdrop."""
    change = cv2.GaussianBlur(after.layout - before.layout, (0, 0), 1) ** 2
    rest = ~(before.mask | after.mask)
    least = min(change[place].mean() for place in places)
    return bool(rest.any() and least > max(REPLACED, 6 * change[rest].mean()))


def _is_pull(before: _Glimpse, after: _Glimpse) -> bool:
    lost, gained = before.mask & ~after.mask, after.mask & ~before.mask
    if before.subject is None or _overlap(before, after) > 0.3 or min(lost.mean(), gained.mean()) < 0.015:
        return False
    # A subject that walks across the frame also moves the mask, but keeps its id and changes the layout.
    alike = float((before.layout * after.layout).mean() / (before.layout.std() * after.layout.std() + 1e-6))
    if alike < (0.93 if before.subject == after.subject else 0.45):
        return False
    softened, sharpened = _level(before, lost) - _level(after, lost), _level(after, gained) - _level(before, gained)
    return min(softened, sharpened) > LEAST_CHANGE and not _are_replaced(before, after, [lost, gained])


class RackFinder:
    def __init__(self) -> None:
        self._racks: list[Event] = []
        self._recent: deque[_Glimpse] = deque(maxlen=1500)
        self._settled: deque[_Glimpse] = deque()  # steady moments, one a step
        self._last_step: _Glimpse | None = None
        self._pull: tuple[_Glimpse, _Glimpse] | None = None
        self._shot = 0

    def add(self, frame: Frame, focus: Focus) -> None:
        if focus.shot != self._shot:
            self._finish_shot()
            self._shot = focus.shot
        now = _glimpse(frame, focus)
        self._recent.append(now)
        if self._pull:
            if now.start >= self._pull[1].start + SETTLE_SECONDS:
                self._record(*self._pull)
            return
        for queue in (self._recent, self._settled):
            while queue and queue[0].start < now.start - WINDOW_SECONDS:
                queue.popleft()
        if not self._last_step or now.start >= self._last_step.start + STEP_SECONDS:
            self._step(now)

    def racks(self) -> list[Event]:
        """As they stand if the clip ends here."""
        ended = copy.copy(self)
        ended._racks, ended._recent, ended._settled = self._racks.copy(), self._recent.copy(), self._settled.copy()
        ended._finish_shot()
        return ended._racks

    def _step(self, now: _Glimpse) -> None:
        earlier, self._last_step = self._last_step, now
        if earlier and now.subject is not None and earlier.subject is not None and _overlap(earlier, now) > 0.5:
            starts = (old for old in reversed(self._settled) if _is_pull(old, now) and not self._fades_since(old))
            self._pull = next(((old, now) for old in starts), None)
            self._settled.append(earlier)

    def _fades_since(self, then: _Glimpse) -> bool:
        """Fades and dissolves move the mask too, but they change the contrast, which a pull does not."""
        contrasts = [glimpse.contrast for glimpse in self._recent if glimpse.start >= then.start]
        return max(contrasts) > 1.4 * min(contrasts)

    def _finish_shot(self) -> None:
        if self._recent and not self._pull:
            self._step(self._recent[-1])
        if self._pull:
            self._record(*self._pull)
        self._recent.clear()
        self._settled.clear()
        self._last_step = None

    def _record(self, before: _Glimpse, after: _Glimpse) -> None:
        """The pull runs from a tenth to nine tenths of the way between the two balances of sharpness."""
        lost, gained = before.mask & ~after.mask, after.mask & ~before.mask
        span = [glimpse for glimpse in self._recent if glimpse.start >= before.start - SETTLE_SECONDS]
        balance = np.array([_level(glimpse, gained) - _level(glimpse, lost) for glimpse in span])
        middle = next(i for i, glimpse in enumerate(span) if glimpse is after)
        lowest = int(balance[: middle + 1].argmin())
        progress = (balance - balance[lowest]) / (balance[lowest:].max() - balance[lowest] + 1e-6)
        last = lowest + int((progress[lowest:] >= 0.9).argmax())
        first = min(last, int(np.flatnonzero(progress[: last + 1] <= 0.1)[-1]) + 1)
        self._racks.append(Event("rack", span[first].index, span[last].index, span[first].start, span[last].end))
        self._recent = deque(span[last:], maxlen=self._recent.maxlen)
        self._settled = deque([after if after.index >= span[last].index else span[last]])
        self._pull = None
