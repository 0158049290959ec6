import cv2
import numpy as np
import pytest
from media import SIZE, decoded, iou, masks_in, records, succeed, write_video

import focustrack
from focustrack.evaluation.scenes import Shot, Subject, photo, render

SPAN = range(15, 25)


def walking(count=40, speed=0.22):
    cat = Subject(photo("chelsea"), 0.0, (0.3, 0.5), (0.36, 0.66), (speed, 0))
    return map(list, zip(*render([Shot(photo("coffee"), count / 25, [cat], [(0, 0.0)])], SIZE), strict=True))


def blurred(picture):
    return cv2.GaussianBlur(picture, (0, 0), 4)


def spoiled(pictures, span, spoil=blurred):
    return [spoil(picture) if index in span else picture for index, picture in enumerate(pictures)]


def empty(masks):
    return [index for index, mask in enumerate(masks) if not mask.any()]


def test_the_mask_follows_its_subject_through_a_blur_and_the_data_stays_true():
    pictures, truths = walking()
    write_video("a.mp4", spoiled(pictures, SPAN))
    succeed("run", "a.mp4", "--mask=plain.mkv", "--data=plain.jsonl")
    succeed("run", "a.mp4", "--mask=m.mkv", "--matte=a.mkv", "--data=d.jsonl", "--hold=1")
    plain, held = masks_in("plain.mkv"), masks_in("m.mkv")
    assert empty(plain) == list(SPAN)
    assert records("d.jsonl") == records("plain.jsonl")
    assert all((plain[index] == held[index]).all() for index in set(range(40)) - set(SPAN))
    assert iou(truths[14], truths[24]) < 0.7  # so a mask that stood still would fail
    for index in SPAN:
        assert held[index].sum() / plain[14].sum() == pytest.approx(1, abs=0.1)
        assert iou(held[index], truths[index]) > 0.88
        assert iou(masks_in("a.mkv")[index], truths[index]) > 0.85


@pytest.mark.parametrize("span", [range(15, 18), SPAN], ids=["dropout", "longer"])
def test_black_is_bridged_within_the_bars(span):
    pictures, _ = walking(speed=0)
    boxed = [np.pad(picture, [(30, 30), (0, 0), (0, 0)]) for picture in spoiled(pictures, span, np.zeros_like)]
    succeed("run", write_video("a.mp4", boxed), "--mask=m.mkv", "--matte=a.mkv", "--data=d.jsonl", "--hold=1")
    assert {records("d.jsonl")[index]["state"] for index in span} == {"blank"}
    for masks in map(masks_in, ("m.mkv", "a.mkv")):
        assert min(iou(masks[index], masks[14]) for index in span) > 0.92


def test_a_longer_span_is_held_only_so_long():
    pictures, _ = walking()
    masks = [focus.mask for _, focus in focustrack.track(spoiled(pictures, SPAN), hold=0.2)]
    assert empty(masks) == [20, 21, 22, 23, 24]


def test_a_shot_that_opens_soft_borrows_from_its_own_end_and_not_from_the_shot_before():
    pictures, truths = walking(20)
    other = [picture for picture, _ in render([Shot(photo("rocket"), 0.6)], SIZE)]
    clip = [*other, *spoiled(pictures, range(6)), *map(blurred, other)]
    masks = [focus.mask for _, focus in focustrack.track(clip, hold=1)]
    assert min(iou(masks[15 + index], truths[index]) for index in range(6)) > 0.85
    assert empty(masks) == list(range(35, 50))


def test_a_tracker_holds_with_no_look_ahead():
    pictures, truths = walking()
    tracker = focustrack.Tracker(hold=1)
    found = [tracker.update(picture) for picture in spoiled(pictures, SPAN)]
    assert (found[22].state, found[22].coverage, found[22].regions) == ("soft", 0, ())
    assert iou(found[22].mask, truths[22]) > 0.8
    tracker.reset()
    assert not tracker.update(blurred(pictures[-1])).mask.any()


def test_the_overlay_shows_what_is_held():
    pictures, truths = walking()
    succeed("run", write_video("a.mp4", spoiled(pictures, SPAN)), "--overlay=o.mp4", "--hold=1")
    added = decoded("o.mp4", "rgb24")[1][20][..., 1].astype(int) - decoded("a.mp4", "rgb24")[1][20][..., 1]
    assert added[truths[20]].mean() > 10
