import cv2
import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st
from media import shallow_pictures

from focustrack import segment
from focustrack.evaluation.scenes import photo
from focustrack.measure.bars import find_picture
from focustrack.measure.blocks import haar_power
from focustrack.measure.peaking import sharp_edges
from focustrack.methods.ensemble import content_threshold


def blurred(picture, sigma, noise=0.0, contrast=1.0):
    soft = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), sigma) if sigma else picture
    grain = np.random.default_rng(0).normal(0, noise, (*picture.shape[:2], 1))
    return ((soft - 128.0) * contrast + 128.5 + grain).clip(0, 255).astype(np.uint8)


def test_haar_power_is_that_of_pywavelets():
    grey = np.random.default_rng(0).integers(0, 256, (32, 48), np.uint8)
    bands = pywt.dwt2(grey.astype(float), "haar")[1]
    expected = np.dstack([(band**2).reshape(2, 8, 3, 8).mean(axis=(1, 3)) for band in bands])
    assert haar_power(grey, 16) == pytest.approx(expected, rel=1e-4)


def test_content_threshold_lies_between_background_and_subject():
    dog = np.random.default_rng(0).uniform(0, 1, (32, 64)).astype(np.float32)
    dog[:, :32] *= 10
    assert 1 < content_threshold(dog, np.array([[True, True, False, False]] * 2), 16) < 10


@pytest.mark.parametrize("name", ["astronaut", "coffee", "camera", "rocket"])
@pytest.mark.parametrize(("noise", "contrast"), [(0, 1), (6, 1), (0, 0.3)])
def test_blur_is_the_added_sigma_whatever_the_content_noise_and_contrast(name, noise, contrast):
    readings = [segment(blurred(photo(name), sigma, noise, contrast), "ensemble").blur for sigma in (0, 2, 4)]
    assert readings[0] < 1.1
    assert readings[1:] == pytest.approx([2, 4], rel=0.25)


def test_slight_blur_shows_at_4k():
    sharp = np.tile(photo("astronaut"), (5, 8, 1))[:2160, :3840]
    assert segment(cv2.GaussianBlur(sharp, (0, 0), 1.5)).blur > segment(sharp).blur + 0.6


@given(rows=st.sampled_from([0, 8, 31, 70]), columns=st.sampled_from([0, 12, 80]), black=st.integers(0, 30))
def test_bars_are_found_to_the_pixel(rows, columns, black):
    luma = np.maximum(shallow_pictures()[0][..., 0], 45)
    framed = np.pad(luma, [(rows, rows), (columns, columns)], constant_values=black)
    assert find_picture(framed) == (columns, rows, 320, 180)


def test_a_subtitle_does_not_hide_a_bar():
    framed = np.pad(np.maximum(shallow_pictures()[0][..., 0], 45), [(40, 40), (0, 0)])
    cv2.putText(framed, "some words", (100, 245), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255)
    assert find_picture(framed) == (0, 40, 320, 180)


def test_a_subject_on_black_has_no_bars():
    assert find_picture(cv2.circle(np.zeros((360, 640), np.uint8), (320, 180), 100, 200, -1)) == (0, 0, 640, 360)


def test_peaking_marks_a_faint_sharp_edge_but_not_noise_or_a_strong_soft_one():
    def marked(step, sigma, noise):
        edge = np.full((120, 120, 3), 128 - step // 2, np.uint8)
        edge[:, 60:] += step
        return (sharp_edges(blurred(edge, sigma, noise)[..., 0].copy(), widest=1.0) > 0).sum()

    assert marked(step=40, sigma=0, noise=1) >= 120
    assert marked(step=220, sigma=2.5, noise=2) < 10
    assert marked(step=0, sigma=0, noise=8) < 20
