"""One clip of a batch. This is the unit of work for local processes and Dask workers alike."""

import base64
import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2

from focustrack.analysis.tracker import Tracker
from focustrack.common.errors import FocustrackError, RefusedError, reason
from focustrack.jobs.batch.fingerprint import Fingerprint
from focustrack.jobs.run import process_clip
from focustrack.media.location import locate
from focustrack.outputs.report.findings import Findings
from focustrack.outputs.writer import Outputs

PRODUCTS = {"report": "report.html", "edl": "markers.edl", "otio": "markers.otio", "mask": "mask.mp4"}
Result = dict[str, Any]


def product_names(masks: bool) -> dict[str, str]:
    return {kind: name for kind, name in PRODUCTS.items() if masks or kind != "mask"}


@dataclass(frozen=True)
class Settings:
    method: str
    warm_start: bool = True
    soft_above: float | None = None
    device: str = "cpu"

    def tracker(self) -> Tracker:
        return Tracker(self.method, warm_start=self.warm_start, device=self.device, soft_above=self.soft_above)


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
        kinds = {"edl": "markers", "otio": "markers"}
        wanted = product_names(self.masks)
        outputs = Outputs([(kinds.get(kind, kind), self.workshop / name) for kind, name in wanted.items()])
        outcome = process_clip(location, self.settings.tracker(), outputs, overwrite=True, decode_threads=1)
        assert outcome.findings
        return {"file": self.file, "error": outcome.findings.damage or None, **_digest(outcome.findings)}


def _digest(findings: Findings) -> Result:
    events = [
        {
            "kind": event.kind,
            "first_frame": event.first_frame,
            "last_frame": event.last_frame,
            "timecode": str(findings.clip.timecode_at(event.start)),
        }
        for event in findings.events
    ]
    poster = findings.thumbnails[len(findings.thumbnails) // 2].thumbnail
    return {
        "events": events,
        "frames": len(findings.timeline.frame),
        "seconds": round(findings.seconds, 3),
        "soft_seconds": round(findings.soft_seconds, 3),
        "blur": findings.usual_blur and round(findings.usual_blur, 2),
        "poster": base64.b64encode(poster).decode(),
    }
