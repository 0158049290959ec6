"""The large network, and the rest that a slow method gets. The first test downloads its trunk."""

import cv2
import numpy as np
from media import cat_shot, iou, shallow_scene

import focustrack
from focustrack.evaluation.scenes import render
from focustrack.measure.large_network import LargeNetwork, detailed_picture
from focustrack.measure.network import SHALLOW


def test_it_finds_the_subject_without_the_small_one(trunk):
    picture, truth = shallow_scene(size=(640, 360))[0]
    look = LargeNetwork()(detailed_picture(focustrack.Frame(picture).pixels))
    assert look.shot.argmax() == SHALLOW
    assert iou(cv2.resize(look.cue, (640, 360)) > 0, truth) > 0.95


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
