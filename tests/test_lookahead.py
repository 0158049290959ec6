import gc
import weakref

import cv2
import numpy as np
import pytest
from media import decoded, iou, masks_in, records, shallow_scene, succeed, write_video

import focustrack
from focustrack import Frame, Segmentation, Tracker
from focustrack.analysis import lookahead
from focustrack.evaluation.scenes import photo

SPOILT = range(20, 30)


def with_a_miss(sigma, usual=0.0):
    """The default threshold at this size is 1.75."""
    sigmas = [sigma if index in SPOILT else usual for index in range(40)]
    pictures = (picture for picture, _ in shallow_scene(40, (480, 270)))
    return [cv2.GaussianBlur(p, (0, 0), s) if s else p for p, s in zip(pictures, sigmas, strict=True)]


def empty(masks):
    return [index for index, mask in enumerate(masks) if not mask.any()]


@pytest.mark.parametrize("method", ["guided", "ensemble"])
@pytest.mark.parametrize(("sigma", "usual"), [(1.75, 0), (4, 0), (4, 1.25)])
def test_the_mask_is_empty_on_exactly_the_blurred_frames(sigma, usual, method):
    results = [focus for _, focus in focustrack.track(with_a_miss(sigma, usual), method)]
    assert empty(focus.mask for focus in results) == list(SPOILT)
    assert [focus.state for focus in results] == ["shallow"] * 20 + ["soft"] * 10 + ["shallow"] * 10
    assert iou(results[30].mask, shallow_scene(40, (480, 270))[30][1]) > {"guided": 0.9, "ensemble": 0.75}[method]
    assert {focus.regions[0].id for focus in results if focus.regions} == {1}


@pytest.mark.parametrize(("sigma", "usual", "late"), [(1.75, 0, range(22, 30)), (4, 1.25, range(20, 32))])
def test_a_tracker_that_sees_only_the_past_is_late(sigma, usual, late):
    tracker = Tracker("ensemble")
    assert empty(tracker.update(picture).mask for picture in with_a_miss(sigma, usual)) == list(late)


def test_the_command_its_markers_and_evaluate_look_ahead_too():
    succeed(
        "run",
        write_video("a.mp4", with_a_miss(1.75)),
        "--mask=m.mkv",
        "--data=d.jsonl",
        "--markers=m.edl",
        "--method=ensemble",
    )
    assert empty(masks_in("m.mkv")) == [r["frame"] for r in records("d.jsonl") if r["state"] == "soft"] == list(SPOILT)
    assert decoded("m.mkv")[0] == pytest.approx(np.arange(40) / 25)
    with open("m.edl") as edl:
        assert "00:00:00:20 00:00:00:21" in edl.read()
    assert '"iou": 1.0' in succeed("evaluate", "a.mp4", "m.mkv", "--json", "--method=ensemble").out


class ByRightHalf:
    """Looks seldom, as a dear method does, and is right when it does."""

    def reset(self):
        pass

    def segment(self, frame):
        deep = cv2.Laplacian(frame.rgb[:, 300:], cv2.CV_32F).std() > 15
        return Segmentation(np.array([[1.0, 1.0, deep, deep]]), deep=float(deep), reuse_for=0.4)


@pytest.mark.parametrize("order", [("deep", "shallow"), ("shallow", "deep")])
def test_a_change_between_deep_and_shallow_lands_on_its_own_frame(order):
    deep = photo("gravel")[:270]
    pictures = {"deep": deep, "shallow": np.hstack([deep[:, :256], cv2.GaussianBlur(deep[:, 256:], (0, 0), 2)])}
    states = [order[0]] * 23 + [order[1]] * 30
    results = [focus for _, focus in focustrack.track((pictures[state] for state in states), ByRightHalf())]
    assert [focus.state for focus in results] == states
    assert [focus.coverage for focus in results] == pytest.approx([1 if s == "deep" else 0.5 for s in states], abs=0.05)


def frames_held(rate, count=100):
    picture, taken = shallow_scene()[0][0], []

    def frames():
        for index in range(count):
            taken.append(index)
            yield Frame(picture, index, index / rate)

    held = [taken[-1] - frame.index for frame, _ in focustrack.track(frames(), "ensemble")]
    return max(held[5:])  # the first few also wait until the state is sure


@pytest.mark.parametrize(("rate", "held"), [(1, 1), (25, 13), (59, 30)])
def test_half_a_second_is_held(rate, held):
    assert frames_held(rate, 50) == held


def test_large_frames_are_held_by_their_bytes(monkeypatch):
    monkeypatch.setattr(lookahead, "MOST_HELD_BYTES", 3 * 320 * 180 * 4)
    assert frames_held(25, 20) == 3


def test_a_frame_is_freed_at_once_though_its_focus_is_kept():
    letterboxed = [np.pad(picture, [(30, 30), (0, 0), (0, 0)]) for picture in with_a_miss(4)]
    write_video("a.mp4", letterboxed)
    gc.disable()
    try:
        kept = [(weakref.ref(frame.pixels), focus) for frame, focus in focustrack.track("a.mp4")]
        assert [index for index, (pixels, _) in enumerate(kept[:20]) if pixels()] == []
    finally:
        gc.enable()


def test_a_buffer_that_is_filled_again_gives_the_same_masks():
    pictures = with_a_miss(4)

    def refilled():
        buffer = pictures[0].copy()
        for picture in pictures:
            buffer[:] = picture
            yield buffer

    for (frame, ours), (expected, theirs) in zip(*map(focustrack.track, (refilled(), pictures)), strict=True):
        assert np.array_equal(frame.rgb, expected.rgb)
        assert np.array_equal(ours.mask, theirs.mask)
