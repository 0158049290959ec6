"""A clip's stored results: its files under `reports/`, and the `result.json` that vouches for them."""

import dataclasses
import itertools
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from focustrack.common.choices import Quality
from focustrack.common.errors import RefusedError
from focustrack.common.settings import Settings
from focustrack.jobs.batch.clip_job import PRODUCTS, ClipJob, product_names
from focustrack.jobs.batch.companions import add_companions
from focustrack.jobs.batch.fingerprint import Fingerprint
from focustrack.jobs.batch.results import Result
from focustrack.picture.timecode import Timecode, parse_rate

REPORTS = "reports"
RECORD = "result.json"
RECORD_VERSION = 1
_FIELDS = {"file", "error", "events", "frames", "seconds", "soft_seconds", "blur", "poster"}
# A record that lacks these settings was made with them.
_UNSAID = (("steady", True), ("quality", Quality.FAST), ("hold", 0))


@dataclass(frozen=True)
class Record:
    result: Result
    made_from: dict[str, Any]
    fingerprint: Fingerprint
    source: dict[str, Any]  # `card`, `folder`, `path` and `digest`, where they were stored
    names: frozenset[str]  # of the files beside it

    @classmethod
    def read(cls, folder: Path) -> "Record | None":
        try:
            stored = json.loads((folder / RECORD).read_bytes())
            made_from, source = stored["made_from"], stored.get("source", {})
            fingerprint = Fingerprint(made_from["size"], made_from["modified"], source.get("digest"))
            result = stored["result"] if "rate" in stored["result"] else stored["result"] | _timing_in_markers(folder)
            record = cls(result, made_from, fingerprint, source, frozenset(os.listdir(folder)))
            return record if record.result.keys() >= _FIELDS else None
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None

    def answers(self, settings: Settings, masks: bool) -> bool:
        """Whether it was made with these settings, and has all the files that are asked for."""
        then = {name: value for name, value in self.made_from.items() if name not in ("size", "modified")}
        same = then == {"version": RECORD_VERSION, **_stored(settings)}
        return same and self.names.issuperset(product_names(masks).values())


def _timing_in_markers(folder: Path) -> Result:
    """A result without `rate` and `timecode` has them in the markers beside it."""
    with suppress(OSError, ValueError, LookupError, TypeError, RefusedError):
        start = json.loads((folder / PRODUCTS["otio"]).read_bytes())["global_start_time"]
        rate, drop_frame = parse_rate(start["rate"]), b"\nFCM: DROP" in (folder / PRODUCTS["edl"]).read_bytes()
        return {"timecode": str(Timecode(rate, round(start["value"]), drop_frame)), "rate": str(rate)}
    return {}


def _stored(settings: Settings) -> dict[str, Any]:
    return dict(item for item in dataclasses.asdict(settings).items() if item not in _UNSAID)


def publish(job: ClipJob, result: Result, source: dict[str, Any], folder: Path, keep_earlier: bool) -> Record:
    """Move a finished job's files into `folder`. Earlier ones can stay, as in `report.earlier-1.html`."""
    made_from = {"version": RECORD_VERSION, "size": job.fingerprint.size, "modified": job.fingerprint.modified}
    stored = {
        "made_from": made_from | _stored(job.settings),
        "source": source | {"digest": job.fingerprint.digest},
        "result": result,
    }
    written = job.workshop / "record"
    written.write_text(json.dumps(stored))
    folder.mkdir(parents=True, exist_ok=True)
    if keep_earlier:
        set_aside(folder, [RECORD, *PRODUCTS.values()])
    (folder / RECORD).unlink(missing_ok=True)  # no record vouches for a mixture of old and new files
    for name in product_names(job.masks).values():
        os.replace(job.workshop / name, folder / name)
    names = add_companions(folder, result)
    os.replace(written, folder / RECORD)
    return Record(result, stored["made_from"], job.fingerprint, stored["source"], names)


def set_aside(folder: Path, names: Sequence[str]) -> None:
    number = next(number for number in itertools.count(1) if not any(folder.glob(f"*.earlier-{number}.*")))
    for path in (folder / name for name in names):
        if path.exists():
            path.rename(path.with_stem(f"{path.stem}.earlier-{number}"))
