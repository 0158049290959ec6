"""The focus meter: what it follows, and its last seconds."""

from collections import deque
from dataclasses import dataclass
from typing import Literal

from focustrack.analysis.events.soft_faces import main_face
from focustrack.live.lock import LockReading, SubjectLock
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Box

TRACE_SECONDS, PEAK_SECONDS = 10, 4
Follows = Literal["lock", "eyes", "sharpest"]


@dataclass(frozen=True)
class MeterReading:
    follows: Follows
    blur: float | None
    peak: float | None  # the least blur lately, of the same subject
    box: Box | None
    lock: LockReading | None


class Meter:
    """`read` is for one thread. Others may set `lock`, and copy `trace`."""

    def __init__(self) -> None:
        self.lock: SubjectLock | None = None
        self.trace: deque[tuple[float, float | None]] = deque()  # times and blurs
        self._subject: SubjectLock | Box | None = None
        self._since = 0.0

    def read(self, frame: Frame, focus: Focus, at: float) -> MeterReading:
        lock, face = self.lock, main_face(focus)
        locked = lock.read(frame, focus) if lock else None
        subject, last = lock or (face.box if face else None), self._subject
        if not (subject is last or (isinstance(subject, Box) and isinstance(last, Box) and last.holds(subject.centre))):
            self._since = at
        self._subject = subject
        measured = locked or face
        blur = (measured or focus).blur
        self.trace.append((at, blur := blur and round(blur, 2)))
        while self.trace[0][0] < at - TRACE_SECONDS:
            self.trace.popleft()
        since = max(self._since, at - PEAK_SECONDS)
        peak = min((value for then, value in self.trace if then >= since and value is not None), default=None)
        follows: Follows = "lock" if lock else "eyes" if face else "sharpest"
        return MeterReading(follows, blur, peak, measured.box if measured else None, locked)
