"""The picture within its bars."""

import cv2
import numpy as np

from focustrack.measure.borders import other_bars
from focustrack.picture.geometry import Box

BRIGHTEST_BLACK = 48  # a flat profile lifts the bars too
SEGMENTS = 16


def find_picture(luma: np.ndarray, known: Box | None = None, new_shot: bool = False) -> Box:
    """The frame without its bars. Bars already `known` stay for as long as they are plain.

    In a `new_shot` they stay only if it shows none of its own, as a title on black does not.
    """
    height, width = luma.shape
    if min(height, width) < 64:
        return Box(0, 0, width, height)
    top, bottom = _bars(luma, (known.y, height - known.y - known.height) if known else (0, 0), new_shot)
    rows = luma[top : height - bottom]
    left, right = _bars(rows.T, (known.x, width - known.x - known.width) if known else (0, 0), new_shot)
    return Box(left, top, width - left - right, height - top - bottom)


def _bars(luma: np.ndarray, known: tuple[int, int], new_shot: bool) -> tuple[int, int]:
    """The number of bar rows at the top and at the bottom."""
    pair = _black_pair(luma, known, new_shot)
    if all(pair) and pair == known and not new_shot:
        return pair
    top, bottom = other_bars(luma, known, new_shot)
    # A black pair is taken to be even, though one of it may be deeper.
    return top if top > pair[0] + 2 else pair[0] or top, bottom if bottom > pair[1] + 2 else pair[1] or bottom


def _black_pair(luma: np.ndarray, known: tuple[int, int], new_shot: bool) -> tuple[int, int]:
    """These are found even beside a dark picture, and under grain."""
    sparse = luma[:, :: max(1, luma.shape[1] // 64)]
    if max(sparse[0].mean(), sparse[-1].mean()) > BRIGHTEST_BLACK:
        return 0, 0
    segments = cv2.resize(sparse, (SEGMENTS, len(luma)), interpolation=cv2.INTER_AREA)
    outer = segments[[0, 1, 2, -3, -2, -1]]
    black, grain = float(np.median(outer)), float(np.diff(outer.astype(np.float32), axis=0).std())
    lit = (segments > black + 2.5 + min(2.5 * grain, 12)).mean(axis=1)

    def is_black(top: int, bottom: int, but_for: float = 0.2) -> bool:  # subtitles or a logo
        return bool(max(lit[:top].mean(), lit[-bottom:].mean()) < but_for)

    if all(known) and not new_shot and is_black(*known):
        return known
    top, bottom = (_first_edge(side) for side in (lit, lit[::-1]))
    if top and bottom and abs(top - bottom) <= 2 + len(lit) // 100:
        return (max(top, bottom),) * 2 if abs(top - bottom) <= 2 else (top, bottom)
    for depth, other_side in sorted([(top, lit[::-1]), (bottom, lit)], key=lambda pair: -pair[0]):
        # Where one side of the picture is dark, the bar there is as deep as the other.
        if depth and is_black(depth, depth) and other_side[max(0, depth - 4) : depth - 1].mean() < 0.2:
            return depth, depth
    return known if all(known) and is_black(*known, but_for=0.01) else (0, 0)


def _first_edge(lit: np.ndarray) -> int:
    """Where black rows end in a straight edge, which a subject on black does not have. Else 0."""
    half = lit[: int(0.42 * len(lit))]
    for row in np.flatnonzero(half[3:] >= 0.45)[:1] + 3:
        writing = 0.2 if half[row : row + 8].mean() > 0.8 else 0.02  # or a line of credits would pass
        if half[max(0, row - 7) : row - 1].mean() < 0.15 and half[:row].mean() < writing:
            return int(row)
    return 0
