"""One clip of a batch. This is the unit of work for local processes and Dask workers alike."""

import base64
import dataclasses
import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import cv2

from focustrack.errors import FocustrackError, reason
from focustrack.pipeline import process_clip
from focustrack.review.findings import Findings
from focustrack.sources.location import locate
from focustrack.tracking.tracker import Tracker
from focustrack.writers.outputs import Outputs
from focustrack.writers.staging import PREFIX, Staging

REPORTS = "reports"
RESULT_VERSION = 1
Result = dict[str, Any]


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
    source: Path
    file: str  # relative to the input folder, with forward slashes
    out: Path
    settings: Settings
    masks: bool = False

    @property
    def products(self) -> dict[str, PurePosixPath]:
        """Relative to the output folder."""
        names = {"report": "report.html", "edl": "markers.edl", "otio": "markers.otio"}
        names |= {"mask": "mask.mp4"} if self.masks else {}
        return {kind: PurePosixPath(REPORTS, self.file, name) for kind, name in names.items()}

    @property
    def _record(self) -> Path:
        return self.out / REPORTS / self.file / "result.json"

    def _fingerprint(self) -> dict[str, Any]:
        status = self.source.stat()
        settings = dataclasses.asdict(self.settings)
        return {"version": RESULT_VERSION, "size": status.st_size, "modified": status.st_mtime_ns, **settings}

    def earlier_result(self) -> Result | None:
        """What an earlier run found, if the clip and settings are the same and all its files are there."""
        with suppress(OSError, ValueError, KeyError):
            record = json.loads(self._record.read_bytes())
            whole = all((self.out / path).is_file() for path in self.products.values())
            if whole and record["made_from"] == self._fingerprint():
                return record["result"]
        return None

    def failure(self, message: str) -> Result:
        return {"file": self.file, "error": message.replace(str(self.source), self.file), "events": []}

    def run(self) -> Result:
        cv2.setNumThreads(1)  # the other cores have clips of their own
        try:
            return self._check()
        except FocustrackError as error:
            return self.failure(str(error))
        except Exception as error:
            return self.failure(f"{self.file}: {reason(error)}")

    def _check(self) -> Result:
        folder = self._record.parent
        folder.mkdir(parents=True, exist_ok=True)
        for name in (self._record.name, *(p.name for p in dataclasses.replace(self, masks=True).products.values())):
            (folder / name).unlink(missing_ok=True)  # made from another version of the clip
        for leftover in folder.glob(f"{PREFIX}*"):
            shutil.rmtree(leftover, ignore_errors=True)
        fingerprint = self._fingerprint()
        kinds = {"edl": "markers", "otio": "markers"}
        outputs = Outputs([(kinds.get(kind, kind), self.out / path) for kind, path in self.products.items()])
        location = dataclasses.replace(locate(self.source), label=self.file)
        outcome = process_clip(location, self.settings.tracker(), outputs, overwrite=True, decode_threads=1)
        assert outcome.findings
        result = {"file": self.file, "error": outcome.findings.damage or None, **_digest(outcome.findings)}
        with Staging(overwrite=True) as staging:  # written last, so it vouches for the rest
            staging.file(self._record).write_text(json.dumps({"made_from": fingerprint, "result": result}))
        return result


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
