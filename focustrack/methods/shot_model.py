"""This shot's own model of what is sharp and what is background: an ensemble EM that follows it frame by frame.

Each member has a Gaussian mixture for either class, over colour and DOG energy. The carried cue is each cell's
prior. Where the cue is in doubt the members' likelihoods relabel the cell, and the new labels weigh the M-step.
"""

import cv2
import numpy as np

from focustrack.measure.network import chance
from focustrack.measure.sharpness import dog_energy
from focustrack.methods import mixture
from focustrack.picture.pixels import Pixels, once_per_picture

MEMBERS, COMPONENTS = 2, 7
STRIDE = 8  # between the cells that the mixtures are fitted to
TOLERANCE, COLD_ITERATIONS = 0.01, 20
STALE_LOSS = 0.9  # nats a cell; a model that loses this much no longer explains the frame
# The covariances have one floor, so these scales say how fine a difference can count.
LUMA_SCALE, CHROMA_SCALE, ENERGY_SCALE = 0.02, 0.05, 0.2
SLIDE = 7  # cells by which a doubtful outline may be out
LOOSENING, SUREST = 0.4, 0.998
WEIGHT, MOST_EVIDENCE = 0.6, 6.0
LEAN = 0.5  # to the background, as the flow drags a subject's label onto what it uncovers
CHUNK = 2048  # cells; a larger matrix product would wake the BLAS library's threads


@once_per_picture
def _cells(pixels: Pixels) -> np.ndarray:
    """Y, Cb, Cr and DOG energy as bytes, for each cell of `half_luma`."""
    return cv2.merge([pixels.half_yuv, dog_energy(pixels)])


def _features(cells: np.ndarray) -> np.ndarray:
    features = cells.reshape(-1, 4).T.astype(np.float32, order="C")
    features[3] = np.log(features[3] + 2)
    features -= np.array([[128], [128], [128], [2]], np.float32)
    features *= np.array([[LUMA_SCALE], [CHROMA_SCALE], [CHROMA_SCALE], [ENERGY_SCALE]], np.float32)
    return features.T


def _sampled(values: np.ndarray) -> np.ndarray:
    return values[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]


class ShotModel:
    """Scores and maps of doubt run from 0 to 1, and have the size of `Pixels.half_luma`."""

    def __init__(self, warm_start: bool = True) -> None:
        self._warm_start = warm_start
        self._rng = np.random.default_rng(0)
        self._factors: np.ndarray | None = None  # the members' background mixtures, then their sharp ones
        self._likelihood = self._likelihood_at_look = 0.0
        self.misfit = 0.0  # the most nats a cell that it has lost since the last look
        self.iterations = 0  # in all

    def learn(self, pixels: Pixels, score: np.ndarray) -> None:
        """Take a look's labels as the truth."""
        self._update(pixels, score)
        self._likelihood_at_look, self.misfit = self._likelihood, 0.0

    def follow(self, pixels: Pixels, cue: np.ndarray, doubt: np.ndarray) -> np.ndarray:
        """This frame's score, from the last one's as the motion carried it."""
        if self._factors is None:
            self.learn(pixels, cue)
        loose = cv2.blur(cv2.blur(cue, (SLIDE, SLIDE)), (SLIDE, SLIDE))
        score = (cue + LOOSENING * doubt * (loose - cue)).clip(1 - SUREST, SUREST)
        odds, weight = cv2.log(score / (1 - score)).ravel(), WEIGHT * doubt.ravel()
        open_cells = np.flatnonzero(np.abs(odds) < (MOST_EVIDENCE + 1) * weight)  # the rest cannot change label
        evidence = self._evidence(_cells(pixels).reshape(-1, 4)[open_cells])
        score.put(open_cells, chance(odds[open_cells] + weight[open_cells] * evidence))
        self._update(pixels, score)
        return score

    def stages(self, pixels: Pixels) -> dict[str, np.ndarray]:
        energy = dog_energy(pixels)
        evidence = self._evidence(_cells(pixels).reshape(-1, 4)).reshape(energy.shape)
        return {"DOG energy": np.log1p(energy, dtype=np.float32), "the shot's model": chance(evidence)}

    def _evidence(self, cells: np.ndarray) -> np.ndarray:
        """Log odds that each cell is sharp, by its features alone: the mean over the members."""
        assert self._factors is not None
        chunks = np.array_split(mixture.monomials(_features(cells)), len(cells) // CHUNK + 1, axis=1)
        likelihoods = np.log(np.hstack([mixture.densities(self._factors @ terms).sum(axis=1) for terms in chunks]))
        odds = (likelihoods[MEMBERS:] - likelihoods[:MEMBERS]).mean(axis=0)
        return (odds - LEAN).clip(-MOST_EVIDENCE, MOST_EVIDENCE)

    def _update(self, pixels: Pixels, score: np.ndarray) -> None:
        """One iteration from the last frame's mixtures, or as many as a cold start needs."""
        points, sharp = _features(_sampled(_cells(pixels))), _sampled(score).ravel()
        terms, labels = mixture.monomials(points), np.stack([1 - sharp, sharp])
        weights = labels.repeat(MEMBERS, axis=0)[:, None]
        if self._factors is not None and self._warm_start:
            gain = self._iterate(terms, weights)
            self.misfit = max(self.misfit, self._likelihood_at_look - self._likelihood)
            if gain > -STALE_LOSS:
                return
        by_kmeans = np.arange(MEMBERS) % 2 == 0
        classes = [points[label >= min(0.5, label.max())] for label in labels]
        starts = [mixture.starts(own, by_kmeans, self._rng, COMPONENTS) for own in classes]
        self._factors, self._likelihood = mixture.log_factors(np.concatenate(starts)), -np.inf
        for _ in range(COLD_ITERATIONS):
            if self._iterate(terms, weights) < TOLERANCE:
                break

    def _iterate(self, terms: np.ndarray, weights: np.ndarray) -> float:
        """Gives the gain in likelihood over the iteration before."""
        assert self._factors is not None
        joint = mixture.densities(self._factors @ terms)
        total = joint.sum(axis=1, keepdims=True)
        before, self._likelihood = self._likelihood, float((weights * np.log(total)).sum() / weights.sum())
        self._factors = mixture.log_factors(mixture.maximise(joint * (weights / total), terms))
        self.iterations += 1
        return self._likelihood - before
