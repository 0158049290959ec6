"""The whole folder's verdicts and markers, for a spreadsheet and for editing programs."""

import csv
import io
from pathlib import PurePosixPath

from focustrack.analysis.events.timeline import NAMES
from focustrack.jobs.batch.results import Result, count_of, name_of
from focustrack.outputs.data import as_text
from focustrack.outputs.editing.ale import ale
from focustrack.outputs.editing.edl import edl
from focustrack.outputs.editing.otio import otio
from focustrack.outputs.editing.takes import Take, timeline_start

EXPORTS = ("summary.csv", "summary.ale", "markers.edl", "markers.otio")
MOST_NOTED = 4  # events; a bin's cell is short


def exports(title: str, clips: list[tuple[Result, Take | None]]) -> dict[str, bytes]:
    takes = [take for _, take in clips if take]
    start = timeline_start(takes)
    texts = (
        _csv([_row(*clip) for clip in clips]),
        ale([(take, _bin_columns(result, take)) for result, take in clips], start),
        edl(title, takes, start, named=True),
        otio(title, takes, start),
    )
    return {name: text.encode(errors="replace") for name, text in zip(EXPORTS, texts, strict=True)}


def _row(result: Result, take: Take | None) -> dict[str, object]:
    return {
        "file": result["file"],
        "verdict": result["verdict"],
        "timecode": take and str(take.start),
        "end_timecode": take and str(take.start.plus(take.length - 1)),
        "fps": take and round(float(take.start.rate), 3),
        **{name: result.get(name) for name in ("frames", "seconds", "soft_seconds", "blur")},
        **{kind: count_of(result, kind) if "frames" in result else None for kind in NAMES},
        "notes": _notes(result),
        "error": result["error"],
    }


def _bin_columns(result: Result, take: Take | None) -> dict[str, object]:
    return {
        "Name": name_of(result["file"]),
        "Source File": PurePosixPath(result["file"]).name,
        "Focus Verdict": result["verdict"],
        "Focus Notes": result["error"] or _notes(result),
        "Focus Soft Seconds": result.get("soft_seconds"),
        "Focus Blur": result.get("blur"),
        "Focus File": result["file"],
        "Camera Start": take and take.start,
    }


def _notes(result: Result) -> str:
    """Misses first."""
    events = sorted(result["events"], key=lambda event: list(NAMES).index(event["kind"]))
    notes = [f"{NAMES[event['kind']]} at {event['timecode']}" for event in events[:MOST_NOTED]]
    return ", ".join(notes) + (f" and {len(events) - MOST_NOTED} more" if len(events) > MOST_NOTED else "")


def _csv(rows: list[dict[str, object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([*rows[:1], *(map(as_text, row.values()) for row in rows)])
    # Without the mark, Excel takes the names for a local code page.
    return text.getvalue() if text.getvalue().isascii() else f"\ufeff{text.getvalue()}"
