"""Blending the frames between two looks towards the later one, so that a look never shows as a jump."""

import dataclasses
from collections import deque

import cv2

from focustrack.analysis.reading import Reading

STILL_LENS = 0.05  # the refocusing that counts for as much as all the time between two looks


def blend_back(held: deque[Reading], look: Reading) -> None:
    """Revise the held readings since the look before `look`."""
    between = []
    for reading in reversed(held):
        if reading.looked or reading.score is None or reading.skipped:
            break
        between.append(reading)
    if not between or look.expected is None or look.score is None:
        return
    later, ahead, progress = look, look.score, 1.0
    for back, reading in enumerate(between, 1):
        assert later.motion and reading.score is not None
        ahead = later.motion.carry_back(ahead)
        # A change of focus keeps to its own frames; any other is spread over the time.
        by_time = 1 - back / (len(between) + 1)
        progress = min(progress, (STILL_LENS * by_time + reading.refocused) / (STILL_LENS + look.refocused))
        score = cv2.addWeighted(ahead, progress, reading.score, 1 - progress, 0)
        held[-back] = later = dataclasses.replace(reading, score=score)
