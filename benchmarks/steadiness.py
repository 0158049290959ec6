"""Pops and changes of state on footage that has no true masks."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

import cv2
import numpy as np

from focustrack import Focus, Frame
from focustrack.picture.geometry import fit, resize
from focustrack.picture.motion import pixel_grid, sample

POP = 0.03  # of the picture
SIDE = 384


def unexplained(results: Iterable[tuple[Frame, Focus]]) -> Iterator[tuple[Focus, Focus, float]]:
    """Each two frames of a shot, and the share that changes label beyond a better flow than the tracker's own."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)

    def small(frame: Frame, focus: Focus) -> tuple[Focus, np.ndarray, np.ndarray]:
        size = fit(frame.size, SIDE)
        return focus, frame.pixels.small_luma(size), resize(focus.mask * np.uint8(255), size)

    for (earlier, before, old), (later, now, new) in pairwise(small(*result) for result in results):
        if earlier.shot == later.shot:
            carried = sample(old, pixel_grid(now.shape[::-1]) + solver.calc(now, before, None))
            yield earlier, later, float(np.mean((carried > 127) != (new > 127)))


def steadiness(results: Iterable[tuple[Frame, Focus]]) -> Counter:
    counts = Counter(frames=0, pops=0)
    for earlier, later, share in unexplained(results):
        states = {earlier.state, later.state}
        counts.update(frames=1, pops=share > POP)
        counts["changes of state"] += len(states) > 1
        counts["to or from blank"] += len(states) > 1 and "blank" in states
        counts["between deep and shallow"] += states == {"deep", "shallow"}
        counts["shallow with no EM"] += later.state == "shallow" and not later.iterations
    return counts
