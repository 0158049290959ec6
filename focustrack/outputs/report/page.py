"""The focus report of one clip. Every part has a fixed largest size, however long the clip is."""

import dataclasses
from pathlib import Path

import cv2
import numpy as np

from focustrack.media.writing.stills import jpeg
from focustrack.outputs.editing.takes import Take
from focustrack.outputs.markers import markers
from focustrack.outputs.pages import write_page
from focustrack.outputs.report.chart import Chart
from focustrack.outputs.report.findings import Findings
from focustrack.outputs.report.moments import MISSES

MOST_EVENTS, MOST_PATH_POINTS = 500, 600


def write_report(findings: Findings, path: Path) -> None:
    timeline, clip, chart = findings.timeline, findings.clip, Chart.of(findings)
    shots = timeline.shots()
    longest = sorted(findings.events, key=lambda event: (event.kind not in MISSES, -event.seconds))
    events = sorted(longest[:MOST_EVENTS], key=lambda event: event.start)
    take = Take.of(clip, events, timeline.seconds)
    take = dataclasses.replace(take, path=take.path and Path(take.path).name)  # a report travels, so it names no folder
    heat = cv2.applyColorMap(cv2.convertScaleAbs(findings.dwell, alpha=255), cv2.COLORMAP_VIRIDIS)
    write_page(
        "report.html",
        path,
        findings=findings,
        clip=clip,
        name=Path(clip.location.label).name,
        markers={f"{take.name}{suffix}": markers(take, suffix) for suffix in (".edl", ".otio")},
        shot_count=len(shots),
        cuts=sorted({round(chart.x_of(timeline.start[shot.start]), 1) for shot in shots[1:]}),
        events=list(zip(events, take.marks, strict=True)),
        pictured={moment.event: moment for moment in findings.moments},
        chart=chart,
        ticks=[clip.timing.timecode_at(time) for time in np.linspace(timeline.start[0], timeline.end[-1], 5)],
        dwell=jpeg(cv2.cvtColor(heat, cv2.COLOR_BGR2RGB), 90),
        travel=_travel(findings),
    )


def _travel(findings: Findings) -> str:
    """An SVG path, lifted at cuts and where nothing is in focus."""
    step = -(-len(findings.centres) // MOST_PATH_POINTS)
    points, cuts = findings.centres[::step], np.diff(findings.timeline.shot[::step], prepend=-1) != 0
    drawn = np.isfinite(points).all(axis=1)
    lifted = cuts | np.concatenate([[True], ~drawn[:-1]])
    steps = zip(points[drawn], lifted[drawn], strict=True)
    return "".join(f"M{x:.1f} {y:.1f}h0" if lift else f"L{x:.1f} {y:.1f}" for (x, y), lift in steps)
