"""Graphics, bars, grain and lights are no evidence of focus."""

import cv2
import numpy as np
import pytest
from media import events_in, iou, shallow_pictures

import focustrack
from focustrack.evaluation import spoiling
from focustrack.evaluation.scenes import Shot, photo, render
from focustrack.evaluation.spoiling import BARS, GRAPHICS, defocused

SIZE = (640, 360)
HIDING = GRAPHICS | BARS | {"grain": spoiling.coarse_grain}


def sharp():
    return shallow_pictures(1, SIZE)[0]


@pytest.mark.parametrize("name", HIDING)
def test_nothing_hides_a_miss(name):
    pictures = [defocused(rgb, 4) if 5 <= n < 13 else rgb for n, rgb in enumerate(shallow_pictures(18, SIZE))]
    events = events_in(HIDING[name](rgb, n) for n, rgb in enumerate(pictures))
    assert [(event.kind, event.first_frame, event.last_frame) for event in events] == [("soft", 5, 12)]
    assert 3 < events[0].blur < 6


@pytest.mark.parametrize("name", GRAPHICS)
def test_graphics_change_neither_the_blur_nor_the_mask_of_a_photo(name):
    plain, dressed = focustrack.segment(sharp()), focustrack.segment(GRAPHICS[name](sharp(), 0))
    assert dressed.blur == pytest.approx(plain.blur, abs=0.2)
    assert iou(plain.mask, dressed.mask) > 0.9


@pytest.mark.parametrize(
    ("name", "picture"),
    [
        ("grey bars", (0, 43, 640, 274)),
        ("uneven bars", (0, 22, 640, 280)),
        ("one bar", (0, 0, 640, 310)),
        ("white border", (19, 18, 602, 324)),
        ("blurred fill", (160, 0, 320, 360)),
    ],
)
def test_bars_are_never_in_the_mask(name, picture):
    focus = focustrack.segment(BARS[name](cv2.resize(photo("gravel"), SIZE), 0))
    assert (focus.state, focus.picture, cv2.boundingRect(focus.mask.view(np.uint8))) == ("deep", picture, picture)


@pytest.mark.parametrize("ground", [0, 255, (20, 60, 150)])
def test_a_title_card_is_blank(ground):
    card = spoiling.subtitle(spoiling.timecode(np.full((360, 640, 3), ground, np.uint8), 0), 0)
    focus = focustrack.segment(card)
    assert (focus.state, focus.blur, focus.mask.any()) == ("blank", None, False)


def test_a_still_square_subject_in_a_locked_off_shot_stays():
    picture, truth = defocused(cv2.resize(photo("coffee"), SIZE), 6), np.zeros(SIZE[::-1], bool)
    truth[60:300, 200:440] = True
    picture[truth] = photo("chelsea")[30:270, 100:340].reshape(-1, 3)
    *_, (_, focus) = focustrack.track([picture] * 30)
    assert (focus.state, focus.picture[2:]) == ("shallow", SIZE)
    assert iou(focus.mask, truth) > 0.9


@pytest.mark.parametrize("cell", [4, 20])
def test_a_sharp_chart_or_texture_is_picture(cell):
    squares = np.indices((360 // cell, 640 // cell)).sum(axis=0) % 2 * 200 + 20
    for pattern in (squares, np.random.default_rng(0).integers(256, size=squares.shape)):
        assert focustrack.segment(np.uint8(pattern.repeat(cell, 0).repeat(cell, 1))).blur < 1


def test_the_rims_of_defocused_lights_do_not_lower_the_blur():
    soft = defocused(sharp(), 3.5)
    assert focustrack.segment(spoiling.with_lights(soft, 7)).blur == pytest.approx(
        focustrack.segment(soft).blur, rel=0.25
    )


def test_peaking_marks_little_of_a_sharpened_blur():
    ((gravel, _),) = render([Shot(photo("gravel"), 0.04)], SIZE, noise=0.5)
    focus = focustrack.segment(gravel)
    marks = [
        np.count_nonzero(focustrack.draw(picture, focus, "peaking", backdrop="black", colour="white")[..., 0] > 127)
        for picture in (gravel, spoiling.sharpened(defocused(gravel, 1.5), 2.5))
    ]
    assert marks[1] < 0.2 * marks[0]
