"""The moments of a clip that a person should judge, chosen in one pass and bounded in number."""

import dataclasses
import heapq
from dataclasses import dataclass

import numpy as np

from focustrack.analysis.events.timeline import Event
from focustrack.measure.sharpness import contrast
from focustrack.outputs.report.stills import Still, thumbnail
from focustrack.outputs.report.subjects import Detail, Sighting, Subject, SubjectFollower, crop_box
from focustrack.picture.focus import Focus, State
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import size_of
from focustrack.picture.motion import pixel_grid

MISSES = ("soft", "face", "buzz")
MOST_MOMENTS, LEAST_MOMENTS = 24, 3
SPARE = 3  # times as many are kept, as some will turn out to be pulls and fades
MOMENT_SECONDS, APART_SECONDS = 0.5, 1.5
FADING = 14  # deviation of luma


@dataclass(frozen=True)
class Moment:
    whole: Still
    detail: Detail
    subject: Subject
    event: Event | None = None

    @property
    def best(self) -> Detail | None:
        best = self.subject.settle()
        return best if best and best.still.frame != self.whole.frame else None


class _Worst:
    """The worst frame of each soft stretch, and of each half second between them, by one measure of blur."""

    def __init__(self) -> None:
        self._kept: list[tuple[float, int, Moment]] = []
        self._candidate: tuple[float, Subject, Sighting] | None = None
        self._origins: np.ndarray | None = None  # where each place was in the candidate, while its subject is a guess
        self._since, self._stretch = 0.0, (False, 0)

    def add(self, subject: Subject, seen: Sighting, blur: float | None, soft: bool) -> None:
        self._trace_back(subject, seen)
        time, stretch = seen.frame.time, (soft, seen.focus.shot)
        if stretch != self._stretch or (not soft and time - self._since > MOMENT_SECONDS):
            self._close()
            self._since, self._stretch = time, stretch
        if blur is not None and (not self._candidate or blur > self._candidate[0]):
            self._candidate = blur, subject, seen
            self._origins = pixel_grid(size_of(seen.frame.pixels.half_luma)) if subject.guessed else None

    def _trace_back(self, subject: Subject, seen: Sighting) -> None:
        """A shot that starts soft shows only later where its subject was."""
        if self._origins is None or not self._candidate or self._candidate[1] is not subject:
            return
        if seen.focus.motion:
            self._origins = seen.focus.motion.carry(self._origins)
        if not subject.guessed:
            size, (blur, _, then) = np.array(size_of(self._origins)), self._candidate
            column, row = (subject.place.clip(0, 0.999) * size).astype(int)
            box = crop_box(then.frame, then.focus, (self._origins[row, column] + 0.5) / size)
            self._candidate, self._origins = (blur, subject, dataclasses.replace(then, box=box)), None

    def _close(self) -> None:
        if not self._candidate:
            return
        (blur, subject, seen), self._candidate = self._candidate, None
        usual = min(subject.best.blur or 0, seen.focus.soft_above) if subject.best else 0
        added = blur**2 - usual**2
        if len(self._kept) < SPARE * MOST_MOMENTS or added > self._kept[0][0]:
            whole = thumbnail(seen.frame, seen.focus, seen.box)
            heapq.heappush(self._kept, (added, whole.frame, Moment(whole, seen.detail(), subject)))
            if len(self._kept) > SPARE * MOST_MOMENTS:
                heapq.heappop(self._kept)

    def moments(self) -> list[Moment]:
        """Worst first."""
        self._close()
        return [moment for _, _, moment in sorted(self._kept, reverse=True)]


class MomentPicker:
    def __init__(self) -> None:
        self._subjects = SubjectFollower()
        self._by_frame, self._by_eyes = _Worst(), _Worst()

    def add(self, frame: Frame, focus: Focus) -> None:
        subject, seen = self._subjects.update(frame, focus)
        soft = focus.state is State.SOFT
        fading = not soft and contrast(frame.pixels.crop(focus.picture))[1] < FADING
        excused = fading or focus.smeared or focus.in_transition_for is not None
        self._by_frame.add(subject, seen, None if excused else focus.blur or (focus.soft_above if soft else None), soft)
        soft_eyes = seen.of_eyes and not soft and (seen.blur or 0) > focus.soft_above
        self._by_eyes.add(subject, seen, seen.blur if soft_eyes and not excused else None, soft_eyes)

    def moments(self, events: list[Event]) -> list[Moment]:
        """One for each miss, longest first, and then the softest of the rest if those are few."""
        by_frame, by_eyes, chosen = self._by_frame.moments(), self._by_eyes.moments(), []
        for event in sorted((event for event in events if event.kind in MISSES), key=lambda event: -event.seconds):
            within = (m for m in (by_eyes if event.kind == "face" else by_frame) if _is_during(m, event))
            if moment := next(within, None):
                chosen.append(dataclasses.replace(moment, event=event))
        for moment in by_frame:
            if len(chosen) >= LEAST_MOMENTS:
                break
            apart = all(abs(moment.whole.time - other.whole.time) > APART_SECONDS for other in chosen)
            beside = any(
                event.start - MOMENT_SECONDS < moment.whole.time < event.end + MOMENT_SECONDS for event in events
            )
            if apart and not beside and moment.whole.state is not State.SOFT:
                chosen.append(moment)
        return chosen[:MOST_MOMENTS]


def _is_during(moment: Moment, event: Event) -> bool:
    return event.first_frame <= moment.whole.frame <= event.last_frame
