"""Everything that the pages show beside the picture."""

import time
from typing import Any

from focustrack.live.monitor import Monitor, Shown
from focustrack.outputs.data import figures

STALE_SECONDS, STALE_FRAMES = 1.2, 2.5  # a picture that is older than both is not live


def status_of(monitor: Monitor, shown: Shown | None, after: float = 0.0) -> dict[str, Any]:
    """The trace holds the readings later than `after`."""
    now, feed, recording = time.monotonic(), monitor.feed, monitor.recorder.recording
    recent = [(at, delay) for at, delay in list(monitor.recent) if at > now - 2]
    status = {
        "source": feed.label,
        "signal": "stalled" if feed.signal == "live" and _is_stale(shown, now) else feed.signal,
        "problem": feed.problem,
        "notice": monitor.recorder.notice,
        "method": monitor.method,
        **vars(monitor.look),
        "now": now,
        "trace": [reading for reading in list(monitor.meter.trace) if reading[0] > after],
        "fps": (len(recent) - 1) / (recent[-1][0] - recent[0][0] + 1e-9) if len(recent) > 1 else 0.0,
        "delay_ms": 1000 * sum(delay for _, delay in recent) / len(recent) if recent else None,
        "dropped": monitor.dropped,
        "locked": monitor.meter.lock is not None,
        "recorded_seconds": recording.seconds if recording else None,
    }
    if shown:
        seen = shown.seen
        status |= {
            **figures(seen.focus),
            "frame": seen.arrival.frame.index,
            "picture": shown.number,
            "size": seen.arrival.clip.picture.size,
            "shown_size": seen.arrival.clip.picture.shown_size,
            "soft_above": seen.focus.soft_above,
            "meter": {name: value for name, value in vars(seen.meter).items() if name != "lock"},
            "lock": seen.meter.lock and vars(seen.meter.lock),
        }
    return status


def _is_stale(shown: Shown | None, now: float) -> bool:
    if not shown:
        return True
    arrival = shown.seen.arrival
    return now - arrival.at > max(STALE_SECONDS, STALE_FRAMES * arrival.frame.duration)
