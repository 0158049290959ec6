"""`--markers`: the events, for an editing program."""

from pathlib import Path

from focustrack.analysis.events.finder import EventFinder
from focustrack.outputs.base import Context, Output
from focustrack.outputs.editing.edl import edl
from focustrack.outputs.editing.otio import otio
from focustrack.outputs.editing.takes import Take


def markers(take: Take, suffix: str) -> bytes:
    """On a timeline that starts at the take's own timecode."""
    return (edl if suffix == ".edl" else otio)(take.name, [take], take.start).encode(errors="replace")


class MarkersOutput(Output):
    def __init__(self, path: Path, context: Context) -> None:
        super().__init__(path, context)
        self._finder = context.shared(EventFinder)

    def finish(self) -> None:
        take = Take.of(self.context.clip, self._finder.events(), self._finder.timeline.seconds)
        self.path.write_bytes(markers(take, self.path.suffix.lower()))
