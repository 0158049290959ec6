import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from focustrack.methods import mixture
from focustrack.methods.ensemble_em import BACKGROUND, SHARP, UNCERTAIN, Ensemble, fuse


def three_clouds(seed, centres=((0.2, -1), (0.6, 0.2), (1.2, 1.5))):
    rng = np.random.default_rng(seed)
    return np.concatenate([rng.normal(centre, 0.2, (100, 2)) for centre in centres]).astype(np.float32)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("seed", "features"), [(0, 2), (1, 2), (2, 1), (3, 4)])
def test_every_member_takes_the_steps_of_scikit_learn(seed, features):
    points = np.hstack([three_clouds(seed), three_clouds(seed + 9)])[:, :features]
    means = slice(1, features + 1)
    starts = mixture.starts(points, np.arange(4) % 2 == 0, np.random.default_rng(seed))
    batch, posteriors, likelihood, iterations = mixture.fit(starts, mixture.monomials(points), 6, tolerance=0)
    assert iterations == 6
    for member, start in enumerate(starts):
        reference = GaussianMixture(
            3,
            reg_covar=mixture.COVARIANCE_FLOOR,
            max_iter=6,
            tol=0,
            weights_init=start[:, 0],
            means_init=start[:, means],
            precisions_init=np.eye(features) / start[:, -1, None, None],
        ).fit(points.astype(float))
        assert batch[member, :, means] == pytest.approx(reference.means_, abs=1e-4)
        assert pytest.approx(reference.predict_proba(points), abs=1e-3) == posteriors[member].T
        assert likelihood[member] == pytest.approx(reference.score(points), abs=1e-4)


def test_a_point_of_half_the_weight_counts_half():
    terms = mixture.monomials(np.array([[0.0], [3.0]]))
    ((weight, mean, variance),) = mixture.maximise(np.array([[[1.0, 0.5]]]), terms)[0]
    assert (weight, mean, variance) == pytest.approx((1, 1, 2 + mixture.COVARIANCE_FLOOR))


def test_identical_blocks_do_not_collapse_the_mixture():
    support, _ = Ensemble((0, 1), warm_start=True).classify(np.zeros((4, 6, 2), np.float32))
    assert support.sum(axis=2) == pytest.approx(1, abs=1e-5)


def test_warm_start_is_short_and_a_changed_frame_starts_cold():
    ensemble = Ensemble((0, 1), warm_start=True)
    frames = three_clouds(0), three_clouds(1), three_clouds(2) * 2 + 3
    (_, cold), (warm_support, warm), (moved_support, moved) = (ensemble.classify(f.reshape(30, 10, 2)) for f in frames)
    assert warm <= 2 < min(cold, moved) / 2
    for support in (warm_support, moved_support):
        assert np.mean(support.argmax(axis=2).ravel() == np.repeat([BACKGROUND, UNCERTAIN, SHARP], 100)) > 0.985


def test_fusion_follows_the_thesis():
    parents = np.array([[0, 0, 0, 0, 1, 2]])
    children = np.array([[2, 2, 1, 2, 0, 1]])
    assert fuse(parents, children).tolist() == [[1, 1, 0, 0, 0, 1]]
