"""The base of the outputs that are either a video or numbered PNGs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence as Planes
from pathlib import Path

import numpy as np

from focustrack.media.sequences import Sequence
from focustrack.media.writing.movie import Movie
from focustrack.media.writing.stills import png
from focustrack.outputs.base import Context, Output
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame


class PictureOutput(Output, ABC):
    """PNGs are numbered by source frame: from 0, or as an input sequence is."""

    def __init__(self, path: Path, context: Context) -> None:
        super().__init__(path, context)
        self._names = Sequence.parse(path) if path.suffix.lower() == ".png" else None
        self.movie = None if self._names else self.open_movie()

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
            number = self.context.clip.location.first_number + frame.index
            self._names.path(number).write_bytes(png(self.still(frame, focus)))
        elif self.movie:
            self.movie.write(frame, self.planes(frame, focus))

    def close(self) -> None:
        if self.movie:
            self.movie.close()
