"""Blur against the shot's own best, and the buzzes that this shows."""

from itertools import pairwise

import numpy as np

from focustrack.analysis.events.timeline import Event, Timeline
from focustrack.analysis.excuses import SHUTTER_SIGMA

REACH, STEP, BEST = 4.0, 0.5, 0.15  # seconds each way, seconds between levels, and the quantile that is the level
LEAST_RATIO, STANDS_OUT = 1.28, 1.5  # to the level, and to the frames round a gradual dip
LEAST_ADDED = (0.55, 0.25)  # pixels, and further ones for each of the threshold for soft
GRADUAL = 1.4  # times as much is asked of a dip that does not come and go at once
DIMMER = 0.6  # of the contrast on either side; such a dip is the light's
SIDE, SHORTEST = 0.25, 0.07  # seconds that are compared on each side, and that a buzz lasts


def _own_level(timeline: Timeline, blur: np.ndarray) -> np.ndarray:
    """For each entry, nearly the least blur of its shot within a few seconds. NaN where there is none."""
    level = np.full(len(blur), np.nan)
    for shot in timeline.shots():
        times, values, own = (part[shot.start : shot.stop] for part in (timeline.start, blur, level))
        firsts = np.unique((times - times[0]) // STEP, return_index=True)[1]
        for first, stop in pairwise([*firsts, len(times)]):
            near = values[slice(*np.searchsorted(times, [times[first] - REACH, times[stop - 1] + REACH]))]
            if len(near := np.sort(near[np.isfinite(near)])):
                own[first:stop] = near[int(BEST * len(near))]
    return level


def _has_dipped(blur: np.ndarray, level: np.ndarray, least: np.ndarray, speed: np.ndarray | float) -> np.ndarray:
    """Whether at least so much blur has been added, beyond what movement explains. Blurs add as their squares."""
    added = blur**2 - level**2 - (SHUTTER_SIGMA * speed) ** 2
    return (blur > LEAST_RATIO * level) & (added > least**2)


def buzz_events(timeline: Timeline, taken: np.ndarray) -> list[Event]:
    """A dip that reaches into the `taken` entries is only the way into another event, or out of it."""
    blur = np.where(timeline.soft > 0, np.maximum(timeline.blur, timeline.soft_above), timeline.blur)
    level, least = _own_level(timeline, blur), LEAST_ADDED[0] + LEAST_ADDED[1] * timeline.soft_above
    slight, clear = _has_dipped(blur, level, least, 0), _has_dipped(blur, level, GRADUAL * least, timeline.speed)
    events = []
    for run in (_deeper_half(blur, level, run) for run in timeline.runs(slight)):
        event = timeline.event("buzz", run, timeline.blur)
        if event.seconds < SHORTEST or run.stop - run.start < 2 or taken[max(0, run.start - 1) : run.stop + 1].any():
            continue
        if _is_sudden(timeline, blur, run) or (clear[run].mean() > 0.5 and _stands_out(timeline, blur, run)):
            events.append(event)
    return events


def _deeper_half(blur: np.ndarray, level: np.ndarray, run: slice) -> slice:
    """Without the frames at its ends that noise has added."""
    halfway = min(np.nanmedian(blur[run] + level[run]) / 2, 3 * level[run.start])
    deep = np.flatnonzero(blur[run] >= min(halfway, np.nanmax(blur[run])))
    return slice(run.start + int(deep[0]), run.start + int(deep[-1]) + 1)


def _is_sudden(timeline: Timeline, blur: np.ndarray, run: slice) -> bool:
    """At both ends, by the three frames on either side of each, and with no jolt of the camera to blame."""
    before, after, speed = slice(run.start - 3, run.start), slice(run.stop, run.stop + 3), timeline.speed
    if before.start < 0 or after.stop > len(blur) or timeline.shot[before.start] != timeline.shot[after.stop - 1]:
        return False
    ends = (blur[run][:3], blur[before]), (blur[run][-3:], blur[after])
    jolted = speed[run].mean() > 1.5 * max(speed[before].mean(), speed[after].mean()) + 4
    return not jolted and all(np.median(inner) > LEAST_RATIO * np.median(outer) for inner, outer in ends)


def _stands_out(timeline: Timeline, blur: np.ndarray, run: slice) -> bool:
    """From what lies just before and after it in its shot. A slow drift is a change of subject as often as not."""
    low, high = np.searchsorted(timeline.start, [timeline.start[run.start] - SIDE, timeline.end[run.stop - 1] + SIDE])
    around = np.arange(min(low, max(0, run.start - 1)), run.start), np.arange(run.stop, high)
    sides = [side[timeline.shot[side] == timeline.shot[run.start]] for side in around]
    inside, contrast = np.median(blur[run]), np.median(timeline.contrast[run])
    return all(
        inside > STANDS_OUT * blur[side].min()
        and DIMMER < contrast / (timeline.contrast[side].mean() + 1e-6) < 1 / DIMMER
        for side in sides
        if len(side)
    )
