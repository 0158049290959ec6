"""Events as markers for an editing program."""

import re
from pathlib import Path

from focustrack.review.events import Event
from focustrack.review.findings import Findings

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


def _otio(findings: Findings) -> str:
    import opentimelineio as otio

    clip = findings.clip

    def span(first: int, length: int) -> otio.opentime.TimeRange:
        return otio.opentime.TimeRange(*(otio.opentime.RationalTime(n, float(clip.rate)) for n in (first, length)))

    whole = span(clip.timecode.frame, round(findings.seconds * clip.rate))
    name = clip.location.stem.encode(errors="replace").decode()
    item = otio.schema.Clip(name=name, source_range=whole)
    if len(clip.location.files) == 1 and clip.location.url.startswith("file:"):
        item.media_reference = otio.schema.ExternalReference(clip.location.files[0].resolve().as_uri(), whole)
    for event in findings.events:
        first = clip.timecode.frame + round((event.start - clip.first_time) * clip.rate)
        about = {"kind": event.kind, "first_frame": event.first_frame, "last_frame": event.last_frame}
        marked = span(first, _length(event, findings))
        item.markers.append(
            otio.schema.Marker(_title(event), marked, COLOURS[event.kind].upper(), {"focustrack": about})
        )
    timeline = otio.schema.Timeline(name=name, global_start_time=whole.start_time)
    timeline.tracks.append(otio.schema.Track(name="Video", children=[item]))
    return timeline.to_json_string()
