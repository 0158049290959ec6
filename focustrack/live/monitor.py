"""The live loop. One thread tracks the newest frame, and another draws the newest result."""

import dataclasses
import itertools
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from focustrack.analysis.tracker import Tracker
from focustrack.common.choices import Method
from focustrack.common.settings import Settings
from focustrack.live.feed import Arrival, Feed
from focustrack.live.meter import Meter, MeterReading
from focustrack.live.newest import Newest
from focustrack.live.recording import Recorder
from focustrack.media.reading.video_pixels import bgr_of
from focustrack.media.writing.stills import jpeg
from focustrack.picture.focus import Focus
from focustrack.picture.geometry import fit
from focustrack.picture.pixels import Pixels
from focustrack.render.views import Look, view

LONGEST_SIDE = 3840


@dataclass(frozen=True, eq=False)
class Seen:
    arrival: Arrival
    focus: Focus
    meter: MeterReading


@dataclass(frozen=True, eq=False)
class Shown:
    number: int
    seen: Seen
    view: Pixels
    jpeg: bytes


class Monitor:
    def __init__(
        self, feed: Feed, settings: Settings, look: Look, recorder: Recorder, stop: threading.Event | None = None
    ) -> None:
        self.feed, self._settings, self.recorder = feed, settings, recorder
        self.look, self.method, self.tracker = look, settings.method, Tracker(settings, live=True)
        self.meter = Meter()
        self._newest: Seen | None = None
        self.shown: Shown | None = None
        self.listeners: set[Callable[[], object]] = set()  # called from the drawing thread
        self.failure: BaseException | None = None
        self.stopped = stop or threading.Event()
        self._results: Newest[Seen] = Newest()
        self.recent: deque[tuple[float, float]] = deque(maxlen=60)  # when shown, and after what delay
        self._threads = [
            threading.Thread(target=self._guard, args=(f,), daemon=True) for f in (self._track, self._draw)
        ]

    def start(self) -> None:
        self.feed.start()
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self.stopped.set()
        self.feed.stop()
        for thread in self._threads:
            thread.join()
        self.recorder.stop()

    @property
    def dropped(self) -> int:
        return self.feed.arrivals.dropped + self._results.dropped

    def use_method(self, method: str) -> None:
        if method != self.method:
            device = self._settings.device if method == Method.GUIDED else "cpu"
            settings = dataclasses.replace(self._settings, method=method, device=device)
            self.tracker, self.method = Tracker(settings, live=True).numbered_after(self.tracker), method

    def snapshot(self) -> None:
        if shown := self.shown:
            self.recorder.snapshot(shown.seen.arrival, shown.view)

    def record(self, wanted: bool) -> None:
        if not wanted:
            self.recorder.stop()
        elif seen := self._newest:
            self.recorder.start(seen.arrival, seen.focus, self.look)

    def _guard(self, loop: Callable[[], None]) -> None:
        try:
            loop()
        except BaseException as error:
            self.failure = error
            self.stopped.set()

    def _track(self) -> None:
        while not self.stopped.is_set():
            if arrival := self.feed.arrivals.take():
                focus = self.tracker.update(arrival.frame)
                self._newest = Seen(arrival, focus, self.meter.read(arrival.frame, focus, arrival.at))
                self._results.put(self._newest)
                self.recorder.add(arrival, focus, self.look)
            elif self.feed.signal == "ended":
                self.recorder.end()

    def _draw(self) -> None:
        look, numbers = self.look, itertools.count()
        while not self.stopped.is_set():
            fresh = self._results.take()
            # A picture that stands still is drawn again when the view changes.
            seen = fresh or (self.shown.seen if self.shown and look != self.look else None)
            if seen:
                look = self.look
                drawn = view(seen.arrival.frame, seen.focus, look)
                encoded = jpeg(bgr_of(drawn, fit(seen.arrival.clip.picture.shown_size, LONGEST_SIDE)), 85, bgr=True)
                self.shown = Shown(next(numbers), seen, drawn, encoded)
                if fresh:
                    self.recent.append((now := time.monotonic(), now - seen.arrival.at))
                for listener in list(self.listeners):
                    listener()
