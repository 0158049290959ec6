"""Edges are carried along only while that hides no change of focus."""

import cv2
import numpy as np
import pytest
from media import shallow_pictures

from focustrack import Frame
from focustrack.analysis import surveying
from focustrack.analysis.flow import MotionEstimator
from focustrack.measure.evidence import evidence
from focustrack.picture.edges import STRONGEST

SIZE, STEP, SOFT_ABOVE = (1280, 720), 1 / 25, 1.75


def surveyed(pictures):
    surveyor, flow = surveying.Surveyor(SOFT_ABOVE), MotionEstimator()
    every = (Frame(picture).pixels for picture in pictures)
    return [surveyor.update(pixels, flow.update(pixels), STEP).blur for pixels in every]


def panned(count, speed):
    (picture,) = shallow_pictures(1, SIZE)
    return [np.roll(picture, speed * index, axis=1) for index in range(count)]


def test_a_sharp_pan_is_measured_on_a_third_of_its_frames_at_most(monkeypatch):
    measured = []
    monkeypatch.setattr(surveying, "evidence", lambda pixels: measured.append(pixels) or evidence(pixels))
    assert max(surveyed(panned(12, 2))) < 1
    assert 3 <= len(measured) <= 4


@pytest.mark.parametrize("speed", [0, 3])
@pytest.mark.parametrize("at", [1, 2, 3])
def test_a_slight_miss_of_one_frame_is_read_on_that_frame(at, speed):
    pictures = panned(5, speed)
    pictures[at] = cv2.GaussianBlur(pictures[at], (0, 0), 1.0)
    blurs = surveyed(pictures)
    assert blurs[at] == pytest.approx(evidence(Frame(pictures[at]).pixels).edges(STRONGEST).blur)
    assert blurs[at] > 1.3 * max(blurs[at - 1], blurs[at + 1])
