"""`--quality best`. These need the trunk, which the first of them downloads."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from batches import batch, card
from media import cat_shot, iou, masks_in, refusal, shallow_scene, succeed
from PIL import Image

import focustrack
from focustrack.evaluation.scenes import Shot, Subject, photo, render
from focustrack.measure.large_network import LargeNetwork

SIZE = (640, 360)


def test_a_photo_gets_its_subject_in_python_and_from_the_commands(trunk):
    picture, truth = shallow_scene(size=SIZE)[0]
    focus = focustrack.segment(picture, quality="best")
    assert (focus.state, iou(focus.mask, truth) > 0.95) == ("shallow", True)
    assert not np.array_equal(focus.mask, focustrack.segment(picture).mask)
    for folder, pixels in (("photos", picture), ("truth", truth)):
        Path(folder).mkdir()
        Image.fromarray(pixels).save(f"{folder}/cat.png")
    succeed("segment", "photos", "--out", "masks", "--quality", "best", "--stages")
    assert np.array_equal(np.asarray(Image.open("masks/cat.png")) > 0, focus.mask)
    scores = json.loads(succeed("evaluate", "photos", "truth", "--quality", "best", "--json").out)
    assert scores["iou"] == pytest.approx(iou(focus.mask, truth), abs=1e-4)


def test_run_gives_the_masks_of_track(trunk, clip):
    succeed("run", clip, "--mask", "mask.mkv", "--quality", "best")
    tracked = [focus.mask for _, focus in focustrack.track(clip, quality="best")]
    assert np.array_equal(masks_in("mask.mkv"), tracked)
    assert min(iou(mask, truth) for mask, (_, truth) in zip(tracked, shallow_scene(20), strict=True)) > 0.9


def test_the_network_tells_deep_and_soft(trunk):
    assert focustrack.segment(photo("rocket"), quality="best").state == "deep"
    soft = cv2.GaussianBlur(photo("astronaut"), (0, 0), 5)
    cv2.putText(soft, "01:00:00:00", (140, 470), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2)
    assert focustrack.segment(soft, quality="best").state == "soft"


def test_fast_action_gets_about_three_looks_a_second(trunk, monkeypatch):
    looks, look = [], LargeNetwork.__call__
    monkeypatch.setattr(LargeNetwork, "__call__", lambda *given, **named: looks.append(1) or look(*given, **named))
    cat = Subject(photo("chelsea"), 0.0, (0.2, 0.5), (0.3, 0.5), (0.4, 0))
    scene = list(render([Shot(photo("coffee"), 1.5, [cat], focus=[(0, 0.0)])], SIZE))
    masks = [focus.mask for _, focus in focustrack.track((picture for picture, _ in scene), quality="best")]
    assert 4 <= len(looks) <= 6  # the first frame takes two
    assert np.mean([iou(mask, truth) for mask, (_, truth) in zip(masks, scene, strict=True)]) > 0.85


def test_a_pull_is_followed(trunk):
    scene = list(render([cat_shot(1.6, focus=[(0.4, 0.0), (0.8, 1.0)])], SIZE))
    masks = [focus.mask for _, focus in focustrack.track((picture for picture, _ in scene), quality="best")]
    assert min(iou(masks[index], scene[index][1]) for index in (5, 28, 39)) > 0.9


@pytest.mark.parametrize("size", [(1, 1), (7, 90), (33, 2), (4000, 12), (65, 301)])
def test_any_size_gives_a_mask_of_that_size(trunk, size):
    picture = np.tile(photo("gravel"), (1, 8, 1))[: size[1], : size[0]]
    assert focustrack.segment(picture, quality="best").mask.shape == size[::-1]


def test_a_batch_of_one_quality_does_not_answer_for_the_other(trunk):
    day = card("day", a=3)
    asked = [(), ("--quality", "best"), ("--quality", "best"), (), ("--quality", "fast")]
    assert ["1 done earlier" in batch(day, *options) for options in asked] == [False, False, True, False, True]


def test_only_the_guided_method_has_it(clip):
    assert "only the guided method" in refusal("run", clip, "--quality", "best", "--method", "density")
    with pytest.raises(ValueError, match="choose from fast, best"):
        focustrack.Tracker(quality="good")
