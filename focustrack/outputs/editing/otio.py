"""OpenTimelineIO's JSON, written directly because its library has no wheels for several platforms."""

import json
from fractions import Fraction
from typing import Any

from focustrack.outputs.editing.takes import COLOURS, Mark, Take
from focustrack.picture.timecode import Timecode

Node = dict[str, Any]


def otio(title: str, takes: list[Take], start: Timecode) -> str:
    """A timeline that holds the takes end to end from `start`."""
    track = _item("Track.1", "Video", kind="Video", children=list(map(_clip, takes)))
    tracks, begins = _item("Stack.1", "tracks", children=[track]), _time(start.frame, start.rate)
    timeline = _node("Timeline.1", name=title, metadata={}, global_start_time=begins, tracks=tracks)
    return json.dumps(timeline, ensure_ascii=False) + "\n"


def _clip(take: Take) -> Node:
    whole = _span(take.start.frame, take.length, take.start.rate)
    media = _node("MissingReference.1", name="", metadata={}, available_range=whole)
    if take.path:  # a plain path: Resolve is reported to fail on a file:// URL
        media |= _node("ExternalReference.1", target_url=take.path)
    clip = _item("Clip.2", take.name, source_range=whole, markers=[_marker(mark, take) for mark in take.marks])
    return clip | {"media_references": {"DEFAULT_MEDIA": media}, "active_media_reference_key": "DEFAULT_MEDIA"}


def _marker(mark: Mark, take: Take) -> Node:
    about = {"kind": mark.kind, "first_frame": mark.first_frame, "last_frame": mark.last_frame}
    span = _span(take.start.frame + take.offset_of(mark), mark.length, take.start.rate)
    fields = {"name": mark.title, "color": COLOURS[mark.kind].upper(), "metadata": {"focustrack": about}}
    return _node("Marker.2", marked_range=span, comment="", **fields)


def _item(schema: str, name: str, **fields: object) -> Node:
    usual: dict[str, object] = {"metadata": {}, "source_range": None, "effects": [], "markers": [], "enabled": True}
    return _node(schema, name=name, **usual | fields)


def _span(first: int, length: int, rate: Fraction) -> Node:
    return _node("TimeRange.1", start_time=_time(first, rate), duration=_time(length, rate))


def _time(frame: int, rate: Fraction) -> Node:
    return _node("RationalTime.1", rate=float(rate), value=float(frame))


def _node(schema: str, **fields: object) -> Node:
    return {"OTIO_SCHEMA": schema, **fields}
