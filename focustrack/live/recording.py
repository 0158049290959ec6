"""Recordings and snapshots. Their names are made here; the page never supplies one."""

import dataclasses
import itertools
import time
from pathlib import Path
from typing import Any

import numpy as np

from focustrack.live.feed import Arrival
from focustrack.media.writing.staging import Staging
from focustrack.media.writing.stills import png
from focustrack.outputs import usual_names
from focustrack.outputs.writer import Writer
from focustrack.picture.focus import Focus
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
        self.stem, self.size, self.began = _unused_stem(folder, "live"), first.frame.size, first.frame.time
        self._count = 0
        timing = dataclasses.replace(first.clip.timing, zero=0.0, has_timecode=False)
        names: dict[str, Any] = {kind: folder / name for kind, name in usual_names(self.stem).items()}
        self._writer = Writer(dataclasses.replace(first.clip, timing=timing), hurried=True, **vars(look) | names)

    def add(self, arrival: Arrival, focus: Focus) -> None:
        if not self._writer.behind:  # a slow disk costs the recording a frame, never the monitor
            frame = dataclasses.replace(arrival.frame, index=self._count, time=arrival.frame.time - self.began)
            self._writer.write(frame, focus)
            self._count += 1

    def finish(self) -> None:
        """Raises, and leaves no files, if an output has failed."""
        self._writer.close()
