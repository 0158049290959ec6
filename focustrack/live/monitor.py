"""The live loop. One thread tracks the newest frame, and another draws the newest result."""

import dataclasses
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from focustrack.analysis.tracker import Tracker
from focustrack.common.choices import Method
from focustrack.common.errors import FocustrackError, reason
from focustrack.common.settings import Settings
from focustrack.live.feed import Arrival, Feed
from focustrack.live.lock import LockReading, SubjectLock
from focustrack.live.newest import Newest
from focustrack.live.recording import Recording, save_snapshot
from focustrack.media.writing.stills import jpeg
from focustrack.outputs.data import figures
from focustrack.picture.focus import Focus
from focustrack.picture.geometry import fit
from focustrack.picture.pixels import Pixels
from focustrack.render.views import Look, view

TRACE_SECONDS = 30
LONGEST_SIDE = 3840


@dataclass(frozen=True, eq=False)
class Seen:
    arrival: Arrival
    focus: Focus
    lock: LockReading | None


@dataclass(frozen=True, eq=False)
class Shown:
    seen: Seen
    view: Pixels
    jpeg: bytes
    at: float


class Monitor:
    def __init__(
        self, feed: Feed, settings: Settings, look: Look, folder: Path, stop: threading.Event | None = None
    ) -> None:
        self._feed, self._settings, self._folder = feed, settings, folder
        self.look, self.method, self.tracker = look, settings.method, Tracker(settings)
        self.lock: SubjectLock | None = None
        self._newest: Seen
        self.shown: Shown | None = None
        self.listeners: set[Callable[[], object]] = set()  # called from the drawing thread
        self.failure: BaseException | None = None
        self.stopped = stop or threading.Event()
        self.notice = ""
        self._results: Newest[Seen] = Newest()
        self._recording: Recording | None = None
        self._recording_lock = threading.Lock()
        self._trace: deque[tuple[float, float | None]] = deque(maxlen=TRACE_SECONDS * 240)
        self._recent: deque[tuple[float, float]] = deque(maxlen=60)  # when shown, and after what delay
        self._threads = [
            threading.Thread(target=self._guard, args=(f,), daemon=True) for f in (self._track, self._draw)
        ]

    def start(self) -> None:
        self._feed.start()
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self.stopped.set()
        self._feed.stop()
        for thread in self._threads:
            thread.join()
        self.record(False)

    def use_method(self, method: str) -> None:
        if method != self.method:
            device = self._settings.device if method == Method.GUIDED else "cpu"
            settings = dataclasses.replace(self._settings, method=method, device=device)
            self.tracker, self.method = Tracker(settings).numbered_after(self.tracker), method

    def snapshot(self) -> None:
        if shown := self.shown:
            self.notice = f"Saved {save_snapshot(self._folder, shown.view.rgb, shown.seen.arrival.frame.rgb)}"

    def record(self, wanted: bool) -> None:
        with self._recording_lock:
            if wanted and not self._recording and self.shown:
                seen = self._newest
                self._recording = Recording(self._folder, seen.arrival, self.look)
                self._recording.add(seen.arrival, seen.focus)
            finished, self._recording = (None, self._recording) if wanted else (self._recording, None)
        if finished:
            finished.finish()
            self.notice = f"Saved {finished.stem}: overlay, mask and data"

    def status(self, after: float = 0.0) -> dict[str, Any]:
        """Everything that the page shows. The trace holds the readings later than `after`."""
        now, shown, recording = time.monotonic(), self.shown, self._recording
        recent = [(at, delay) for at, delay in list(self._recent) if at > now - 2]
        status = {
            "source": self._feed.label,
            "signal": self._feed.signal,
            "problem": self._feed.problem,
            "notice": self.notice,
            "method": self.method,
            **vars(self.look),
            "now": now,
            "trace": [reading for reading in list(self._trace) if reading[0] > max(after, now - TRACE_SECONDS)],
            "fps": (len(recent) - 1) / (recent[-1][0] - recent[0][0] + 1e-9) if len(recent) > 1 else 0.0,
            "delay_ms": 1000 * sum(delay for _, delay in recent) / len(recent) if recent else None,
            "dropped": self._feed.arrivals.dropped + self._results.dropped,
        }
        if shown:
            seen, clip = shown.seen, shown.seen.arrival.clip
            status |= {
                **figures(seen.focus),
                "frame": seen.arrival.frame.index,
                "size": clip.picture.size,
                "pixel_aspect": float(clip.picture.pixel_aspect),
                "soft_above": seen.focus.soft_above,
                "lock": vars(seen.lock) if seen.lock and self.lock else None,
                "recorded_seconds": max(0.0, seen.arrival.frame.time - recording.began) if recording else None,
            }
        return status

    def _guard(self, loop: Callable[[], None]) -> None:
        try:
            loop()
        except BaseException as error:
            self.failure = error
            self.stopped.set()

    def _track(self) -> None:
        while not self.stopped.is_set():
            if arrival := self._feed.arrivals.take():
                focus, lock = self.tracker.update(arrival.frame), self.lock
                reading = lock.read(arrival.frame, focus) if lock else None
                self._newest = Seen(arrival, focus, reading)
                self._results.put(self._newest)
                blur = reading.blur if reading else focus.blur
                self._trace.append((arrival.at, blur and round(blur, 2)))
                self._add_to_recording(arrival, focus)

    def _add_to_recording(self, arrival: Arrival, focus: Focus) -> None:
        if (recording := self._recording) is None:
            return
        try:
            with self._recording_lock:
                if recording is self._recording and recording.size == arrival.frame.size:
                    if arrival.frame.time > recording.began:
                        recording.add(arrival, focus)
                    return
        except FocustrackError:
            pass  # finishing it raises the same failure
        try:
            self.record(False)
        except (FocustrackError, OSError) as error:
            self.notice = f"The recording was lost: {reason(error)}"

    def _draw(self) -> None:
        look = self.look
        while not self.stopped.is_set():
            fresh = self._results.take()
            # A picture that stands still is drawn again when the view changes.
            seen = fresh or (self.shown.seen if self.shown and look != self.look else None)
            if seen:
                look = self.look
                drawn = view(seen.arrival.frame, seen.focus, look)
                encoded = jpeg(drawn.small_rgb(fit(drawn.size, LONGEST_SIDE)), 85)
                self.shown = Shown(seen, drawn, encoded, time.monotonic())
                if fresh:
                    self._recent.append((self.shown.at, self.shown.at - seen.arrival.at))
                for listener in list(self.listeners):
                    listener()
