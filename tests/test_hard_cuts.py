"""Cuts from one frame to the next, and fast moves that are none."""

import dataclasses

import cv2
import numpy as np
import pytest
from following import follow, letterboxed, main_ids, rendered
from media import SIZE, cat_shot

from focustrack.evaluation.scenes import Shot, Subject, photo


def pictures_of(shot):
    return rendered(shot, size=SIZE)[0]


def another_scene():
    return Shot(photo("rocket"), 0.32, [Subject(photo("astronaut"), 0.0, (0.34, 0.46), (0.42, 0.66))], [(0, 0.0)])


def jump_cut():
    """The same backdrop and subject, which is now on the other side."""
    shot = cat_shot(0.32)
    return dataclasses.replace(shot, subjects=[dataclasses.replace(shot.subjects[0], centre=(0.7, 0.5))])


@pytest.mark.parametrize("bars", [0, 30])
@pytest.mark.parametrize("second", [another_scene, jump_cut])
def test_a_cut_is_on_its_own_frame_and_nothing_carries_across(second, bars):
    first, second = (letterboxed(pictures_of(shot), bars) for shot in (cat_shot(0.4), second()))
    joined, alone = follow([*first, *second]), follow(second)
    assert [focus.shot for focus in joined] == [0] * 10 + [1] * 8
    assert all(np.array_equal(a.mask, b.mask) for a, b in zip(joined[10:], alone, strict=True))
    assert not main_ids(joined[:10]) & main_ids(joined[10:])
    assert {focus.picture for focus in joined} == {(0, bars, *SIZE)}


def test_a_shot_of_one_frame_is_a_shot():
    cat = pictures_of(cat_shot(0.8))
    results = follow([*cat[:10], *pictures_of(another_scene())[:1], *cat[10:]])
    assert [focus.shot for focus in results] == [0] * 10 + [1] + [2] * 10


@pytest.mark.parametrize("fastest", [30, 60, 90])
def test_a_whip_pan_is_no_cut(fastest):
    """It gathers speed over four frames, to so many pixels a frame, and the shutter is open for half of each."""
    width, height = SIZE
    view = np.hstack(
        [cv2.resize(photo(name), (width, height)) for name in ("coffee", "astronaut", "chelsea", "rocket")]
    )
    steps = np.interp(np.arange(22), [5, 9, 12, 16], [0, fastest, fastest, 0]).astype(int)
    pictures = [
        cv2.blur(view, (step // 2 + 1, 1))[:, left : left + width]
        for step, left in zip(steps, steps.cumsum(), strict=True)
    ]
    results = follow(pictures)
    assert [focus.shot for focus in results] == [0] * 22
