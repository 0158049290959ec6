"""One word for a whole take."""

from enum import StrEnum

import numpy as np

from focustrack.analysis.events.timeline import Event, Timeline

SPOILING = 0.375  # seconds of a miss; a shorter one can often be cut round
LEAST_SEEN, LEAST_MEASURED = 0.5, 0.25  # of the frames: not blank, and not smeared either


class Verdict(StrEnum):
    """Worst first."""

    SOFT = "soft"
    UNKNOWN = "unknown"
    CHECK = "check"
    GOOD = "good"


def verdict_of(timeline: Timeline, events: list[Event], whole: bool) -> Verdict:
    if not whole or not len(timeline.frame):
        return Verdict.UNKNOWN
    if any(event.kind in ("soft", "face") and event.seconds >= SPOILING for event in events):
        return Verdict.SOFT
    measured = np.isfinite(timeline.blur) & (timeline.smeared + timeline.soft == 0)
    if np.mean(~np.isnan(timeline.blur)) < LEAST_SEEN or measured.mean() < LEAST_MEASURED:
        return Verdict.UNKNOWN
    return Verdict.CHECK if any(event.kind not in ("rack", "motion") for event in events) else Verdict.GOOD
