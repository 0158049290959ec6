"""EM for a batch of two-dimensional Gaussian mixtures (Rafiee 2013, section 3.4).

A Gaussian's log density is linear in the monomials 1, x, y, xx, xy and yy, and their weighted means
are all that the M-step needs. So each step is one matrix product for the whole batch.
A batch is an array of members x classes x (weight, mean x, mean y, covariance xx, xy, yy).
"""

import numpy as np

CLASSES = 3
COVARIANCE_FLOOR = 0.01  # few or identical blocks would let a class collapse


def monomials(points: np.ndarray) -> np.ndarray:
    x, y = points.T.astype(np.float32)
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y])


def expect(batch: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Posteriors (members x classes x points) and each member's mean log-likelihood."""
    weight, x, y, xx, xy, yy = batch.reshape(-1, 6).T
    determinant = xx * yy - xy * xy
    a, b, c = yy / determinant, -xy / determinant, xx / determinant
    along_x, along_y = a * x + b * y, b * x + c * y
    constant = np.log(weight / (2 * np.pi * np.sqrt(determinant))) - (along_x * x + along_y * y) / 2
    factors = np.array([constant, along_x, along_y, -a / 2, -b, -c / 2]).T
    joint = (factors.astype(np.float32) @ terms).reshape(len(batch), CLASSES, -1)
    top = joint.max(axis=1, keepdims=True)
    joint -= top
    np.exp(np.maximum(joint, -40, out=joint), out=joint)  # denormal numbers are slow
    total = joint.sum(axis=1, keepdims=True)
    joint /= total
    return joint, (np.log(total) + top).sum(axis=(1, 2)) / terms.shape[1]


def maximise(posteriors: np.ndarray, terms: np.ndarray) -> np.ndarray:
    sums = ((posteriors.reshape(-1, terms.shape[1]) + 1e-9) @ terms.T).astype(np.float64)
    _, x, y, xx, xy, yy = (sums / sums[:, :1]).T
    covariance = xx - x * x + COVARIANCE_FLOOR, xy - x * y, yy - y * y + COVARIANCE_FLOOR
    return np.array([sums[:, 0] / terms.shape[1], x, y, *covariance]).T.reshape(-1, CLASSES, 6)


def starts(points: np.ndarray, by_kmeans: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One member for each flag: centres on random points, moved by k-means where it is set."""
    centres = points[rng.integers(len(points), size=(len(by_kmeans), CLASSES))].astype(np.float64)
    moved = centres[by_kmeans]
    for _ in range(4 if len(moved) else 0):
        nearest = (2 * moved @ points.T - (moved**2).sum(axis=2, keepdims=True)).argmax(axis=1)
        members = (nearest[:, None] == np.arange(CLASSES)[:, None]).astype(np.float64)
        moved = (members @ points + 1e-6 * moved) / (members.sum(axis=2, keepdims=True) + 1e-6)
    centres[by_kmeans] = moved
    spread = points.var(axis=0).sum() / 20 + COVARIANCE_FLOOR  # equation 3.6
    batch = np.tile([1 / CLASSES, 0, 0, spread, 0, spread], (len(by_kmeans), CLASSES, 1))
    batch[..., 1:3] = centres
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
