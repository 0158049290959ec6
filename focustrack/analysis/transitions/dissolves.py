"""Dissolves, wipes and fades: changes of shot in which no frame differs much from the one before.

Taken as vectors, the frames of a dissolve lie on the straight line between two unrelated pictures, and
its middle has half their energy. A pan or a walk also ends somewhere unrelated, but goes there along an
arc and keeps its energy. A pull or a change of exposure is straight, but its ends are alike.
"""

from collections import deque
from dataclasses import dataclass, replace
from itertools import islice

import cv2
import numpy as np

from focustrack.analysis.transitions.sketch import FAINT, GRID, Sketch
from focustrack.picture.geometry import Box, size_of
from focustrack.picture.motion import Motion, pixel_grid, sample

STEP_SECONDS = 0.075
LAGS = (3, 4, 5, 6, 8, 10, 12, 14, 16, 19, 22, 26, 30, 35, 42)  # the steps back at which a change may have begun
LONGEST_SECONDS = 3.2
UNRELATED, ALIKE = 0.24, 0.5  # likenesses
MOST_CONTRAST_RATIO = 2.4  # between the two ends; more is a fade or a loss of focus
MOST_STRAY, MOST_STRAY_UNALIGNED, MOST_WIPE_STRAY = 0.14, 0.33, 0.06
MOST_DIP = 0.72
LEEWAY = 0.1  # of likeness and dip, before the motion is taken out
BLACK = 32


@dataclass(frozen=True, eq=False)
class _Step:
    time: float
    sketch: Sketch
    origins: np.ndarray  # where each cell was one step earlier


class History:
    """The last few seconds of a shot, as sketches."""

    def __init__(self, first: Sketch) -> None:
        self._time, self._flow = 0.0, np.zeros_like(pixel_grid(GRID))
        self._steps = deque([_Step(0.0, first, pixel_grid(GRID))])  # newest first
        self._unbroken = 1  # how many of them a dissolve may span
        self._products = _products(self._shapes())  # of every two steps' shapes

    def add(self, sketch: Sketch, motion: Motion, elapsed: float) -> float | None:
        """If one shot has now given way to another, the seconds since it was half way there."""
        self._time += elapsed
        self._flow += cv2.resize(motion.flow, GRID)
        if self._time < self._steps[0].time + STEP_SECONDS:
            return None
        width, height = size_of(motion.flow)
        in_cells = cv2.multiply(self._flow, (GRID[0] / width, GRID[1] / height, 0, 0))  # type: ignore[call-overload]
        self._steps.appendleft(_Step(self._time, sketch, pixel_grid(GRID) + in_cells))
        self._flow.fill(0)
        self._unbroken += 1
        while self._steps[-1].time < self._time - LONGEST_SECONDS:
            self._steps.pop()
        shapes = self._shapes()
        older, self._products = self._products, np.empty((len(shapes), len(shapes)), np.float32)
        self._products[1:, 1:] = older[: len(shapes) - 1, : len(shapes) - 1]
        self._products[0] = self._products[:, 0] = _products(shapes, [0])[0]
        middle = self._middle_of_change(shapes)
        return None if middle is None else self._time - self._steps[middle].time

    def interrupt(self) -> None:
        """The picture has jumped, so no dissolve begins before this."""
        self._unbroken = 0

    def reframe(self, old: Box, new: Box) -> None:
        self._steps = deque(replace(step, sketch=step.sketch.reframed(old, new)) for step in self._steps)
        self._products = _products(self._shapes())

    def _shapes(self) -> np.ndarray:
        return np.array([step.sketch.shapes.ravel() for step in self._steps])

    def has_faded(self, last: Sketch) -> bool:
        """Whether `last` is a fainter copy of an earlier picture, or has sunk to black.

        A pan to a bare wall and a subject that walks off a black stage do neither.
        """
        level = last.grey.mean()
        return any(
            (old.contrast > 1.5 * last.contrast and old.likeness(last) > ALIKE)
            or (level < BLACK and old.grey.mean() > level + BLACK)
            for old in (step.sketch for step in self._steps)
        )

    def has_seen(self, sketch: Sketch) -> bool:
        return any(step.sketch.likeness(sketch) > ALIKE for step in self._steps)

    def _middle_of_change(self, shapes: np.ndarray) -> int | None:
        """The tests run from the cheapest to the dearest, and most frames end at the first."""
        now, oldest = self._steps[0].sketch, min(len(self._steps), self._unbroken) - 1
        lags = sorted({min(lag, oldest) for lag in LAGS}) if oldest >= LAGS[0] else []
        starts = np.array([lag for lag in lags if _could_be_ends(self._steps[lag].sketch, now, self._products[0, lag])])
        if not len(starts):
            return None
        mixes = _Mixes(self._products.diagonal(), self._products[[0, *starts]], starts)
        near = mixes.stray < MOST_STRAY_UNALIGNED
        for index in np.flatnonzero(mixes.passes_middle & (mixes.likeness < UNRELATED) & near)[:1]:
            if _wipe_stray(shapes[starts[index]], shapes[mixes.is_mixed[index]], shapes[0]) < MOST_WIPE_STRAY:
                return int(mixes.middle[index])
        if not len(starts := starts[near & (mixes.dip < MOST_DIP + LEEWAY)]):
            return None
        aligned = self._aligned(starts[-1] + 1)
        mixes = _Mixes(np.einsum("ij,ij->i", aligned, aligned), _products(aligned, [0, *starts]), starts)
        found = mixes.passes_middle & (mixes.likeness < UNRELATED) & (mixes.stray < MOST_STRAY) & (mixes.dip < MOST_DIP)
        return int(mixes.middle[found][0]) if found.any() else None

    def _aligned(self, count: int) -> np.ndarray:
        """The newest shapes, moved to where they would be now. The flow follows whichever shot is the stronger."""
        rows, positions = [], pixel_grid(GRID)
        for step in islice(self._steps, count):
            rows.append(sample(step.sketch.shapes, positions).ravel())
            positions = sample(step.origins, positions)
        return np.array(rows)


