"""Events as markers for an editing program."""

import json
import re
from pathlib import Path
from typing import Any

from focustrack.analysis.events.finder import EventFinder
from focustrack.analysis.events.timeline import NAMES, Event
from focustrack.media.clip import Clip, Timing
from focustrack.outputs.base import Context, Output

COLOURS = {"soft": "Red", "face": "Pink", "buzz": "Yellow", "motion": "Cyan", "rack": "Blue"}


class MarkersOutput(Output):
    def __init__(self, path: Path, context: Context) -> None:
        super().__init__(path, context)
        self._finder = context.shared(EventFinder)

    def finish(self) -> None:
        clip, events = self.context.clip, self._finder.events()
        text = (
            _edl(clip, events)
            if self.path.suffix.lower() == ".edl"
            else _otio(clip, events, self._finder.timeline.seconds)
        )
        self.path.write_text(text, encoding="utf-8", errors="replace", newline="")


def _title(event: Event) -> str:
    return NAMES[event.kind] + (f" ({event.blur:.1f} px)" if event.blur else "")


def _length(event: Event, timing: Timing) -> int:
    return max(1, round((event.end - event.start) * timing.rate))


def _edl(clip: Clip, events: list[Event]) -> str:
    """CMX 3600, with the comment line that DaVinci Resolve reads as a marker."""
    timing = clip.timing
    title = re.sub(r"[|\x00-\x1f\x7f\x85\u2028\u2029]", "_", clip.location.stem)
    lines = [f"TITLE: {title}", f"FCM: {'DROP' if timing.timecode.drop_frame else 'NON-DROP'} FRAME", ""]
    for number, event in enumerate(events, start=1):
        at = timing.timecode_at(event.start)
        lines += [
            f"{number:03}  001      V     C        {at} {at.plus(1)} {at} {at.plus(1)}",
            f" |C:ResolveColor{COLOURS[event.kind]} |M:{_title(event)} |D:{_length(event, timing)}",
            "",
        ]
    return "\r\n".join(lines) + "\r\n"


def _node(schema: str, **fields: object) -> dict[str, Any]:
    return {"OTIO_SCHEMA": schema, **fields}


def _otio(clip: Clip, events: list[Event], seconds: float) -> str:
    """OpenTimelineIO's JSON, written directly because its library has no wheels for several platforms."""
    timing, files = clip.timing, clip.location.files

    def at(frame: int) -> dict[str, Any]:
        return _node("RationalTime.1", rate=float(timing.rate), value=float(frame))

    def span(first: int, length: int) -> dict[str, Any]:
        return _node("TimeRange.1", start_time=at(first), duration=at(length))

    def marker(event: Event) -> dict[str, Any]:
        first = timing.timecode.frame + round((event.start - timing.first_time) * timing.rate)
        about = {"kind": event.kind, "first_frame": event.first_frame, "last_frame": event.last_frame}
        fields = {"name": _title(event), "color": COLOURS[event.kind].upper(), "metadata": {"focustrack": about}}
        return _node("Marker.2", marked_range=span(first, _length(event, timing)), comment="", **fields)

    def item(schema: str, name: str, **fields: object) -> dict[str, Any]:
        usual: dict[str, object] = {"metadata": {}, "source_range": None, "effects": [], "markers": [], "enabled": True}
        return _node(schema, name=name, **usual | fields)

    whole = span(timing.timecode.frame, round(seconds * timing.rate))
    media = _node("MissingReference.1", name="", metadata={}, available_range=whole)
    if len(files) == 1 and clip.location.url.startswith("file:"):
        # A plain path: Resolve is reported to fail on a file:// URL.
        media |= _node("ExternalReference.1", target_url=str(files[0].resolve()))
    take = item("Clip.2", clip.location.stem, source_range=whole, markers=list(map(marker, events)))
    take |= {"media_references": {"DEFAULT_MEDIA": media}, "active_media_reference_key": "DEFAULT_MEDIA"}
    tracks = item("Stack.1", "tracks", children=[item("Track.1", "Video", kind="Video", children=[take])])
    start = at(timing.timecode.frame)
    timeline = _node("Timeline.1", name=clip.location.stem, metadata={}, global_start_time=start, tracks=tracks)
    return json.dumps(timeline, indent=2, ensure_ascii=False) + "\n"
