"""Holding readings back, so that a change of state can be moved to the frame on which it began.

The causal core lets a doubtful state last before it believes it, and its method looks only now and then,
so it reports a change late. Here the frames in between are revised, before any mask is drawn for them.
A look that leaves the state alone is blended into the frames before it.
"""

import dataclasses
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise

import cv2
import numpy as np

from focustrack.analysis.blending import blend_back
from focustrack.analysis.doubt import Doubt
from focustrack.analysis.reading import FAULTS, Reading, is_empty
from focustrack.common.errors import DamagedInputError
from focustrack.measure.sharpness import sharpness
from focustrack.methods.shot_model import ShotModel
from focustrack.picture.focus import State

HELD_SECONDS = 0.5
MOST_HELD_SECONDS = 1.5  # while a change is awaited; that between deep and shallow takes the longest to settle
MOST_HELD_BYTES = 160_000_000
NEAR_THRESHOLD = (0.8, 1.2)  # times `soft_above`
STANDS_OUT = 2.0  # times the usual step in sharpness between frames


def with_hindsight(readings: Iterable[Reading]) -> Iterator[Reading]:
    held: deque[Reading] = deque()
    try:
        for reading in readings:
            if held and _continues(reading, held[-1]) and reading.outcome is not held[-1].outcome:
                _backdate(held, reading)
            elif held and reading.looked and reading.state is State.SHALLOW:
                blend_back(held, reading)
            held.append(reading)
            while held and _oldest_is_due(held):
                yield held.popleft()
    except DamagedInputError:  # comes after the last frame
        yield from held
        raise
    yield from held


def _continues(later: Reading, earlier: Reading) -> bool:
    return later.motion is not None and not later.skipped and not earlier.skipped


def _oldest_is_due(held: deque[Reading]) -> bool:
    age = sum(reading.elapsed for reading in held) - held[0].elapsed
    settled = any(reading.seen is reading.outcome for reading in held) and not all(r.provisional for r in held)
    return age >= (HELD_SECONDS if settled else MOST_HELD_SECONDS) or are_too_large(held)


def are_too_large(held: deque[Reading]) -> bool:
    return len(held) * held[-1].frame.pixels.nbytes > MOST_HELD_BYTES


def _backdate(held: deque[Reading], changed: Reading) -> None:
    """Give the state of `changed` to those of the held readings that already had it."""
    run = [changed]  # newest first, as far back as the old state goes
    for reading in reversed(held):
        if not _continues(run[-1], reading) or reading.outcome is not held[-1].outcome:
            break
        run.append(reading)
    # A young shot that changes between deep and shallow was misjudged, and has been so all along.
    later, misjudged = changed, changed.provisional and {changed.outcome, run[1].outcome}.isdisjoint(FAULTS)
    for back in range(1, len(run) if misjudged else _frames_late(run) + 1):
        held[-back] = later = _revised(run[back], later, borrows=not misjudged)


def _frames_late(run: list[Reading]) -> int:
    """Back over the frames that saw the new state, then over undecided ones if the picture jumped among them."""
    new, old = run[0].outcome, run[1].outcome
    alike = {new} if new in FAULTS or old not in FAULTS else {State.SHALLOW, State.DEEP}
    by_edges = run[0].score is None or run[1].score is None
    certain = 0
    while certain + 1 < len(run) and run[certain + 1].seen in alike:
        certain += 1
    possible = certain
    while possible + 1 < len(run) and _is_undecided(run[possible + 1], by_edges):
        possible += 1
    steps = [_sharpness_step(later, earlier) for later, earlier in pairwise(run)]
    candidates = steps[certain : possible + 1]
    if candidates and max(candidates) > STANDS_OUT * np.median(steps):
        return certain + int(np.argmax(candidates))
    return certain


def _is_undecided(reading: Reading, by_edges: bool) -> bool:
    if not by_edges:
        return not reading.looked
    return reading.blur is not None and NEAR_THRESHOLD[0] < reading.blur / reading.soft_above < NEAR_THRESHOLD[1]


def _sharpness_step(later: Reading, earlier: Reading) -> float:
    assert later.motion
    return cv2.mean(cv2.absdiff(sharpness(later.pixels), later.motion.carry(sharpness(earlier.pixels))))[0]


def _revised(reading: Reading, later: Reading, borrows: bool) -> Reading:
    """In the state of the next frame, and if it `borrows`, with that frame's score unless its own shows the change."""
    state, score = later.outcome, reading.score
    if state in FAULTS:
        return dataclasses.replace(reading, state=state, seen=state, score=None)
    if score is None or is_empty(score) or (borrows and reading.seen is not state):
        assert later.motion and later.score is not None
        score = later.motion.carry_back(later.score)
    reading = dataclasses.replace(reading, state=state, seen=state, followed=later.followed)
    iterations = reading.iterations
    if later.followed and state is State.SHALLOW and not iterations:  # the EM had passed this frame by
        assert later.motion
        model, doubt = ShotModel(), Doubt(reading.pixels)
        doubt.advance(later.pixels, later.motion)
        score, iterations = model.follow(reading.pixels, score, doubt.fresh()), model.iterations
    return dataclasses.replace(reading, score=score, iterations=iterations)
