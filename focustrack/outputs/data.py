"""The per-frame figures, as JSON Lines or CSV."""

import csv
import errno
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from focustrack.common.errors import StoppedError
from focustrack.media.writing.staging import STANDARD_OUTPUT
from focustrack.outputs.base import Context, Output
from focustrack.outputs.cropping import AwaitingCrop
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Box

LARGEST_REGION_COLUMNS = ("id", "x", "y", "width", "height", "centroid_x", "centroid_y", "area", "region_blur")


def _rounded(blur: float | None) -> float | None:
    return None if blur is None else round(blur, 2)


def figures(focus: Focus) -> dict[str, Any]:
    return {
        "state": str(focus.state),
        "coverage": round(focus.coverage, 4),
        "blur": _rounded(focus.blur),
        "iterations": round(focus.iterations, 2),
        "regions": [
            {
                "id": region.id,
                "box": list(region.box),
                "centroid": [round(value, 1) for value in region.centroid],
                "area": region.area,
                "blur": _rounded(region.blur),
            }
            for region in focus.regions
        ],
        "faces": [{"box": list(face.box), "blur": _rounded(face.blur), "region": face.region} for face in focus.faces],
    }


def as_text(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


class DataWriter:
    def __init__(self, path: Path) -> None:
        to_file = path != STANDARD_OUTPUT
        self._file = path.open("w", encoding="utf-8", errors="replace", newline="") if to_file else sys.stdout
        self._table = csv.writer(self._file) if path.suffix.lower() == ".csv" else None
        self._started = False

    def add(self, record: dict[str, Any]) -> None:
        if not self._table:
            self._print(json.dumps(record))
            return
        regions = record["regions"]
        largest = [[r["id"], *r["box"], *r["centroid"], r["area"], r["blur"]] for r in regions[:1]]
        row = {name: as_text(value) for name, value in record.items() if name not in ("regions", "faces", "crop")}
        row |= dict.fromkeys(LARGEST_REGION_COLUMNS) | dict(zip(LARGEST_REGION_COLUMNS, *largest or [[]], strict=False))
        row |= {f"crop_{name}": value for name, value in zip(Box._fields, record.get("crop", ()), strict=False)}
        row |= {"faces": json.dumps(record["faces"]), "regions": json.dumps(regions)}
        if not self._started:
            self._table.writerow(row)
            self._started = True
        self._table.writerow(row.values())

    def _print(self, line: str) -> None:
        try:
            print(line, file=self._file, flush=self._file is sys.stdout)
        except OSError as error:
            if self._file is sys.stdout and error.errno in (errno.EPIPE, errno.EIO):  # a closed pipe or terminal
                raise StoppedError("standard output was closed") from None
            raise

    def close(self) -> None:
        if self._file is not sys.stdout:
            self._file.close()


class DataOutput(Output):
    def __init__(self, path: Path, context: Context) -> None:
        super().__init__(path, context)
        self._writer = DataWriter(path)
        self._awaiting: AwaitingCrop[dict[str, Any]] | None = None
        if "reframe" in context.kinds:
            self._awaiting = AwaitingCrop(context.cropping, context.clip)

    def add(self, frame: Frame, focus: Focus) -> None:
        record = {"frame": frame.index, "time": round(frame.time, 6), "shot": focus.shot, **figures(focus)}
        if self._awaiting:
            self._add_cropped(self._awaiting.add(record, frame, focus))
        else:
            self._writer.add(record)

    def finish(self) -> None:
        with suppress(StoppedError):  # nobody is reading the rest
            self._add_cropped(self._awaiting.finish() if self._awaiting else [])

    def _add_cropped(self, ready: list[tuple[dict[str, Any], Box]]) -> None:
        for record, crop in ready:
            self._writer.add(record | {"crop": list(crop)})

    def close(self) -> None:
        self._writer.close()
