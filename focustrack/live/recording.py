"""Recordings and snapshots. Their names are made here; the page never supplies one."""

import dataclasses
import itertools
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from focustrack.live.feed import Arrival
from focustrack.media.writing.staging import Staging
from focustrack.outputs.base import Tracked
from focustrack.outputs.fanout import Fanout
from focustrack.outputs.writer import Outputs
from focustrack.picture.focus import Focus
from focustrack.render.pictures import png
from focustrack.render.views import Look


def _unused_stem(folder: Path, kind: str) -> str:
    stamp = time.strftime(f"{kind}-%Y%m%d-%H%M%S")
    stems = (f"{stamp}-{number}" if number > 1 else stamp for number in itertools.count(1))
    return next(stem for stem in stems if not any(folder.glob(f"{stem}.*")))


def save_snapshot(folder: Path, view: np.ndarray, clean: np.ndarray) -> str:
    stem = _unused_stem(folder, "snapshot")
    with Staging() as staging:
        staging.file(folder / f"{stem}.png").write_bytes(png(view))
        staging.file(folder / f"{stem}.clean.png").write_bytes(png(clean))
    return f"{stem}.png"


class Recording:
    """The three usual outputs, from `first` on. They keep real time when frames are dropped."""

    def __init__(self, folder: Path, first: Arrival, look: Look) -> None:
        self.stem, self.size, self.began = _unused_stem(folder, "live"), first.clip.size, first.frame.time
        self._count = 0
        clip = dataclasses.replace(first.clip, zero=0.0, sound=(), has_timecode=False)
        outputs = Outputs(Outputs.usual(self.stem, folder), look, overlay_preset="ultrafast")
        with ExitStack() as stack:
            places = outputs.reserve(stack.enter_context(Staging()))
            self._fanout = stack.enter_context(Fanout(outputs.open(places, clip), depth=8))
            self._stack = stack.pop_all()

    def add(self, arrival: Arrival, focus: Focus) -> None:
        if not self._fanout.behind:  # a slow disk costs the recording a frame, never the monitor
            frame = dataclasses.replace(arrival.frame, index=self._count, time=arrival.frame.time - self.began)
            self._fanout.write(Tracked(frame, focus))
            self._count += 1

    def finish(self) -> None:
        """Raises, and leaves no files, if a writer has failed."""
        self._stack.close()
