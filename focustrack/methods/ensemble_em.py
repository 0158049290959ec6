"""The warm-started ensemble of EM runs, at two block sizes (Rafiee 2013, section 3.5)."""

from dataclasses import dataclass

import cv2
import numpy as np

from focustrack.methods import mixture

BACKGROUND, UNCERTAIN, SHARP = range(3)
MEMBERS = 10
TOLERANCE = 3e-4
COLD_ITERATIONS, WARM_ITERATIONS = 40, 2
STALE_GAIN = 0.9  # nats a block; a model that loses this much no longer explains the frame


class Ensemble:
    """Sorts two-dimensional features into background, uncertain and sharp.

    `sharpness` is the direction in feature space along which the classes are named.
    """

    def __init__(self, sharpness: tuple[float, float], warm_start: bool, members: int = MEMBERS) -> None:
        self._sharpness, self._warm_start, self._members = np.array(sharpness), warm_start, members
        self.reset()

    def reset(self) -> None:
        self._rng = np.random.default_rng(0)
        self._batch: np.ndarray | None = None
        self._likelihood = 0.0
        self._turn = 0

    def classify(self, features: np.ndarray) -> tuple[np.ndarray, float]:
        """The support for each class (rows x columns x 3) and the mean iterations of a member."""
        points = features.reshape(-1, 2)
        terms = mixture.monomials(points)
        batch = self._carried_over(points, terms)
        limit = WARM_ITERATIONS
        if batch is None:
            batch = mixture.starts(points, np.arange(self._members) % 2 == 0, self._rng)
            limit = COLD_ITERATIONS
        batch, posteriors, likelihood, iterations = mixture.fit(batch, terms, limit, TOLERANCE)
        self._batch, self._likelihood = batch, float(likelihood.max())
        order = np.argsort(batch[..., 1:3] @ self._sharpness, axis=1)
        named = posteriors[np.arange(len(batch))[:, None], order]
        weights = np.exp(10 * (likelihood - likelihood.max()))
        support = (weights / weights.sum()) @ named.reshape(len(batch), -1)
        return support.reshape(3, *features.shape[:2]).transpose(1, 2, 0), iterations

    def _carried_over(self, points: np.ndarray, terms: np.ndarray) -> np.ndarray | None:
        if self._batch is None or not self._warm_start:
            return None
        if mixture.expect(self._batch, terms)[1].max() < self._likelihood - STALE_GAIN:
            return None
        # One member in turn starts afresh, or all would settle on one optimum and stay there.
        self._turn = (self._turn + 1) % self._members
        self._batch[self._turn] = mixture.starts(points, np.array([self._turn % 2 == 0]), self._rng)[0]
        return self._batch


@dataclass(frozen=True, eq=False)
class Blocks:
    """All maps are on the grid of child blocks."""

    parents: np.ndarray  # labels of the first level
    children: np.ndarray  # labels of the second
    fused: np.ndarray
    support: np.ndarray  # rows x columns x 3, the mean of both levels
    iterations: float

    def stages(self) -> dict[str, np.ndarray]:
        levels = {"parent blocks": self.parents, "child blocks": self.children, "fused": self.fused}
        return {name: labels / SHARP for name, labels in levels.items()}


def fuse(parents: np.ndarray, children: np.ndarray) -> np.ndarray:
    """Section 3.5.2: under a background parent, only a sharp child with a sharp neighbour survives."""
    sharp = (children == SHARP).astype(np.uint8)
    neighbours = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.uint8)
    supported = (sharp & cv2.dilate(sharp, neighbours)) > 0
    return np.where(parents != BACKGROUND, children, np.where(supported, UNCERTAIN, BACKGROUND))


class BlockClassifier:
    def __init__(self, sharpness: tuple[float, float], warm_start: bool, members: int = MEMBERS) -> None:
        self._levels = [Ensemble(sharpness, warm_start, members) for _ in range(2)]

    def reset(self) -> None:
        for level in self._levels:
            level.reset()

    def classify(self, parent_features: np.ndarray, child_features: np.ndarray) -> Blocks:
        coarse, coarse_iterations = self._levels[0].classify(parent_features)
        fine, fine_iterations = self._levels[1].classify(child_features)
        coarse = coarse.repeat(2, axis=0).repeat(2, axis=1)
        parents, children = coarse.argmax(axis=2), fine.argmax(axis=2)
        iterations = (coarse_iterations + fine_iterations) / 2
        return Blocks(parents, children, fuse(parents, children), (coarse + fine) / 2, iterations)
