"""One shot, stored at 720p, 1080p and 4K, gives one mask."""

import itertools

import cv2
import numpy as np
import pytest
from media import cat_shot, iou, write_video

import focustrack
from focustrack.common.choices import Method
from focustrack.evaluation.scenes import photo, render
from focustrack.measure.rescale import detail_luma

SIZES = ((1280, 720), (1920, 1080), (3840, 2160))
COMPARED_AT = (640, 360)
every_method = pytest.mark.parametrize("method", list(Method))


def at_size(picture, size):
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if size[0] < picture.shape[1] else cv2.INTER_CUBIC)


def stored_at_each_size(master, folder):
    return [
        write_video(folder / f"{size[1]}.mp4", [at_size(master, size)], options={"crf": "20", "preset": "superfast"})
        for size in SIZES
    ]


def focus_in(path, method):
    [(_, focus)] = focustrack.track(path, method=method)
    return focus


@pytest.fixture(scope="module", params=[SIZES[-1], (960, 540)], ids=["scaled down", "scaled up"])
def shallow_shot(request, tmp_path_factory):
    master, truth = next(render([cat_shot(1 / 25, aperture=5)], request.param))
    truth = cv2.resize(truth.view(np.uint8), COMPARED_AT) > 0
    return stored_at_each_size(master, tmp_path_factory.mktemp("shallow")), truth


@pytest.fixture(scope="module")
def deep_shot(tmp_path_factory):
    return stored_at_each_size(np.tile(photo("gravel"), (2, 3, 1))[:720, :1280], tmp_path_factory.mktemp("deep"))


@every_method
def test_a_shallow_shot_has_one_mask(method, shallow_shot):
    files, truth = shallow_shot
    masks = [focus_in(path, method).small_mask(COMPARED_AT) > 0 for path in files]
    assert min(iou(first, second) for first, second in itertools.combinations([*masks, truth], 2)) > 0.85


@every_method
def test_a_deep_shot_stays_deep(method, deep_shot):
    assert [focus_in(path, method).state for path in deep_shot] == ["deep"] * len(SIZES)


def test_stripes_too_fine_for_the_working_picture_are_damped_at_every_size():
    def strength(stripes, size):
        line = 128 + 60 * np.sin(2 * np.pi * stripes * (np.arange(size[0]) + 0.5) / size[0])
        return detail_luma(focustrack.Frame(np.tile(line.astype(np.uint8), (size[1], 1))).pixels).std()

    visible = [strength(150, size) for size in SIZES]
    assert max(visible) < 1.05 * min(visible)
    assert max(strength(600, size) for size in SIZES) < 0.45 * min(visible)
