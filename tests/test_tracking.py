import cv2
import numpy as np
import pytest
from following import follow, letterboxed, main_ids
from media import cat_shot, iou, shallow_scene, write_video

import focustrack
from focustrack.analysis.state import StateJudge
from focustrack.evaluation.scenes import Shot, photo, render


def test_a_flash_and_a_sudden_miss_are_no_cuts():
    sharp = photo("gravel")
    pictures = (
        [sharp] * 4 + [cv2.convertScaleAbs(sharp, alpha=1.4)] + [sharp] * 3 + [cv2.GaussianBlur(sharp, (0, 0), 6)] * 2
    )
    results = follow(pictures)
    assert (results[-1].shot, results[-1].state) == (0, "soft")


def test_steadying_leaves_less_than_a_seventh_of_the_flicker():
    shot = Shot(photo("chelsea"), 1.0)
    pictures = [picture for picture, _ in render([shot], noise=5)]

    def flicker(results):
        return np.mean(np.diff([focus.mask for focus in results], axis=0))

    assert flicker(follow(pictures, "ensemble")) < flicker(follow(pictures, "ensemble", steady=False)) / 7


def test_an_id_survives_a_short_miss():
    shot = cat_shot(1.2, focus=[(0.4, 0.0), (0.44, -0.6), (0.76, -0.6), (0.8, 0.0)])
    results = follow(picture for picture, _ in render([shot]))
    assert [focus.state for focus in results] == ["shallow"] * 11 + ["soft"] * 9 + ["shallow"] * 10
    assert len(main_ids(results[:11] + results[20:])) == 1


def test_a_region_describes_its_part_of_the_mask():
    picture, _ = shallow_scene(size=(1280, 720))[0]
    focus = focustrack.segment(np.pad(picture, [(90, 90), (0, 0), (0, 0)]))
    rows, columns = np.nonzero(focus.mask)
    (region,) = focus.regions
    assert region.box == cv2.boundingRect(focus.mask.view(np.uint8))
    assert region.centroid == pytest.approx((columns.mean(), rows.mean()), abs=1.5)
    assert (region.area, focus.coverage) == (len(rows), len(rows) / (1280 * 720))
    assert region.blur == pytest.approx(focus.blur, abs=0.2)


def test_a_deep_letterboxed_shot_is_all_marked_but_its_bars():
    focus = focustrack.segment(np.pad(photo("gravel"), [(60, 60), (0, 0), (0, 0)]))
    assert (focus.state, focus.mask[60:-60].all(), focus.mask.sum()) == ("deep", True, 512 * 512)


def test_a_title_on_black_keeps_the_bars_of_its_film():
    shot = np.pad(shallow_scene()[0][0], [(30, 30), (0, 0), (0, 0)])
    title = cv2.putText(np.zeros_like(shot), "THE END", (90, 130), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255))
    first, second = follow([shot, title])
    assert (second.shot, second.picture) == (1, first.picture) == (1, (0, 30, 320, 180))


def test_a_reading_that_hovers_at_the_threshold_does_not_flap():
    judge = StateJudge()
    assert {judge.fault(blur, 2.0, False, 0.04) for blur in [1.9, 2.1] * 20} == {None}


@pytest.mark.parametrize(
    ("variant", "least"),
    [("10-bit", 0.98), ("full range", 0.98), ("log", 0.955), ("grainy", 0.935), ("letterboxed", 0.98)],
)
def test_how_a_shot_is_stored_does_not_change_its_mask(variant, least):
    clean = [picture for picture, _ in shallow_scene(6, (640, 360))]
    grain = np.random.default_rng(0).normal(0, 8, (6, 360, 640, 1))
    pictures, options = {
        "10-bit": (clean, {"pix_fmt": "yuv422p10le"}),
        "full range": (clean, {"color_range": 2}),
        "log": ((40 + 140 * np.log1p(np.array(clean) / 32) / np.log1p(8)).astype(np.uint8), {}),
        "grainy": ((clean + grain).clip(0, 255).astype(np.uint8), {}),
        "letterboxed": (letterboxed(clean, 60), {}),
    }[variant]
    *_, (_, expected) = focustrack.track(write_video("clean.mp4", clean))
    *_, (_, found) = focustrack.track(write_video("variant.mp4", pictures, **options))
    assert iou(found.mask[found.picture.slices], expected.mask) > least
