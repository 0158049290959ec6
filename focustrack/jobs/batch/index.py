"""The index page: every clip, worst first."""

import os
from pathlib import Path
from urllib.parse import quote

from focustrack.analysis.events.verdict import Verdict
from focustrack.jobs.batch.clip_job import INDEX, PRODUCTS
from focustrack.jobs.batch.companions import POSTER, marker_names
from focustrack.jobs.batch.exports import EXPORTS
from focustrack.jobs.batch.records import REPORTS
from focustrack.jobs.batch.results import Result, count_of
from focustrack.outputs.pages import write_page
from focustrack.outputs.report.moments import MISSES

_UNREAD = {"seconds": 0, "blur": None, "timecode": "", "checked": True, "earlier": False, "outdated": False}


def index_row(result: Result, card: str, files: frozenset[str]) -> Result:
    """`files` are the names in the clip's folder of results."""
    folder = quote(os.fsencode(f"{REPORTS}/{result['file']}"))

    def link(name: str) -> str | None:
        return f"{folder}/{quote(os.fsencode(name))}" if name in files else None

    named = [*marker_names(result["file"]).items(), ("mask", PRODUCTS["mask"])]
    named += [("earlier", name) for name in sorted(files) if name.startswith("report.earlier-")]
    faces = sum(event["last_frame"] + 1 - event["first_frame"] for event in result["events"] if event["kind"] == "face")
    return (_UNREAD | result) | {
        "card": card,
        "report": link(PRODUCTS["report"]),
        "poster": link(POSTER),
        "links": [(kind, link(name)) for kind, name in named if name in files],
        "lost": round(result["soft_seconds"] / result["seconds"] + faces / result["frames"], 5)
        if result.get("seconds")
        else 0,
        "misses": count_of(result, *MISSES),
        "pulls": count_of(result, "rack"),
        "bands": _bands(result),
    }


def _bands(result: Result) -> dict[str, str]:
    """For each kind of event an SVG path in per cent of the clip, with misses last so that they lie on top."""
    bands: dict[str, set[str]] = {}
    for event in sorted(result["events"], key=lambda event: event["kind"] in MISSES):
        first, last = (100 * event[end] // result["frames"] for end in ("first_frame", "last_frame"))
        bands.setdefault(event["kind"], set()).add(f"M{first} 0H{last + 1}v1H{first}z")
    return {kind: "".join(sorted(parts)) for kind, parts in bands.items()}


def write_index(path: Path, rows: list[Result], names: list[str], stills: list[str], running: bool) -> None:
    verdicts = list(Verdict)
    ranked = sorted(
        rows, key=lambda row: (not row["checked"], verdicts.index(row["verdict"]), -row["lost"], -(row["blur"] or 0))
    )
    values = {"names": names, "stills": stills, "running": running, "verdicts": verdicts, "exports": EXPORTS}
    write_page(INDEX, path, "index.js", clips=ranked, **values)