def _products(shapes: np.ndarray, rows: list[int] | slice = slice(None)) -> np.ndarray:
    """Of some rows with all. Not by `@`, which at this size wakes threads of BLAS that then spin."""
    return np.einsum("ij,kj->ik", shapes[rows], shapes)


def _could_be_ends(first: Sketch, second: Sketch, product: float) -> bool:
    weaker, stronger = sorted((first.contrast, second.contrast))
    unrelated = product < (UNRELATED + LEEWAY) * weaker * stronger * first.shapes.size
    return max(FAINT, stronger / MOST_CONTRAST_RATIO) < weaker and bool(unrelated)


class _Mixes:
    """For each start, how well the rows between it and row 0 are explained as mixes of those two.

    `middle` is the row nearest to an even mix, and `dip` its energy over that of the ends: 0.5 in a
    dissolve and 1 in a pan. `stray` is the mean squared distance from the line, over its squared length.
    """

    def __init__(self, squares: np.ndarray, products: np.ndarray, starts: np.ndarray) -> None:
        """Every row's product with itself, and with row 0 and each start."""
        energy, shared = squares + 1, products[0]
        to_now = energy + energy[0] - 2 * shared
        length = to_now[starts, None]
        old_share = (products[1:] - shared - shared[starts, None] + energy[0]) / length
        between = np.arange(len(energy)) < starts[:, None]
        unevenness = np.where(between, np.abs(old_share - 0.5), 1)
        self.middle, self.is_mixed = unevenness.argmin(axis=1), unevenness < 0.3
        self.passes_middle = unevenness.min(axis=1) < 0.11  # a jump does not
        self.likeness = shared[starts] / np.sqrt(energy[starts] * energy[0])
        self.stray = ((to_now / length - old_share**2) * between).sum(axis=1) / (starts - 1)
        share = old_share[np.arange(len(starts)), self.middle].clip(0, 1)
        self.dip = energy[self.middle] / (share * energy[starts] + (1 - share) * energy[0])


def _wipe_stray(start: np.ndarray, between: np.ndarray, now: np.ndarray) -> float:
    """In a wipe, each place shows one end or the other."""
    return float(np.minimum((between - now) ** 2, (between - start) ** 2).mean() / np.mean((now - start) ** 2))
