"""Bars that are not a black pair: those of any colour, single or uneven ones, and a blurred fill.

Each has no step of its own, and ends in one that is dead straight.
"""

import cv2
import numpy as np

SAMPLES, DEEPEST = 64, 0.42  # along a bar, and of the frame
FLAT_STEP, FILL_STEP = 3, 5  # grey levels
STRAIGHT, STRAIGHT_FILL = 0.7, 0.5  # the share of the samples that step on one row
WRITING = 0.1  # the share of a bar that may have steps


def other_bars(luma: np.ndarray, known: tuple[int, int], new_shot: bool) -> tuple[int, int]:
    """The number of bar rows at the top and at the bottom. A fill is looked for only in a `new_shot`."""
    sparse = luma[:, :: max(1, luma.shape[1] // SAMPLES)]
    sides = [side[: int(DEEPEST * len(luma))] for side in (sparse, sparse[::-1])]
    if any(known) and not new_shot and all(_is_quiet(side[:depth]) for side, depth in zip(sides, known, strict=True)):
        return known[0] or _flat_bar(sides[0]), known[1] or _flat_bar(sides[1])
    top, bottom = map(_flat_bar, sides)
    if new_shot and not (top and bottom):
        first, second = map(_fill, sides)
        if first and abs(first - second) <= 2:
            return first, second
    return top, bottom


def _steps(side: np.ndarray, least: int) -> np.ndarray:
    """From each row to the next but one."""
    side = np.ascontiguousarray(side)
    return cv2.absdiff(side[2:], side[:-2]) > least


def _is_quiet(bar: np.ndarray) -> bool:
    return len(bar) < 6 or bool(_steps(bar[:-2], FILL_STEP).mean() < WRITING)


def _depth(side: np.ndarray, steps: np.ndarray, straight: float) -> int:
    """Where the first straight step lies, if all before it is quiet."""
    share = steps.mean(axis=1)
    row = int(np.argmax(share >= straight))
    if share[row] < straight or row < 1 or share[: max(1, row - 8)].mean() > WRITING:
        return 0
    jumps = np.abs(np.diff(side[max(0, row - 3) : row + 8].astype(np.int16), axis=0)).mean(axis=1)
    at = int(jumps.argmax())
    abrupt = at >= 2 and jumps[at] > 3 * jumps[at - 2]
    depth = max(0, row - 3) + at + 1
    before, after = side[max(0, depth - 8)], side[min(depth + 6, len(side) - 1)]
    lasting = cv2.absdiff(before, after).mean() > jumps[at] / 2  # as a frame line is not
    return depth if abrupt and lasting else 0


def _flat_bar(side: np.ndarray) -> int:
    level = np.sort(side[0])
    if level[-1 - len(level) // 8] - level[len(level) // 8] > 2:
        return 0
    depth = _depth(side, _steps(side, FLAT_STEP), STRAIGHT)
    return depth if depth and np.mean(np.abs(side[:depth] - np.int16(level[len(level) // 2])) <= 3) > 0.8 else 0


def _fill(side: np.ndarray) -> int:
    """Its edge runs from end to end, as that of a sharp box before a blurred ground does not."""
    steps = _steps(side, FILL_STEP)
    depth, end = _depth(side, steps, STRAIGHT_FILL), SAMPLES // 20
    at_edge = steps[max(0, depth - 2) : depth]
    return depth if depth > 8 and at_edge[:, :end].any() and at_edge[:, -end:].any() else 0
