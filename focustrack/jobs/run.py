"""A clip from its source, through the tracker, to its outputs. The three overlap in time."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import av

from focustrack.analysis.tracker import Tracker
from focustrack.common.errors import DamagedInputError, StoppedError
from focustrack.common.threads import ReadAhead, unless_stopped
from focustrack.media.location import Location
from focustrack.media.reading.source import VideoSource
from focustrack.media.writing.staging import Staging
from focustrack.outputs.base import Tracked
from focustrack.outputs.fanout import Fanout
from focustrack.outputs.report.findings import Findings, Reviewer
from focustrack.outputs.writer import Outputs
from focustrack.picture.focus import Frame, State

QUEUED_PIXELS = 30_000_000
Progress = Callable[[int, int | None], None]  # frames done, and frames expected


@dataclass
class Outcome:
    states: Counter[State] = field(default_factory=Counter)
    shots: int = 0
    seconds: float = 0.0
    damage: DamagedInputError | None = None
    findings: Findings | None = None  # when a report or markers were asked for
    interrupted: bool = False
    set_aside: dict[Path, Path] = field(default_factory=dict)  # see `Staging`

    @property
    def frames(self) -> int:
        return self.states.total()


def process_clip(
    location: Location,
    tracker: Tracker,
    outputs: Outputs,
    *,
    start: str | None = None,
    end: str | None = None,
    overwrite: bool = False,
    decode_threads: int | None = None,
    timeout: float = 10.0,
    stop: threading.Event | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Setting `stop` ends the clip early, with its outputs finished. A failure leaves no outputs."""
    outcome, began = Outcome(), time.monotonic()
    with ExitStack() as stack:
        staging = stack.enter_context(Staging(location.files, overwrite, stop))
        places = outputs.reserve(staging)
        sound = outputs.wants("overlay")
        source = unless_stopped(
            lambda: VideoSource(location, start, end, sound=sound, threads=decode_threads, timeout=timeout), stop
        )
        # Deep enough to keep the other threads busy during a segmentation, and bounded in bytes.
        depth = min(14, max(2, QUEUED_PIXELS // math.prod(source.clip.size)))
        incoming = ReadAhead(_with_sound(source) if sound else ((frame, []) for frame in source), depth, stop)
        stack.callback(incoming.close, source.close)
        writers = outputs.open(places, source.clip)
        reviewer = None
        if outputs.wants("report", "markers"):
            reviewer = Reviewer(source.clip, tracker.soft_above(source.clip.size), outputs.wants("report"))
        with Fanout([*writers, *filter(None, [reviewer])], depth, stop) as fanout:
            try:
                for frame, packets in incoming:
                    focus = tracker.update(frame)
                    fanout.write(Tracked(frame, focus, packets))
                    outcome.states[focus.state] += 1
                    outcome.shots = focus.shot + 1
                    if progress:
                        progress(outcome.frames, source.clip.expected_frames)
            except DamagedInputError as damage:
                outcome.damage = damage
        if not outcome.frames:
            raise StoppedError("interrupted before the first frame")
        if reviewer:
            outcome.findings = reviewer.findings(str(outcome.damage or ""))
            _write_findings(outcome.findings, [(k, p) for k, p in places if isinstance(p, Path)])
    outcome.interrupted, outcome.set_aside = staging.interrupted, staging.set_aside
    outcome.seconds = time.monotonic() - began
    return outcome


def _with_sound(source: VideoSource) -> Iterator[tuple[Frame, list[av.Packet]]]:
    """One frame behind the source, so that the last frame also brings the sound stored after it."""
    held: list[Frame] = []
    try:
        for frame in source:
            if held:
                yield held.pop(), source.take_sound()
            held.append(frame)
    except DamagedInputError:
        yield held.pop(), source.take_sound()
        raise
    yield held.pop(), source.take_sound()


def _write_findings(findings: Findings, places: list[tuple[str, Path]]) -> None:
    from focustrack.outputs.markers import write_markers  # their libraries are slow to load
    from focustrack.outputs.report.page import write_report

    for kind, path in places:
        if write := {"report": write_report, "markers": write_markers}.get(kind):
            write(findings, path)
