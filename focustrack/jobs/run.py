"""A clip from its source, through the tracker, to its outputs. The three overlap in time."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from focustrack.common.errors import DamagedInputError
from focustrack.common.settings import Settings
from focustrack.common.threads import check_stop
from focustrack.jobs.api import track
from focustrack.media.video import Video
from focustrack.methods import fetch_weights
from focustrack.outputs.writer import Writer
from focustrack.picture.focus import State

Progress = Callable[[int, int | None], None]  # frames done, and frames expected


@dataclass
class Outcome:
    states: Counter[State] = field(default_factory=Counter)
    shots: int = 0
    seconds: float = 0.0
    damage: DamagedInputError | None = None

    @property
    def frames(self) -> int:
        return self.states.total()


def run_clip(
    video: Video, writer: Writer, settings: Settings, progress: Progress = lambda done, total: None
) -> Outcome:
    """Closes `writer`."""
    outcome, began = Outcome(), time.monotonic()
    try:
        with writer:
            fetch_weights(settings, video.stop)
            frames = iter(video)  # decoding starts while the method loads
            for frame, focus in track(frames, settings):
                writer.write(frame, focus)
                outcome.states[focus.state] += 1
                outcome.shots = focus.shot + 1
                progress(outcome.frames, video.frame_count)
    except DamagedInputError as damage:
        outcome.damage = damage
    if not outcome.frames:
        check_stop(video.stop)
    outcome.seconds = time.monotonic() - began
    return outcome
