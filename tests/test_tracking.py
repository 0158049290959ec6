import cv2
import numpy as np
import pytest
from media import cat_shot, iou, shallow_scene, write_video

import focustrack
from focustrack.analysis.state import StateJudge
from focustrack.evaluation.scenes import Shot, Subject, photo, rack_focus, render


def follow(pictures, method="guided", **options):
    tracker = focustrack.Tracker(method, **options)
    return [tracker.update(picture, index / 25) for index, picture in enumerate(pictures)]


def main_ids(results):
    return {focus.regions[0].id for focus in results}


@pytest.fixture(scope="module")
def pull():
    """The pull runs from frame 38 to frame 57."""
    return tuple(zip(*render(rack_focus()[:1]), strict=True))


@pytest.mark.parametrize(("method", "least"), [("guided", 0.94), ("ensemble", 0.78)])
def test_a_pull_is_followed_and_is_no_cut(pull, method, least):
    pictures, truths = pull
    results = follow(pictures, method)
    scores = np.array([iou(focus.mask, truth) for focus, truth in zip(results, truths, strict=True)])
    outside = np.concatenate([scores[:37], scores[58:]]).mean()
    assert outside > least
    assert scores[57] > outside - 0.05
    assert {focus.shot for focus in results} == {0}
    assert len(main_ids(results[:37])) == len(main_ids(results[58:])) == 1
    assert main_ids(results[:37]) != main_ids(results[58:])


@pytest.mark.parametrize("method", ["guided", "ensemble"])
def test_warm_start_takes_a_third_of_the_iterations(pull, method):
    warm, cold = (sum(f.iterations for f in follow(pull[0], method, warm_start=w)) for w in (True, False))
    assert 0 < warm < cold / 3


def test_nothing_carries_across_a_cut(pull):
    second = [picture for picture, _ in shallow_scene(12, (640, 360))]
    joined, alone = follow([*pull[0][:10], *second]), follow(second)
    assert [focus.shot for focus in joined] == [0] * 10 + [1] * 12
    assert all(np.array_equal(a.mask, b.mask) for a, b in zip(joined[10:], alone, strict=True))
    assert not main_ids(joined[:10]) & main_ids(joined[10:])


def test_a_flash_and_a_sudden_miss_are_no_cuts():
    sharp = photo("gravel")
    pictures = (
        [sharp] * 4 + [cv2.convertScaleAbs(sharp, alpha=1.4)] + [sharp] * 3 + [cv2.GaussianBlur(sharp, (0, 0), 6)] * 2
    )
    results = follow(pictures)
    assert (results[-1].shot, results[-1].state) == (0, "soft")


def test_a_fast_subject_is_not_trailed_and_keeps_its_id():
    runner = Subject(photo("astronaut"), 0.0, (0.2, 0.5), (0.25, 0.7), velocity=(0.4, 0.0))
    pictures, truths = zip(*render([Shot(photo("coffee"), 1.4, [runner], [(0, 0.0)])]), strict=True)
    results = follow(pictures)
    steadied, fresh = (
        np.mean([iou(focus.mask, truth) for focus, truth in zip(masks, truths, strict=True)])
        for masks in (results, follow(pictures, steady=False))
    )
    assert steadied > max(0.9, fresh - 0.02)
    assert len(main_ids(results)) == 1


def test_steadying_at_least_halves_the_flicker():
    shot = Shot(photo("chelsea"), 1.0)
    pictures = [picture for picture, _ in render([shot], noise=5)]

    def flicker(results):
        return np.mean(np.diff([focus.mask for focus in results], axis=0))

    assert flicker(follow(pictures, "ensemble")) < flicker(follow(pictures, "ensemble", steady=False)) / 2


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
    judge = StateJudge(soft_above=2.0)
    assert {judge.fault(blur, False, 0.04) for blur in [1.9, 2.1] * 20} == {None}


@pytest.mark.parametrize("variant", ["10-bit", "full range", "log", "grainy", "letterboxed"])
def test_how_a_shot_is_stored_does_not_change_its_mask(variant):
    clean = [picture for picture, _ in shallow_scene(6, (640, 360))]
    grain = np.random.default_rng(0).normal(0, 8, (6, 360, 640, 1))
    pictures, options = {
        "10-bit": (clean, {"pix_fmt": "yuv422p10le"}),
        "full range": (clean, {"color_range": 2}),
        "log": ((40 + 140 * np.log1p(np.array(clean) / 32) / np.log1p(8)).astype(np.uint8), {}),
        "grainy": ((clean + grain).clip(0, 255).astype(np.uint8), {}),
        "letterboxed": (np.pad(clean, [(0, 0), (60, 60), (0, 0), (0, 0)]), {}),
    }[variant]
    *_, (_, expected) = focustrack.track(write_video("clean.mp4", clean))
    *_, (_, found) = focustrack.track(write_video("variant.mp4", pictures, **options))
    assert iou(found.mask[found.picture.slices], expected.mask) > 0.93
