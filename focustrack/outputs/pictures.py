"""The base of the outputs that are either a video or numbered PNGs."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence as Planes
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from focustrack.common.threads import usable_cores
from focustrack.media.sequences import Sequence
from focustrack.media.writing.movie import Movie
from focustrack.media.writing.stills import png
from focustrack.outputs.base import Context, Output
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame

MOST_PNGS_AT_ONCE = 4


class PictureOutput(Output, ABC):
    """PNGs are numbered by source frame: from 0, or as an input sequence is."""

    def __init__(self, path: Path, context: Context) -> None:
        super().__init__(path, context)
        self._names = Sequence.parse(path) if path.suffix.lower() == ".png" else None
        self.movie = None if self._names else self.open_movie()
        self._at_once = min(usable_cores(), MOST_PNGS_AT_ONCE)
        self._pool, self._writing = ThreadPoolExecutor(self._at_once), deque[Future[int]]()

    @abstractmethod
    def open_movie(self) -> Movie: ...

    @abstractmethod
    def planes(self, frame: Frame, focus: Focus) -> Planes[np.ndarray | int]:
        """For `Movie.write`."""

    @abstractmethod
    def still(self, frame: Frame, focus: Focus) -> np.ndarray:
        """Grey, RGB or RGBA."""

    def add(self, frame: Frame, focus: Focus) -> None:
        if self._names:
            path = self._names.path(self.context.clip.location.first_number + frame.index)
            self._wait_for_all_but(self._at_once - 1)
            self._writing.append(self._pool.submit(lambda: path.write_bytes(png(self.still(frame, focus)))))
        elif self.movie:
            self.movie.write(frame, self.planes(frame, focus))

    def _wait_for_all_but(self, count: int) -> None:
        while len(self._writing) > count:
            self._writing.popleft().result()

    def finish(self) -> None:
        self._wait_for_all_but(0)

    def close(self) -> None:
        self._pool.shutdown()
        if self.movie:
            self.movie.close()
