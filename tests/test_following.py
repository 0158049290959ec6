"""What happens between looks. The looks are scripted, so none of this depends on trained weights."""

from functools import cache

import cv2
import numpy as np
import pytest
from following import rendered
from media import iou, records, shallow_scene, succeed, write_video

import focustrack
from focustrack import Segmentation, Tracker
from focustrack.evaluation.scenes import Shot, Subject, photo
from focustrack.methods.settling import settle
from focustrack.picture.arrays import ArrayPixels

SIZE = (480, 270)


class Scripted:
    def __init__(self, masks, followed=True, reuse_for=0.48, rest_for=0.0):
        self.masks, self.looks = masks, []
        self.options = {"followed": followed, "reuse_for": reuse_for, "rest_for": rest_for}

    def reset(self):
        pass

    def segment(self, frame):
        self.looks.append(frame.index)
        return Segmentation(self.masks[frame.index], **self.options)


def tracked(pictures, method, looks_ahead=True):
    if looks_ahead:
        return [focus for _, focus in focustrack.track(pictures, method)]
    return list(map(Tracker(method).update, pictures))


def mean_iou(results, truths):
    return np.mean([iou(focus.mask, truth) for focus, truth in zip(results, truths, strict=True)])


@cache
def waving():
    body = Subject(photo("chelsea"), 0.0, (0.3, 0.6), (0.25, 0.6), (0.3, 0), turn=50)
    arm = Subject(photo("chelsea"), 0.0, (0.3, 0.35), (0.06, 0.55), (0.3, 0), swing=60)
    return rendered(Shot(photo("rocket"), 1.0, [arm, body], [(0, 0.0)]), size=SIZE)


def test_the_em_places_the_mask_between_looks():
    pictures, truths = waving()
    with_em, without = (
        mean_iou(tracked(pictures, Scripted(truths, followed, rest_for=0.48), looks_ahead=False), truths)
        for followed in (True, False)
    )
    assert with_em > without + 0.05


def test_a_fit_that_breaks_down_asks_for_a_look():
    still, truth = shallow_scene(size=SIZE)[0]
    relit = still.copy()
    relit[truth] = cv2.cvtColor(cv2.cvtColor(still, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)[truth]
    methods = [Scripted([truth] * 12, followed) for followed in (True, False)]
    for method in methods:
        tracked([still] * 6 + [relit] * 6, method)
    assert [method.looks for method in methods] == [[0, 6], [0]]


def test_a_pull_shows_on_its_own_frame_without_a_look():
    cat = Subject(photo("chelsea"), 0.0, (0.27, 0.5), (0.35, 0.7))
    gravel = Subject(photo("gravel"), 0.5, (0.73, 0.5), (0.35, 0.7))
    pictures, truths = rendered(Shot(photo("rocket"), 0.2, [cat, gravel], [(0.12, 0.0), (0.16, 0.5)]), size=SIZE)
    method = Scripted(truths, rest_for=1.0)
    results = tracked(pictures, method, looks_ahead=False)
    assert method.looks == [0]
    assert iou(results[3].mask, truths[3]) > 0.95
    assert iou(results[4].mask, truths[4]) > 0.7


def test_dog_draws_an_outline_to_the_sharp_edge():
    picture, truth = shallow_scene(size=(1280, 720))[0]
    pixels = ArrayPixels(picture)
    small = cv2.resize(np.float32(truth), pixels.half_luma.shape[::-1], interpolation=cv2.INTER_AREA)
    for misplace in (cv2.dilate, cv2.erode):
        score = cv2.blur(misplace(small, np.ones((3, 3))), (5, 5))
        before, after = (np.sum((each > 0.5) != (small > 0.5)) for each in (score, settle(pixels, score)))
        assert after < 0.8 * before


def changing_mind(extra, frames=40):
    """A still picture whose mask gains a strip from the second look on."""
    first, later = np.zeros((2, *SIZE[::-1]), bool)
    first[:, :200] = later[:, : 200 + round(extra * SIZE[0])] = True
    return [photo("gravel")[: SIZE[1], : SIZE[0]]] * frames, Scripted([first] + [later] * frames)


@pytest.mark.parametrize("looks_ahead", [True, False])
def test_a_new_look_does_not_pop(looks_ahead):
    coverage = [focus.coverage for focus in tracked(*changing_mind(0.12), looks_ahead)]
    assert np.diff(coverage).max() < 0.025
    assert coverage[-1] - coverage[0] == pytest.approx(0.12, abs=0.01)


def test_a_large_error_is_put_right_at_once_when_two_looks_agree():
    coverage = [focus.coverage for focus in tracked(*changing_mind(0.55), looks_ahead=False)]
    assert coverage[36] - coverage[0] == pytest.approx(0.55, abs=0.01)


def test_the_frames_between_two_looks_lean_to_the_nearer():
    pictures = [photo("gravel")[: SIZE[1], : SIZE[0]]] * 13
    method = Scripted([np.full((2, 2), 0.6)] + [np.full((2, 2), 1.0)] * 12, followed=False)
    scores = [focus.score.mean() for focus in tracked(pictures, method)]
    assert scores[-1] > 0.8
    assert scores == pytest.approx(np.linspace(0.6, scores[-1], 13), abs=0.005)


def test_the_centroid_moves_as_its_subject_does():
    walker = Subject(photo("chelsea"), 0.0, (0.25, 0.5), (0.3, 0.7), velocity=(100 / 640, 0.0))
    pictures, _ = rendered(Shot(photo("rocket"), 1.6, [walker], [(0, 0.0)]))
    steps = np.diff([focus.regions[0].centroid for focus in tracked(pictures, "guided")], axis=0)
    assert np.abs(steps - (4, 0)).max() < 1.5


def test_every_shallow_frame_has_had_its_em():
    sigmas = [4 if 12 <= index < 20 else 1.25 for index in range(32)]
    pictures = [cv2.GaussianBlur(p, (0, 0), s) for (p, _), s in zip(shallow_scene(32, SIZE), sigmas, strict=True)]
    succeed("run", write_video("a.mp4", pictures), "--data=d.jsonl")
    rows = records("d.jsonl")
    assert [row["state"] for row in rows] == ["shallow"] * 12 + ["soft"] * 8 + ["shallow"] * 12
    assert [row["iterations"] > 0 for row in rows] == [row["state"] == "shallow" for row in rows]
    assert np.median([row["iterations"] for row in rows]) == 1
