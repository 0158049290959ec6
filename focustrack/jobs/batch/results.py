"""A clip's result, as `result.json` and the summary hold it."""

import base64
from fractions import Fraction
from pathlib import Path
from typing import Any

from focustrack.analysis.events.finder import EventFinder
from focustrack.analysis.events.timeline import soft_seconds
from focustrack.media.sequences import Sequence
from focustrack.outputs.base import Context
from focustrack.outputs.editing.takes import Mark, Take
from focustrack.outputs.report.stills import Thumbnails
from focustrack.picture.timecode import Timecode

Result = dict[str, Any]


def digest(context: Context) -> Result:
    finder = context.shared(EventFinder)
    events, timeline = finder.events(), finder.timeline
    take = Take.of(context.clip, events, timeline.seconds)
    return {
        "verdict": str(finder.verdict(context.whole)),
        "events": [
            {
                "kind": mark.kind,
                "first_frame": mark.first_frame,
                "last_frame": mark.last_frame,
                "timecode": str(mark.at),
                "end_timecode": str(mark.at.plus(mark.length - 1)),
                "blur": mark.blur and round(mark.blur, 2),
            }
            for mark in take.marks
        ],
        "timecode": str(take.start),
        "rate": str(take.start.rate),
        "frames": len(timeline.frame),
        "seconds": round(timeline.seconds, 3),
        "soft_seconds": round(soft_seconds(events), 3),
        "blur": timeline.usual_blur and round(timeline.usual_blur, 2),
        "poster": base64.b64encode(context.shared(Thumbnails).poster).decode(),
    }


def name_of(file: str) -> str:
    """What an editing program calls the clip."""
    return (Sequence.parse(Path(file)) or Path(file)).stem


def take_of(result: Result, source: Path | None) -> Take | None:
    """None for a clip that was not read."""
    if "rate" not in result:
        return None
    rate = Fraction(result["rate"])

    def timecode(text: str) -> Timecode:
        return Timecode.parse(text, rate) or Timecode(rate)

    def mark(event: Result) -> Mark:
        at, frames = timecode(event["timecode"]), event["last_frame"] - event["first_frame"]
        if "end_timecode" in event:
            frames = (timecode(event["end_timecode"]).frame - at.frame) % at.frames_a_day
        return Mark(event["kind"], event["first_frame"], event["last_frame"], at, frames + 1, event.get("blur"))

    path = str(source) if source and not Sequence.parse(source) else None
    length = round(result["seconds"] * rate)
    return Take(name_of(result["file"]), path, timecode(result["timecode"]), length, list(map(mark, result["events"])))


def count_of(result: Result, *kinds: str) -> int:
    return sum(event["kind"] in kinds for event in result["events"])
