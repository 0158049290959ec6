"""Where an output lies, be it one file or numbered pictures, and how it is moved."""

import itertools
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from focustrack.media.sequences import Sequence

PATIENCE = (0.05, 0.1, 0.3, 0.5)  # seconds; a virus scanner or an indexer holds a file only briefly


class Place(NamedTuple):
    path: Path
    numbered: bool = False  # the path is a pattern, such as shot_%04d.png

    @property
    def _sequence(self) -> Sequence | None:
        return Sequence.parse(self.path) if self.numbered else None

    def files(self) -> dict[int, Path]:
        """Those that exist, by number."""
        if sequence := self._sequence:
            return sequence.existing()
        return {0: self.path} if os.path.lexists(self.path) else {}

    def free_beside(self, label: str) -> "Place":
        """NAME.label.EXT, or failing that NAME.label-2.EXT and so on."""
        labels = (f"{label}-{number}" if number > 1 else label for number in itertools.count(1))
        places = (self._replace(path=self.path.with_suffix(f".{label}{self.path.suffix}")) for label in labels)
        return next(place for place in places if not place.files())

    def move_to(self, target: "Place") -> None:
        """Replace all that is there. Raises PermissionError, before any change, if Windows has part of it open."""
        ours, theirs, sequence = self.files(), target.files(), target._sequence
        for path in theirs.values():
            _rename(path, path)
        for number, path in ours.items():
            _rename(path, sequence.path(number) if sequence else target.path)
        for number in theirs.keys() - ours.keys():
            theirs[number].unlink()


def _rename(source: Path, target: Path) -> None:
    for pause in PATIENCE:
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    os.replace(source, target)
