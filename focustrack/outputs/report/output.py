"""`--report`: gathers three numbers a frame and a bounded set of pictures, and writes the page at the end."""

import math
from array import array
from pathlib import Path

import numpy as np

from focustrack.analysis.events.finder import EventFinder
from focustrack.outputs.base import Context, Output
from focustrack.outputs.report.findings import Findings
from focustrack.outputs.report.moments import MomentPicker
from focustrack.outputs.report.page import write_report
from focustrack.outputs.report.stills import Thumbnails
from focustrack.picture.focus import Focus, State
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import fit, size_of


class ReportOutput(Output):
    def __init__(self, path: Path, context: Context) -> None:
        super().__init__(path, context)
        self._finder, self._thumbnails = context.shared(EventFinder), context.shared(Thumbnails)
        self._picker = MomentPicker()
        self._centres, self._blur = array("d"), array("d")
        self._dwell = np.zeros(fit(context.clip.picture.size, 160)[::-1], np.float32)

    def add(self, frame: Frame, focus: Focus) -> None:
        shallow = focus.state is State.SHALLOW and focus.regions
        self._centres.extend(focus.regions[0].centroid if shallow else (math.nan, math.nan))
        self._blur.append(math.nan if focus.blur is None else focus.blur)
        self._dwell += focus.small_mask(size_of(self._dwell))
        self._picker.add(frame, focus)

    def finish(self) -> None:
        events = self._finder.events()
        findings = Findings(
            clip=self.context.clip,
            timeline=self._finder.timeline,
            events=events,
            blur=np.array(self._blur),
            centres=np.array(self._centres).reshape(-1, 2),
            dwell=self._dwell / len(self._blur),
            thumbnails=self._thumbnails.stills,
            moments=self._picker.moments(events),
            damage=self.context.damage,
            interrupted=self.context.interrupted,
            verdict=self._finder.verdict(self.context.whole),
            index_link=self.context.index_link,
        )
        write_report(findings, self.path)
