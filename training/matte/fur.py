"""Fur, hair and whiskers drawn on a cut-out, so that their alpha is known."""

import cv2
import numpy as np
from degrade import log_uniform
from numpy.random import Generator
from samples import Layer, over

FINER = 2  # strands are drawn at this many times the size
STEPS = 8  # straight pieces to a strand
SHADES = 5


def smooth_noise(rng: Generator, side: int, cells: int) -> np.ndarray:
    coarse = rng.standard_normal((cells + 1, cells + 1), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def spread(rgb: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The picture where it has weight, and the nearest such colours elsewhere."""
    if len(weight) <= 3:
        return np.full_like(rgb, (rgb * weight[..., None]).sum((0, 1)) / (weight.sum() + 1e-6))
    half = cv2.pyrDown(weight)
    around = spread(cv2.pyrDown(rgb * weight[..., None]) / (half[..., None] + 1e-6), np.minimum(4 * half, 1))
    return over(cv2.resize(around, weight.shape), (rgb, weight))


def _paths(starts: np.ndarray, angles: np.ndarray, bends: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    headings = angles[:, None] + bends.cumsum(axis=1)
    steps = np.stack([np.cos(headings), np.sin(headings)], 2) * lengths[:, None, None] / STEPS
    return np.concatenate([starts[:, None], starts[:, None] + steps.cumsum(axis=1)], 1)


def _drawn(paths: np.ndarray, side: int, width: int, taper: float) -> np.ndarray:
    canvas, points = np.zeros((FINER * side,) * 2, np.uint8), (paths * FINER * 8).astype(np.int32)
    for end, level in ((STEPS, 1 - taper), (STEPS - 2, 1 - taper / 2), (STEPS // 2, 1)):
        cv2.polylines(canvas, np.ascontiguousarray(points[:, : end + 1]), False, (255 * level,), width, cv2.LINE_8, 3)
    return cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA) * np.float32(1 / 255)


class Coat:
    """Each way of growing hair adds to `rgb` and `alpha`. Pictures are square."""

    def __init__(self, rng: Generator, subject: Layer) -> None:
        self.rng, (rgb, self.alpha) = rng, subject
        self.side, self._solid = len(rgb), (self.alpha > 0.5).view(np.uint8)
        self.rgb = spread(rgb, np.float32(cv2.erode(self._solid, np.ones((3, 3)))))
        self._depth = cv2.distanceTransform(self._solid, cv2.DIST_L2, 3)
        slope_y, slope_x = np.gradient(cv2.blur(cv2.blur(self.alpha, (21, 21)), (21, 21)))
        self._outward = np.arctan2(-slope_y, -slope_x)

    def _roots(self, count: int, depth: float, patchiness: float) -> tuple[np.ndarray, np.ndarray]:
        """Places just under the outline, and the way out from each."""
        rows, columns = np.nonzero((self._depth > 0) & (self._depth < depth + 2))
        weights = np.exp(patchiness * smooth_noise(self.rng, self.side, 4)[rows, columns].astype(float))
        chosen = self.rng.choice(len(rows), count, p=weights / weights.sum())
        return np.stack([columns, rows], 1)[chosen].astype(float), self._outward[rows[chosen], columns[chosen]]

    def _lay(self, paths: np.ndarray, colour: np.ndarray, width: int, opacity: float) -> None:
        strands = _drawn(paths, self.side, width, self.rng.uniform(0.2, 0.8)) * np.float32(opacity)
        self.alpha = self.alpha + strands * (1 - self.alpha)
        self.rgb = over(self.rgb, (colour, strands / (self.alpha + np.float32(1e-4))))

    def fur(self) -> None:
        """Tufts that lean one way, and go on inside the outline."""
        rng, length = self.rng, log_uniform(self.rng, 5, 120)
        per_tuft = int(rng.choice((1, 3, 8, 20)))
        tufts = int(log_uniform(rng, 150, 4000) / per_tuft)
        roots, outward = self._roots(tufts, length * rng.uniform(0.2, 0.8), rng.uniform(0, 1.6))
        at = roots[:, 1].astype(int), roots[:, 0].astype(int)
        lean = (rng.uniform(-1.3, 1.3) + 0.3 * smooth_noise(rng, self.side, 5)[at]).clip(-1.5, 1.5)
        angles = outward + lean + rng.normal(0, rng.uniform(0.05, 0.4), tufts)
        bends = rng.normal(0, rng.uniform(0, 0.12), (tufts, 1)) + rng.normal(0, 0.08, (tufts, STEPS))
        lengths = length * np.exp(0.35 * smooth_noise(rng, self.side, 6)[at] + rng.normal(0, 0.25, tufts))
        paths = _paths(roots, angles, bends, lengths).repeat(per_tuft, axis=0)
        # The strands of a tuft are apart at the root, and end at different places.
        apart = rng.normal(0, 0.4 * per_tuft**0.5 + 0.5, (len(paths), 2, 2)) * [[1], [rng.uniform(0.2, 1.5)]]
        paths += np.linspace(apart[:, 0], apart[:, 1], STEPS + 1, axis=1)
        paths = paths[:, :1] + (paths - paths[:, :1]) * rng.uniform(0.5, 1.1, (len(paths), 1, 1))
        base, contrast = cv2.blur(self.rgb, (7, 7)), rng.uniform(0.03, 0.3)
        lit = rng.uniform(0, 0.6) if rng.random() < 0.3 else 0.0  # from behind
        for group in np.array_split(rng.permutation(paths), SHADES):
            colour = base * np.float32(np.exp(rng.normal(0, contrast)))
            colour += (255 - colour) * np.float32(lit * rng.random())
            self._lay(group, colour, int(rng.choice((1, 1, 2))), rng.uniform(0.6, 1))

    def stray_hairs(self) -> None:
        rng, count = self.rng, int(log_uniform(self.rng, 5, 200))
        roots, outward = self._roots(count, 6, rng.uniform(0.5, 2))
        way = rng.choice((-1, 1))
        angles = outward + way * rng.normal(1.0, 0.45, count)
        bends = rng.normal(0.04 * way, rng.uniform(0.04, 0.25), (count, 1)) + rng.normal(0, 0.15, (count, STEPS))
        paths = _paths(roots, angles, bends, log_uniform(rng, 25, 120) * rng.uniform(0.4, 1.3, count))
        colour = cv2.blur(self.rgb, (15, 15)) * np.float32(rng.uniform(0.6, 1.5))
        self._lay(paths, colour, int(rng.choice((1, 1, 2))), rng.uniform(0.45, 1))

    def whiskers(self) -> None:
        rng, count = self.rng, int(self.rng.integers(3, 28))
        root, outward = self._roots(1, 12, 0)
        fan = rng.normal(0, rng.uniform(0.2, 0.6), count)
        roots = root + np.outer(fan * rng.uniform(10, 60), [-np.sin(outward[0]), np.cos(outward[0])])
        roots -= 12 * np.array([np.cos(outward[0]), np.sin(outward[0])])
        bends = rng.normal(rng.normal(0, 0.06), 0.03, (count, 1)).repeat(STEPS, axis=1)
        paths = _paths(roots, outward + fan, bends, rng.uniform(70, 230) * rng.uniform(0.4, 1.2, count))
        colour = np.full_like(self.rgb, rng.uniform(150, 250) if rng.random() < 0.75 else rng.uniform(10, 70))
        self._lay(paths, colour, int(rng.integers(1, 5)), rng.uniform(0.6, 1))
