"""EM for a batch of Gaussian mixtures (Rafiee 2013, section 3.4).

A Gaussian's log density is linear in the monomials 1, x, y, xx, xy, yy and so on, and their weighted means
are all that the M-step needs. So each step is one matrix product for the whole batch.
A batch is an array of members x classes x (weight, the mean, the upper triangle of the covariance).
"""

import math
from functools import cache

import numpy as np

CLASSES = 3
COVARIANCE_FLOOR = 0.01  # few or identical blocks would let a class collapse


@cache
def _pairs(term_count: int) -> tuple[int, np.ndarray, np.ndarray]:
    """The number of features, and the two that make each product."""
    features = (math.isqrt(8 * term_count + 1) - 3) // 2
    first, second = np.triu_indices(features)
    return features, first, second


def monomials(points: np.ndarray) -> np.ndarray:
    count, features = points.shape
    terms = np.ones(((features + 1) * (features + 2) // 2, count), np.float32)
    _, first, second = _pairs(len(terms))
    terms[1 : features + 1] = points.T
    np.multiply(terms[first + 1], terms[second + 1], out=terms[features + 1 :])
    return terms


def log_factors(batch: np.ndarray) -> np.ndarray:
    """What to multiply the monomials by for the log of each class's weighted density."""
    features, first, second = _pairs(batch.shape[-1])
    mean, covariance = batch[..., 1 : features + 1], np.empty((*batch.shape[:-1], features, features))
    covariance[..., first, second] = covariance[..., second, first] = batch[..., features + 1 :]
    precision = np.linalg.inv(covariance)
    linear = (precision * mean[..., None, :]).sum(axis=-1)
    volume = np.log(np.linalg.det(covariance) * (2 * np.pi) ** features)
    constant = np.log(batch[..., 0]) - (volume + (linear * mean).sum(axis=-1)) / 2
    square = precision[..., first, second] * np.where(first == second, -0.5, -1)
    return np.concatenate([constant[..., None], linear, square], axis=-1, dtype=np.float32)


def densities(log_densities: np.ndarray) -> np.ndarray:
    """In place. They have a floor, as denormal numbers are slow."""
    return np.exp(np.maximum(log_densities, -40, out=log_densities), out=log_densities)


def expect(batch: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Posteriors (members x classes x points) and each member's mean log-likelihood."""
    joint = log_factors(batch) @ terms
    top = joint.max(axis=1, keepdims=True)
    joint = densities(joint - top)
    total = joint.sum(axis=1, keepdims=True)
    return joint / total, (np.log(total) + top).mean(axis=(1, 2))


def maximise(posteriors: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """The posteriors of a point may sum to less than 1, if it is to count for less."""
    features, first, second = _pairs(len(terms))
    sums = ((posteriors + 1e-9) @ terms.T).astype(np.float64)
    batch = sums / sums[..., :1]
    batch[..., features + 1 :] += COVARIANCE_FLOOR * (first == second) - batch[..., first + 1] * batch[..., second + 1]
    batch[..., 0] = sums[..., 0] / sums[..., 0].sum(axis=1, keepdims=True)
    return batch


def starts(points: np.ndarray, by_kmeans: np.ndarray, rng: np.random.Generator, classes: int = CLASSES) -> np.ndarray:
    """One member for each flag: centres on random points, moved by k-means where it is set."""
    centres = points[rng.integers(len(points), size=(len(by_kmeans), classes))].astype(np.float64)
    moved = centres[by_kmeans]
    for _ in range(4 if len(moved) else 0):
        nearest = (2 * moved @ points.T - (moved**2).sum(axis=2, keepdims=True)).argmax(axis=1)
        members = (nearest[:, None] == np.arange(classes)[:, None]).astype(np.float64)
        moved = (members @ points + 1e-6 * moved) / (members.sum(axis=2, keepdims=True) + 1e-6)
    centres[by_kmeans] = moved
    features = points.shape[1]
    spread = points.var(axis=0).sum() / 20 + COVARIANCE_FLOOR  # equation 3.6
    covariance = spread * np.eye(features)[np.triu_indices(features)]
    batch = np.tile([1 / classes, *np.zeros(features), *covariance], (len(by_kmeans), classes, 1))
    batch[..., 1 : features + 1] = centres
    return batch


def fit(
    batch: np.ndarray, terms: np.ndarray, most_iterations: int, tolerance: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Iterate each member until its mean log-likelihood gains less than `tolerance`.

    Returns the batch, its posteriors and log-likelihoods, and the mean number of iterations.
    """
    batch = batch.copy()
    posteriors, likelihood = expect(batch, terms)
    active, iterations = np.arange(len(batch)), 0
    for _ in range(most_iterations):
        iterations += len(active)
        batch[active] = improved = maximise(posteriors[active], terms)
        before = likelihood[active]
        posteriors[active], likelihood[active] = expect(improved, terms)
        active = active[np.abs(likelihood[active] - before) >= tolerance]
        if not len(active):
            break
    return batch, posteriors, likelihood, iterations / len(batch)
