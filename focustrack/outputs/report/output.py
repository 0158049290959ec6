"""`--report`: gathers two numbers a frame and a bounded set of pictures, and writes the page at the end."""

import math
from array import array
from pathlib import Path

import numpy as np

from focustrack.analysis.events.finder import EventFinder
from focustrack.analysis.events.timeline import Event
from focustrack.outputs.base import Context, Output
from focustrack.outputs.report.findings import Findings
from focustrack.outputs.report.page import write_report
from focustrack.outputs.report.stills import MOST_MOMENTS, Still, StillPicker
from focustrack.picture.focus import Focus, State
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import fit, size_of


class ReportOutput(Output):
    def __init__(self, path: Path, context: Context) -> None:
        super().__init__(path, context)
        self._finder, self._stills = context.shared(EventFinder), context.shared(StillPicker)
        self._centres = array("d")
        self._dwell = np.zeros(fit(context.clip.picture.size, 160)[::-1], np.float32)

    def add(self, frame: Frame, focus: Focus) -> None:
        shallow = focus.state is State.SHALLOW and focus.regions
        self._centres.extend(focus.regions[0].centroid if shallow else (math.nan, math.nan))
        self._dwell += focus.small_mask(size_of(self._dwell))
        self._soft_above = focus.soft_above

    def finish(self) -> None:
        events, centres = self._finder.events(), np.array(self._centres).reshape(-1, 2)
        findings = Findings(
            clip=self.context.clip,
            soft_above=self._soft_above,
            timeline=self._finder.timeline,
            events=events,
            centres=centres,
            dwell=self._dwell / len(centres),
            thumbnails=self._stills.thumbnails,
            moments=[still for still in self._stills.moments() if _is_telling(still, events)][:MOST_MOMENTS],
            damage=self.context.damage,
            interrupted=self.context.interrupted,
            verdict=self._finder.verdict(self.context.whole),
        )
        write_report(findings, self.path)


def _is_telling(still: Still, events: list[Event]) -> bool:
    """The blur of a pull or a fade is no fault, so it makes no worst moment."""
    kinds = {event.kind for event in events if event.first_frame <= still.frame <= event.last_frame}
    return not kinds.isdisjoint(("soft", "buzz", "face")) or (still.state is not State.SOFT and not kinds)
