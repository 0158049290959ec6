"""The large network as a method. The first test downloads its trunk."""

import numpy as np
from media import cat_shot, iou, shallow_scene

import focustrack
from focustrack.evaluation.scenes import render
from focustrack.methods.best import BestSegmenter


def test_it_finds_the_subject(trunk):
    picture, truth = shallow_scene(size=(640, 360))[0]
    focus = focustrack.segment(picture, BestSegmenter())
    assert (focus.state, iou(focus.mask, truth) > 0.95) == ("shallow", True)


def test_a_slow_method_keeps_its_rest_while_the_focus_hunts():
    class Slow:
        looks = 0

        def reset(self):
            pass

        def segment(self, frame):
            self.looks += 1
            return focustrack.Segmentation(np.eye(2), reuse_for=0.5, rest_for=self.rest)

    hunting = [(0.3 * turn, 0.25 * (turn % 2)) for turn in range(20)]
    pictures = [picture for picture, _ in render([cat_shot(6, focus=hunting)], (320, 180))]
    eager, rested = Slow(), Slow()
    eager.rest, rested.rest = 0.0, 0.33
    for method in (eager, rested):
        assert {focus.state for _, focus in focustrack.track(pictures, method, soft_above=9)} == {"shallow"}
    assert 12 <= rested.looks <= 21 < eager.looks
