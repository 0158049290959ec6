"""Events as markers for an editing program."""

import json
import re
from pathlib import Path
from typing import Any

from focustrack.analysis.events.misses import Event
from focustrack.outputs.report.findings import Findings

NAMES = {"soft": "Soft focus", "rack": "Focus pull"}
COLOURS = {"soft": "Red", "rack": "Blue"}


def write_markers(findings: Findings, path: Path) -> None:
    text = _edl(findings) if path.suffix.lower() == ".edl" else _otio(findings)
    path.write_text(text, encoding="utf-8", errors="replace", newline="")


def _title(event: Event) -> str:
    return NAMES[event.kind] + (f" ({event.blur:.1f} px)" if event.blur else "")


def _length(event: Event, findings: Findings) -> int:
    return max(1, round((event.end - event.start) * findings.clip.rate))


def _edl(findings: Findings) -> str:
    """CMX 3600, with the comment line that DaVinci Resolve reads as a marker."""
    clip = findings.clip
    title = re.sub(r"[|\x00-\x1f\x7f\x85\u2028\u2029]", "_", clip.location.stem)
    lines = [f"TITLE: {title}", f"FCM: {'DROP' if clip.timecode.drop_frame else 'NON-DROP'} FRAME", ""]
    for number, event in enumerate(findings.events, start=1):
        at = clip.timecode_at(event.start)
        lines += [
            f"{number:03}  001      V     C        {at} {at.plus(1)} {at} {at.plus(1)}",
            f" |C:ResolveColor{COLOURS[event.kind]} |M:{_title(event)} |D:{_length(event, findings)}",
            "",
        ]
    return "\r\n".join(lines) + "\r\n"


def _node(schema: str, **fields: object) -> dict[str, Any]:
    return {"OTIO_SCHEMA": schema, **fields}


def _otio(findings: Findings) -> str:
    """OpenTimelineIO's JSON, written directly because its library has no wheels for several platforms."""
    clip, files = findings.clip, findings.clip.location.files

    def at(frame: int) -> dict[str, Any]:
        return _node("RationalTime.1", rate=float(clip.rate), value=float(frame))

    def span(first: int, length: int) -> dict[str, Any]:
        return _node("TimeRange.1", start_time=at(first), duration=at(length))

    def marker(event: Event) -> dict[str, Any]:
        first = clip.timecode.frame + round((event.start - clip.first_time) * clip.rate)
        about = {"kind": event.kind, "first_frame": event.first_frame, "last_frame": event.last_frame}
        fields = {"name": _title(event), "color": COLOURS[event.kind].upper(), "metadata": {"focustrack": about}}
        return _node("Marker.2", marked_range=span(first, _length(event, findings)), comment="", **fields)

    def item(schema: str, name: str, **fields: object) -> dict[str, Any]:
        usual: dict[str, object] = {"metadata": {}, "source_range": None, "effects": [], "markers": [], "enabled": True}
        return _node(schema, name=name, **usual | fields)

    whole = span(clip.timecode.frame, round(findings.seconds * clip.rate))
    media = _node("MissingReference.1", name="", metadata={}, available_range=whole)
    if len(files) == 1 and clip.location.url.startswith("file:"):
        # A plain path: Resolve is reported to fail on a file:// URL.
        media |= _node("ExternalReference.1", target_url=str(files[0].resolve()))
    take = item("Clip.2", clip.location.stem, source_range=whole, markers=list(map(marker, findings.events)))
    take |= {"media_references": {"DEFAULT_MEDIA": media}, "active_media_reference_key": "DEFAULT_MEDIA"}
    tracks = item("Stack.1", "tracks", children=[item("Track.1", "Video", kind="Video", children=[take])])
    start = at(clip.timecode.frame)
    timeline = _node("Timeline.1", name=clip.location.stem, metadata={}, global_start_time=start, tracks=tracks)
    return json.dumps(timeline, indent=2, ensure_ascii=False) + "\n"
