"""Photos to mask files, on all cores."""

import errno
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from focustrack.analysis.tracker import Tracker
from focustrack.common.errors import RefusedError, StoppedError, reason
from focustrack.common.settings import Settings
from focustrack.common.threads import usable_cores
from focustrack.media.photos.read import read_stored
from focustrack.media.writing.staging import Staging, new_folder
from focustrack.media.writing.stills import png
from focustrack.methods import fetch_weights
from focustrack.outputs.data import DataWriter, figures
from focustrack.outputs.own_masks import SOFTWARE, check_replaceable
from focustrack.outputs.writer import reserve
from focustrack.picture.arrays import ArrayPixels
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import fit
from focustrack.picture.levels import quantised
from focustrack.render.cutout import cut_out
from focustrack.render.shaping import Shaping
from focustrack.render.sheet import sheet

MOST_THREADS = 8  # each may hold a very large photo


def mask_stems(photos: list[Path], extras: Iterable[str] = ()) -> list[str]:
    """The stem where it is unique, else with the extension, else with the folder too, else numbered."""
    stems = [photo.stem for photo in photos]
    endings = {"", *(f".{extra}" for extra in ("stages", *extras))}
    longer: list[Callable[[int], str]] = [
        lambda i: photos[i].name,
        lambda i: f"{photos[i].absolute().parent.name}_{photos[i].name}",
    ]
    while True:
        taken = Counter((stem + ending).casefold() for stem in stems for ending in endings)
        clashes = [i for i, stem in enumerate(stems) if taken[stem.casefold()] > 1]
        if not clashes:
            return stems
        rename = longer.pop(0) if longer else lambda i: f"{stems[i]}-{i + 1}"
        for i in clashes:
            stems[i] = rename(i)


@dataclass(frozen=True)
class PhotoJob:
    photos: list[str]
    out: Path
    settings: Settings
    data: Path | None = None
    extras: list[str] = field(default_factory=list)  # of "matte", "cutout" and "stages"
    overwrite: bool = False
    shaping: Shaping = field(default_factory=Shaping)
    unread: list[Path] = field(default_factory=list)  # inputs that get no mask, and must not be replaced either
    set_aside: dict[Path, Path] = field(default_factory=dict)  # see `Staging`

    def run(self, stop: threading.Event) -> Iterator[tuple[str, Path | RefusedError]]:
        """Each photo in order, with its mask file or what is wrong with it."""
        fetch_weights(self.settings, stop)
        Tracker(self.settings)  # a bad method or device is refused before anything is made
        paths = [Path(photo) for photo in self.photos]
        stems = mask_stems(paths, self.extras)
        staging = Staging(filter(os.path.exists, [*paths, *self.unread]), self.overwrite, stop)
        with new_folder(self.out), staging:

            def reserve_png(name: str) -> Path:
                place = staging.file(self.out / name, whole=True)
                check_replaceable(self.out / name)
                return place

            masks = [reserve_png(f"{stem}.png") for stem in stems]
            extras = [{extra: reserve_png(f"{stem}.{extra}.png") for extra in self.extras} for stem in stems]
            place = reserve("data", self.data, staging) if self.data else None
            data = None
            pool = ThreadPoolExecutor(min(usable_cores(), MOST_THREADS))
            try:
                for photo, mask, result in zip(
                    self.photos, masks, pool.map(self._one, paths, masks, extras), strict=True
                ):
                    if isinstance(result, dict) and place:
                        data = data or DataWriter(place)
                        try:
                            data.add({"file": photo, **result})
                        except StoppedError:
                            stop.set()
                    yield photo, self.out / mask.name if isinstance(result, dict) else result
                    if stop.is_set():
                        break
            finally:
                pool.shutdown(cancel_futures=True)
                if data:
                    data.close()
        self.set_aside.update(staging.set_aside)

    def _one(self, photo: Path, mask_file: Path, extras: dict[str, Path]) -> dict[str, Any] | RefusedError:
        try:
            return self._segment(photo, mask_file, extras)
        except Exception as error:
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise  # every other photo would fail too
            for file in (mask_file, *extras.values()):
                file.unlink(missing_ok=True)
            if isinstance(error, RefusedError):
                return error
            return RefusedError(f"{photo}: {'not enough memory' if isinstance(error, MemoryError) else reason(error)}")

    def _segment(self, photo: Path, mask_file: Path, extras: dict[str, Path]) -> dict[str, Any]:
        stored, tracker = read_stored(photo, marks="cutout" in extras), Tracker(self.settings)
        pixels = ArrayPixels(stored.display())
        focus = tracker.update(Frame(pixels))
        mask_file.write_bytes(png(self.shaping.mask(focus.mask), SOFTWARE))
        for extra, file in extras.items():
            if extra == "matte":
                picture = quantised(self.shaping.matte(focus.alpha), 0, 65535)
            elif extra == "cutout":
                picture = cv2.merge(cut_out(list(cv2.split(pixels.rgb)), 255, focus, self.shaping, stored.opacity()))
            else:
                picture = _stages(pixels, focus, tracker)
            file.write_bytes(png(picture, SOFTWARE, stored.profile if extra == "cutout" else None))
        return figures(focus)


def _stages(pixels: ArrayPixels, focus: Focus, tracker: Tracker) -> np.ndarray:
    stages = tracker.segmentation.stages if tracker.segmentation else {}
    mask = np.dstack([Shaping().mask(focus.mask)] * 3)
    return sheet({"photo": pixels.small_rgb(fit(pixels.size, 400)), **stages, f"mask ({focus.state})": mask})
