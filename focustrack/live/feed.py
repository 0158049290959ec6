"""A source that keeps offering its newest frame: paced if it is a file, reopened if it drops."""

import dataclasses
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from focustrack.common.errors import FocustrackError, reason
from focustrack.common.threads import unless_stopped
from focustrack.live.newest import Newest
from focustrack.media.cameras.camera import find_camera
from focustrack.media.clip import Clip
from focustrack.media.location import locate
from focustrack.media.reading.source import VideoSource
from focustrack.media.sequences import Sequence
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Size

RETRY_SECONDS = 1.0
SILENCE_SECONDS = 5.0


@dataclass(frozen=True)
class Arrival:
    frame: Frame  # its index and time run on across loops and reconnections
    clip: Clip
    at: float  # time.monotonic()


def opener(source: str | None, size: Size | None, rate: Fraction | None) -> Callable[[], VideoSource]:
    is_file = source is not None and (os.path.isfile(source) or Path(source).is_fifo() or Sequence.parse(Path(source)))
    if source is not None and (is_file or source == "-" or "://" in source):
        location = locate(source, rate)
        if location.live:
            location = dataclasses.replace(location, options={**location.options, "analyzeduration": "500000"})
        return lambda: VideoSource(location, low_delay=location.live, timeout=SILENCE_SECONDS)
    camera = find_camera(source)
    # After an unplugging it is found again by name: an index could by then mean another camera.
    return lambda: camera.again().open(size, rate)


class Feed:
    """The first opening is done at once, so that a source that cannot work is refused."""

    def __init__(
        self, open_source: Callable[[], VideoSource], loop: bool = False, stop: threading.Event | None = None
    ) -> None:
        self._open, self._loop = open_source, loop
        self.arrivals: Newest[Arrival] = Newest()
        self.signal, self.problem = "live", ""  # or "reconnecting" or "ended", and why
        self._stop = threading.Event()
        self._count, self._clock = 0, 0.0
        self._last_arrival: float | None = None
        source = unless_stopped(open_source, stop)
        self.label = source.clip.location.label
        self.mode = "{}x{}, {:.4g} fps".format(*source.clip.picture.size, float(source.clip.timing.rate))
        self._thread = threading.Thread(target=self._run, args=(source,), daemon=True, name="feed")

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join(1.0)

    def _run(self, source: VideoSource | None) -> None:
        while source:
            clip, problem = source.clip, ""
            endless = clip.location.live and not clip.timing.seconds
            try:
                with source:
                    self._play(source, paced=not endless or source.arrives_in_bursts)
            except Exception as error:
                problem = reason(error)
            if endless or (problem and clip.location.live):
                self.signal, self.problem = "reconnecting", problem or f"{self.label} stopped sending"
            elif not self._loop:
                self.signal, self.problem = "ended", problem
                return
            source = self._reopen()

    def _reopen(self) -> VideoSource | None:
        while not self._stop.wait(RETRY_SECONDS if self.signal == "reconnecting" else 0):
            try:
                return self._open()
            except FocustrackError as error:
                self.signal, self.problem = "reconnecting", str(error)
        return None

    def _play(self, source: VideoSource, paced: bool) -> None:
        began = time.monotonic()
        offset = max(self._clock, self._clock + began - (self._last_arrival or began)) - source.clip.timing.first_time
        for frame in source:
            early = began + frame.time - source.clip.timing.first_time - time.monotonic()
            if self._stop.wait(max(0.0, early) if paced else 0):
                return
            if early < -1:  # after a stall, go on from here instead of racing to catch up
                began -= early
            self.signal, self.problem = "live", ""
            frame = dataclasses.replace(frame, index=self._count, time=frame.time + offset)
            self.arrivals.put(Arrival(frame, source.clip, time.monotonic()))
            self._count, self._clock = self._count + 1, frame.time + frame.duration
            self._last_arrival = time.monotonic() + frame.duration
        if paced and self._last_arrival:
            self._stop.wait(max(0.0, self._last_arrival - time.monotonic()))
