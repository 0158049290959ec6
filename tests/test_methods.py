import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media import iou, shallow_scene
from sklearn.cluster import DBSCAN

import focustrack
from focustrack.common.choices import Method
from focustrack.evaluation.scenes import photo
from focustrack.methods.dbscan import dbscan
from focustrack.methods.morphology import tidy

every_method = pytest.mark.parametrize("method", list(Method))


@pytest.mark.parametrize(
    ("method", "in_colour", "in_grey"),
    [("guided", 0.945, 0.92), ("ensemble", 0.945, 0.895), ("graphcut", 0.985, 0.875), ("density", 0.96, 0.8)],
)
def test_the_subject_is_found_in_colour_and_in_grey(method, in_colour, in_grey):
    picture, truth = shallow_scene(size=(640, 360))[0]
    focus = focustrack.segment(picture, method)
    assert focus.state == "shallow"
    assert iou(focus.mask, truth) > in_colour
    assert iou(focustrack.segment(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), method).mask, truth) > in_grey


@every_method
def test_soft_blank_and_deep(method):
    rng = np.random.default_rng(0)
    soft = cv2.GaussianBlur(photo("astronaut"), (0, 0), 4) + rng.normal(0, 6, (512, 512, 1))
    pictures = {
        "soft": soft.clip(0, 255).astype(np.uint8),
        "blank": rng.normal(128, 10, (360, 640)).astype(np.uint8),
        "deep": photo("gravel"),
    }
    for state, picture in pictures.items():
        focus = focustrack.segment(picture, method)
        assert (focus.state, focus.mask.mean(), focus.blur is None) == (state, state == "deep", state == "blank")


@every_method
@settings(max_examples=15)
@given(height=st.integers(1, 90), width=st.sampled_from([1, 2, 7, 33, 65, 301, 1500]), seed=st.integers(0, 9))
def test_any_size_gives_a_mask_of_that_size(method, height, width, seed):
    picture = np.tile(np.roll(photo("astronaut"), 50 * seed, axis=0), (1, 3, 1))[:height, :width]
    tracker = focustrack.Tracker(method)
    for focus in (tracker.update(picture), tracker.update(picture)):
        assert focus.mask.shape == (height, width)
        assert focus.mask.any() == (focus.state in ("shallow", "deep"))


def test_sixteen_bit_float_and_alpha_arrays_give_the_same_mask():
    picture = shallow_scene()[0][0]
    expected = focustrack.segment(picture).mask
    for variant in (picture.astype(np.uint16) * 257, picture / 255, np.dstack([picture, picture[..., 0]])):
        assert np.array_equal(focustrack.segment(variant).mask, expected)


@pytest.mark.parametrize(
    "array", [np.zeros(5, np.uint8), np.zeros((0, 4), np.uint8), np.full((4, 4), 200.0), np.zeros((4, 4), int)]
)
def test_an_array_that_is_no_picture_is_refused(array):
    with pytest.raises(focustrack.FocustrackError, match="picture"):
        focustrack.segment(array)


def test_unknown_method_and_device_are_refused():
    with pytest.raises(focustrack.FocustrackError, match="ensemble"):
        focustrack.Tracker("nope")
    with pytest.raises(focustrack.FocustrackError, match="ONNX Runtime has: cpu"):
        focustrack.Tracker(device="abacus")


def test_a_segmenter_of_ones_own_is_tracked():
    class LeftHalf:
        resets = 0

        def reset(self):
            self.resets += 1

        def segment(self, frame):
            return focustrack.Segmentation(np.array([[1.0] * 20 + [0.0] * 20]))

    method = LeftHalf()
    focus = focustrack.Tracker(method).update(shallow_scene()[0][0])
    assert (focus.coverage, method.resets) == (pytest.approx(0.5, abs=0.01), 1)


def test_the_papers_methods_load_no_focus_network_and_no_gpl_library():
    program = """
import sys, focustrack.measure.network, skimage.data
for method in ("ensemble", "graphcut", "density"):
    focustrack.segment(skimage.data.chelsea(), method)
print(focustrack.measure.network._session.cache_info().currsize, "maxflow" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "0 False\n"


@given(seed=st.integers(0, 999), share=st.floats(0.02, 0.3), epsilon=st.floats(1.5, 7), min_points=st.integers(1, 12))
def test_dbscan_agrees_with_scikit_learn(seed, share, epsilon, min_points):
    points = np.random.default_rng(seed).random((40, 50)) < share
    labels, cores = dbscan(points, epsilon, min_points)
    reference = DBSCAN(eps=epsilon, min_samples=min_points).fit(np.argwhere(points))
    core = reference.core_sample_indices_
    assert np.flatnonzero(cores[points]).tolist() == core.tolist()
    assert np.array_equal(labels[points] == 0, reference.labels_ == -1)
    pairs = set(zip(labels[points][core], reference.labels_[core], strict=True))  # a border point may go either way
    assert len(pairs) == len({ours for ours, _ in pairs}) == len({theirs for _, theirs in pairs})


def test_tidying_removes_a_speck_and_fills_a_pinhole():
    score = np.zeros((100, 100), np.float32)
    score[20:70, 20:70] = 1
    expected = score > 0.5
    score[40:42, 40:42], score[90:92, 90:92] = 0, 1
    tidy(score)
    assert np.array_equal(score > 0.5, expected)
