"""The focus report of one clip. Every part has a fixed largest size, however long the clip is."""

from pathlib import Path

import cv2
import numpy as np

from focustrack.analysis.events.timeline import Timeline
from focustrack.media.writing.stills import jpeg
from focustrack.outputs.pages import write_page
from focustrack.outputs.report.findings import Findings

CHART_WIDTH, CHART_HEIGHT = 1000, 200
MOST_EVENTS, MOST_PATH_POINTS = 500, 600


def write_report(findings: Findings, path: Path) -> None:
    timeline, clip = findings.timeline, findings.clip
    ceiling = float(np.ceil(3 * findings.soft_above))

    def x_of(time: float) -> float:
        return round((time - float(timeline.start[0])) / timeline.seconds * CHART_WIDTH, 1)

    shots = timeline.shots()
    longest = sorted(findings.events, key=lambda event: (event.kind in ("rack", "motion"), event.start - event.end))
    heat = cv2.applyColorMap(cv2.convertScaleAbs(findings.dwell, alpha=255), cv2.COLORMAP_VIRIDIS)
    write_page(
        "report.html",
        path,
        findings=findings,
        clip=clip,
        name=Path(clip.location.label).name,
        shot_count=len(shots),
        cuts=sorted({round(x_of(timeline.start[shot.start])) for shot in shots[1:]}),
        events=sorted(longest[:MOST_EVENTS], key=lambda event: event.start),
        x_of=x_of,
        ceiling=ceiling,
        curve=_blur_curve(timeline, ceiling),
        ticks=[clip.timing.timecode_at(time) for time in np.linspace(timeline.start[0], timeline.start[-1], 5)],
        dwell=jpeg(cv2.cvtColor(heat, cv2.COLOR_BGR2RGB), 90),
        travel=_travel(findings),
    )


def _svg_path(points: np.ndarray, breaks: np.ndarray) -> str:
    """Lines through the finite points, lifted at the others and wherever `breaks` is set."""
    drawn = np.isfinite(points).all(axis=1)
    lifted = breaks | np.concatenate([[True], ~drawn[:-1]])
    steps = zip(points[drawn], lifted[drawn], strict=True)
    return "".join(f"M{x:.1f} {y:.1f}h0" if lift else f"L{x:.1f} {y:.1f}" for (x, y), lift in steps)


def _blur_curve(timeline: Timeline, ceiling: float) -> str:
    """The worst frame of each column, so that a short miss in a long film still shows."""
    x = (timeline.start - timeline.start[0]) / (timeline.end[-1] - timeline.start[0]) * CHART_WIDTH
    _, firsts = np.unique(x.astype(int), return_index=True)
    y = CHART_HEIGHT * (1 - np.minimum(np.fmax.reduceat(timeline.blur, firsts) / ceiling, 1))
    return _svg_path(np.stack([x[firsts], y], axis=1), np.zeros(len(firsts), bool))


def _travel(findings: Findings) -> str:
    step = -(-len(findings.centres) // MOST_PATH_POINTS)
    return _svg_path(findings.centres[::step], np.diff(findings.timeline.shot[::step], prepend=-1) != 0)
