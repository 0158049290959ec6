"""Floors that lie just under what is measured, and proof that each is missed when the part behind it is broken."""

from functools import cache, partial

import cv2
import numpy as np
import pytest
from following import follow, main_ids, rendered
from media import iou

import focustrack
from focustrack.analysis import composer, flow, shot
from focustrack.evaluation.scenes import Shot, Subject, photo, rack_focus, render
from focustrack.methods.ensemble_em import Ensemble
from focustrack.methods.shot_model import ShotModel
from focustrack.picture.motion import Motion


@cache
def pull():
    """The pull runs from frame 38 to frame 57."""
    return rendered(rack_focus()[0])


@cache
def walk():
    walker = Subject(photo("chelsea"), 0.0, (0.25, 0.5), (0.3, 0.7), velocity=(0.2, 0.0))
    return rendered(Shot(photo("rocket"), 1.0, [walker], [(0, 0.0)]))


@cache
def run():
    runner = Subject(photo("astronaut"), 0.0, (0.2, 0.5), (0.25, 0.7), velocity=(0.4, 0.0))
    return rendered(Shot(photo("coffee"), 1.4, [runner], [(0, 0.0)]))


@cache
def full_hd_still():
    return next(render(rack_focus(), (1920, 1080)))


@pytest.fixture(scope="module", autouse=True)
def scenes_are_let_go():
    yield
    for scene in (pull, walk, run, full_hd_still):
        scene.cache_clear()


def ious(results, truths):
    return np.array([iou(focus.mask, truth) for focus, truth in zip(results, truths, strict=True)])


def mean_iou(scene, **options):
    pictures, truths = scene()
    return ious(follow(pictures, **options), truths).mean()


def iterations(method, warm_start):
    return sum(focus.iterations for focus in follow(pull()[0], method, warm_start=warm_start))


cold_iterations = cache(partial(iterations, warm_start=False))


def warm_start_saving(method):
    """How many times fewer EM iterations it takes. The masks are as good either way."""
    return cold_iterations(method) / iterations(method, warm_start=True)


def outline_of(mask):
    return mask & ~cv2.erode(mask.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)


def distances_to_the_true_edge():
    """In source pixels, for each pixel of the outline."""
    picture, truth = full_hd_still()
    distances = cv2.distanceTransform((~outline_of(truth)).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return distances[outline_of(focustrack.segment(picture).mask)]


def outline_within_a_pixel():
    return np.mean(distances_to_the_true_edge() <= 1)


def ignore_the_warm_start(monkeypatch):
    monkeypatch.setattr(Ensemble, "_carried_over", lambda self, points, terms: None)
    monkeypatch.setattr(shot, "ShotModel", lambda warm_start: ShotModel(warm_start=False))


def zero_the_flow(monkeypatch):
    monkeypatch.setattr(flow, "Motion", lambda before, now, found: Motion(before, now, np.zeros_like(found)))


def enlarge_the_score_plainly(monkeypatch):
    monkeypatch.setattr(composer, "draw_mask", lambda pixels, score: cv2.resize(score, pixels.size) > 0.5)


# A measure, its floor, and a loss that it must catch. Beside each: the figure intact, and with that loss.
FLOORS = {
    "warm start, guided": (partial(warm_start_saving, "guided"), 8, ignore_the_warm_start),  # 9.1, 1.0
    "warm start, ensemble": (partial(warm_start_saving, "ensemble"), 5.8, ignore_the_warm_start),  # 6.3, 1.0
    "a walk": (partial(mean_iou, walk), 0.988, zero_the_flow),  # 0.993, 0.981
    "a run": (partial(mean_iou, run), 0.955, zero_the_flow),  # 0.971, 0.920
    "the outline": (outline_within_a_pixel, 0.68, enlarge_the_score_plainly),  # 0.73, 0.53
}


@pytest.mark.parametrize("name", FLOORS)
def test_a_floor_is_met(name):
    measure, floor, _ = FLOORS[name]
    assert measure() > floor


@pytest.mark.parametrize("name", FLOORS)
def test_a_floor_is_missed_after_a_real_loss(name, monkeypatch):
    measure, floor, sabotage = FLOORS[name]
    sabotage(monkeypatch)
    assert measure() < floor


def test_no_long_stretch_of_the_outline_strays():
    assert distances_to_the_true_edge().mean() < 5


@pytest.mark.parametrize(("method", "least"), [("guided", 0.98), ("ensemble", 0.975)])
def test_a_pull_is_followed_and_is_no_cut(method, least):
    pictures, truths = pull()
    results = follow(pictures, method)
    scores = ious(results, truths)
    assert np.concatenate([scores[:37], scores[58:]]).mean() > least
    assert scores[57] > least
    assert {focus.shot for focus in results} == {0}
    assert len(main_ids(results[:37])) == len(main_ids(results[58:])) == 1
    assert main_ids(results[:37]) != main_ids(results[58:])


def test_a_fast_subject_is_not_trailed_and_keeps_its_id():
    pictures, truths = run()
    results = follow(pictures)
    assert ious(results, truths).mean() > mean_iou(run, steady=False) - 0.015
    assert len(main_ids(results)) == 1
