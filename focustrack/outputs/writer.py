"""From the outputs that a user names to open writers."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from focustrack.common.errors import RefusedError
from focustrack.media.clip import Clip
from focustrack.media.sequences import Sequence
from focustrack.media.writing.staging import Staging
from focustrack.outputs.base import Tracked, Writer
from focustrack.outputs.data import DATA_SUFFIXES, DataWriter
from focustrack.outputs.pictures import OVERLAY_H264, CutoutMovie, MaskMovie, OverlayMovie, PngSequence, cutout_rgba
from focustrack.render.matte import Matte
from focustrack.render.views import Look

STANDARD_OUTPUT = Path("-")
SUFFIXES = {
    "mask": (".mp4", ".mkv", ".mov", ".png"),
    "overlay": (".mp4", ".mkv", ".mov"),
    "cutout": (".mov", ".png"),
    "data": DATA_SUFFIXES,
    "report": (".html",),
    "markers": (".edl", ".otio"),
}


@dataclass(frozen=True)
class Outputs:
    named: list[tuple[str, Path]]  # a kind from SUFFIXES, and where it goes
    look: Look = field(default_factory=Look)
    matte: Matte = field(default_factory=Matte)
    overlay_preset: str = OVERLAY_H264["preset"]

    @staticmethod
    def usual(stem: str, folder: Path = Path()) -> list[tuple[str, Path]]:
        endings = {"mask": "mask.mp4", "overlay": "overlay.mp4", "data": "focus.jsonl"}
        return [(kind, folder / f"{stem}.{ending}") for kind, ending in endings.items()]

    def wants(self, *kinds: str) -> bool:
        return any(kind in kinds for kind, _ in self.named)

    def reserve(self, staging: Staging) -> list[tuple[str, Path | Sequence]]:
        """Check every name, and give the place where each output is written meanwhile."""
        if [kind for kind, _ in self.named].count("overlay") > 1:
            raise RefusedError("--overlay can be given only once")
        places: list[tuple[str, Path | Sequence]] = []
        for kind, path in self.named:
            suffix = path.suffix.lower()
            if kind == "data" and path == STANDARD_OUTPUT:
                places.append((kind, path))
            elif suffix not in SUFFIXES[kind]:
                raise RefusedError(f"--{kind} {path}: the name must end in {' or '.join(SUFFIXES[kind])}")
            elif suffix != ".png":
                places.append((kind, staging.file(path)))
            elif sequence := Sequence.parse(path):
                places.append((kind, staging.sequence(sequence)))
            else:
                raise RefusedError(f"--{kind} {path}: PNGs need a place for the number, as in name_%04d.png")
        return places

    def open(self, places: list[tuple[str, Path | Sequence]], clip: Clip) -> list[Writer]:
        """Writers for all but reports and markers, which are made when the clip has been seen."""
        writers: list[Writer] = []
        with ExitStack() as opened:
            for kind, place in places:
                if kind not in ("report", "markers"):
                    writers.append(self._open(kind, place, clip))
                    opened.callback(close_quietly, writers[-1])
            opened.pop_all()
        return writers

    def _open(self, kind: str, place: Path | Sequence, clip: Clip) -> Writer:
        if isinstance(place, Sequence):
            pictures: dict[str, Callable[[Tracked], np.ndarray]] = {
                "mask": lambda tracked: self.matte.alpha(tracked.focus.mask),
                "cutout": lambda tracked: cutout_rgba(tracked, self.matte),
            }
            return PngSequence(place, clip, pictures[kind])
        if kind == "data":
            return DataWriter(None if place == STANDARD_OUTPUT else place)
        if kind == "overlay":
            return OverlayMovie(place, clip, self.look, self.overlay_preset)
        return (MaskMovie if kind == "mask" else CutoutMovie)(place, clip, self.matte)


def close_quietly(writer: Writer) -> None:
    """After one failure, others only hide its cause."""
    with suppress(Exception):
        writer.close()
