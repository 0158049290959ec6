"""A live tracker goes on while its method looks."""

import threading

import numpy as np
import pytest
from media import SIZE, shallow_pictures, wait_until

from focustrack import FocustrackError, Segmentation, Tracker

SPEED = 6


class Gated:
    """Marks a square that pans with the picture, and from its second look on a lower one too, when it is let go."""

    def __init__(self, later_look=None):
        self.gate, self.looks, self.later_look = threading.Event(), 0, later_look

    def reset(self):
        pass

    def segment(self, frame):
        self.looks += 1
        score, left = np.zeros(frame.size[::-1]), 40 + SPEED * min(frame.index, 5)
        score[20:70, left : left + 50] = 1
        if self.looks > 1:
            assert self.gate.wait(20)
            score[110:160, left : left + 50] = 1
            if self.later_look:
                return self.later_look
        return Segmentation(score)


def panned(index):
    (picture,) = shallow_pictures(1)
    return np.roll(picture, SPEED * index, axis=1)


def test_frames_go_on_during_a_look_which_is_then_moved_onto_the_newest():
    method = Gated()
    tracker = Tracker(method, live=True)
    for index in range(6):
        (upper,) = tracker.update(panned(index)).regions
        assert upper.centroid[0] == pytest.approx(65 + SPEED * index, abs=3)
    method.gate.set()
    first = tracker.segmentation
    wait_until(lambda: tracker.update(panned(5)) and tracker.segmentation is not first)  # the pan has stopped
    score = tracker.segmentation.score
    columns = np.nonzero(score[len(score) // 2 :] > 0.5)[1]
    assert (columns.mean() + 0.5) / score.shape[1] * SIZE[0] == pytest.approx(65 + SPEED * 5, abs=3)


def test_a_fault_of_the_method_reaches_the_caller():
    method = Gated(later_look="no segmentation")
    method.gate.set()
    tracker = Tracker(method, live=True)
    with pytest.raises(FocustrackError, match="must return a Segmentation"):
        wait_until(lambda: not tracker.update(panned(0)))
