"""Recordings and snapshots. Their names are made here; the page never supplies one."""

import dataclasses
import itertools
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from focustrack.common.errors import FocustrackError, reason
from focustrack.live.feed import Arrival
from focustrack.media.writing.staging import Staging
from focustrack.media.writing.stills import png
from focustrack.outputs import usual_names
from focustrack.outputs.writer import Writer
from focustrack.picture.focus import Focus
from focustrack.picture.geometry import resize
from focustrack.picture.pixels import Pixels
from focustrack.render.views import Look


def _unused_stem(folder: Path, kind: str) -> str:
    stamp = time.strftime(f"{kind}-%Y%m%d-%H%M%S")
    stems = (f"{stamp}-{number}" if number > 1 else stamp for number in itertools.count(1))
    return next(stem for stem in stems if not any(folder.glob(f"{stem}.*")))


class Recording:
    """The three usual outputs, from `first` on. They keep real time when frames are dropped."""

    def __init__(self, folder: Path, first: Arrival) -> None:
        self.names = usual_names(_unused_stem(folder, "live"))
        self.size, self.began, self.seconds = first.frame.size, first.frame.time, 0.0
        self._count = 0
        timing = dataclasses.replace(first.clip.timing, zero=0.0, has_timecode=False)
        paths: dict[str, Any] = {kind: folder / name for kind, name in self.names.items()}
        self._writer = Writer(dataclasses.replace(first.clip, timing=timing), **paths)

    def add(self, arrival: Arrival, focus: Focus, look: Look) -> None:
        seconds = arrival.frame.time - self.began
        # A slow disk costs the recording a frame, never the monitor.
        if (seconds > self.seconds or not self._count) and not self._writer.behind:
            self._writer.context.new_looks[self._count] = look
            self._writer.write(dataclasses.replace(arrival.frame, index=self._count, time=seconds), focus)
            self._count, self.seconds = self._count + 1, seconds

    def finish(self) -> None:
        """Raises, and leaves no files, if an output has failed."""
        self._writer.close()


class Recorder:
    """Any thread may call it. What it has saved goes into `notice`, and to `tell`."""

    def __init__(self, folder: Path, tell: Callable[[str], None] | None = None) -> None:
        self._folder, self._tell = folder.resolve(), tell
        self.recording: Recording | None = None
        self._lock = threading.Lock()
        self.notice = ""

    def snapshot(self, arrival: Arrival, view: Pixels) -> None:
        stem = _unused_stem(self._folder, "snapshot")
        pictures = {f"{stem}.png": view, f"{stem}.clean.png": arrival.frame.pixels}
        with Staging() as staging:
            for name, pixels in pictures.items():
                staging.file(self._folder / name).write_bytes(png(resize(pixels.rgb, arrival.clip.picture.shown_size)))
        self._saved(pictures)

    def start(self, arrival: Arrival, focus: Focus, look: Look) -> None:
        with self._lock:
            if not self.recording:
                self.recording = Recording(self._folder, arrival)
                self.recording.add(arrival, focus, look)

    def add(self, arrival: Arrival, focus: Focus, look: Look) -> None:
        with suppress(FocustrackError), self._lock:  # finishing it raises the same failure
            if not self.recording:
                return
            if self.recording.size == arrival.frame.size:
                return self.recording.add(arrival, focus, look)
        self.end()

    def stop(self) -> None:
        with self._lock:
            finished, self.recording = self.recording, None
        if finished:
            finished.finish()
            self._saved(finished.names.values())

    def end(self) -> None:
        """Stop it unasked, so that there is nobody to raise a failure to."""
        try:
            self.stop()
        except (FocustrackError, OSError) as error:
            self._say(f"The recording was lost: {reason(error)}")

    def _saved(self, names: Iterable[str]) -> None:
        *others, last = names
        self._say(f"Saved {', '.join(others)} and {last} in {self._folder}")

    def _say(self, notice: str) -> None:
        self.notice = notice
        if self._tell:
            self._tell(notice)
