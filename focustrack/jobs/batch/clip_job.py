"""One clip of a batch. This is the unit of work for local processes and Dask workers alike."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

import cv2

from focustrack.common.errors import FocustrackError, RefusedError, reason
from focustrack.common.settings import Settings
from focustrack.jobs.batch.fingerprint import Fingerprint
from focustrack.jobs.batch.results import Result, digest
from focustrack.jobs.run import run_clip
from focustrack.media.location import locate
from focustrack.media.video import Video
from focustrack.outputs.writer import Writer

INDEX = "index.html"
PRODUCTS = {"report": "report.html", "edl": "markers.edl", "otio": "markers.otio", "mask": "mask.mp4"}


def product_names(masks: bool) -> dict[str, str]:
    return {kind: name for kind, name in PRODUCTS.items() if masks or kind != "mask"}


@dataclass(frozen=True)
class ClipJob:
    """It writes only into `workshop`, so one that is killed, or outlives its batch, spoils nothing."""

    source: Path
    files: tuple[Path, ...]
    fingerprint: Fingerprint
    file: str  # its name in the summary
    workshop: Path
    settings: Settings
    masks: bool

    def check(self) -> Result:
        """A clip that could not be read at all gives only `error`."""
        cv2.setNumThreads(1)  # the other cores have clips of their own
        try:
            return self._check()
        except FocustrackError as error:
            return {"error": str(error).replace(str(self.source), self.file)}
        except Exception as error:
            return {"error": f"{self.file}: {reason(error)}"}

    def _check(self) -> Result:
        location = dataclasses.replace(locate(self.source), label=self.file)
        if odd := next((file for file in location.files if not file.is_file()), None):
            raise RefusedError(f"{self.file}: {odd.name} is not a file")
        if not Fingerprint.of(self.files).same_content(self.fingerprint):
            raise RefusedError(f"{self.file} has changed since the batch began")
        self.workshop.mkdir(parents=True, exist_ok=True)
        place = {kind: self.workshop / name for kind, name in product_names(self.masks).items()}
        names = {"report": place["report"], "markers": [place["edl"], place["otio"]], "mask": place.get("mask")}
        with Video(location, sound=False, threads=1) as video:
            writer = Writer(video, overwrite=True, **names)  # type: ignore[arg-type]
            writer.context.index_link = "../" * (self.file.count("/") + 2) + INDEX
            damage = run_clip(video, writer, self.settings).damage
        return {"file": self.file, "error": str(damage) if damage else None, **digest(writer.context)}
