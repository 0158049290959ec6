"""Deep or shallow, from a scripted method's log odds."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import focustrack
from focustrack.analysis.depth import DepthJudge
from focustrack.evaluation.scenes import photo


class Opinions:
    def __init__(self, odds, reuse_for):
        self.odds, self.reuse_for = odds, reuse_for

    def reset(self):
        pass

    def segment(self, frame):
        return focustrack.Segmentation(
            np.array([[1.0, 0.0]]), deep=expit(self.odds[frame.index]), reuse_for=self.reuse_for
        )


def states(odds, reuse_for=0.2):
    pictures = [photo("gravel")[:90, :160]] * len(odds)
    return [focus.state for _, focus in focustrack.track(pictures, Opinions(odds, reuse_for))]


@pytest.mark.parametrize(("sign", "state"), [(1, "deep"), (-1, "shallow")])
def test_a_shot_that_is_misjudged_at_first_is_right_from_its_first_frame(sign, state):
    assert states(sign * np.array([-0.8] * 15 + [2.0] * 35)) == [state] * 50


@pytest.mark.parametrize(("sign", "state"), [(1, "deep"), (-1, "shallow")])
def test_one_wrong_look_changes_nothing(sign, state):
    assert states(sign * np.array([3.0] * 25 + [-9.0] + [3.0] * 34), reuse_for=1) == [state] * 60


def test_a_lasting_change_is_believed_and_dated():
    assert states([3.0] * 30 + [-3.0] * 40) == ["deep"] * 30 + ["shallow"] * 40


def test_mild_evidence_wins_once_the_whole_shot_is_for_it():
    found = states([2.0] * 15 + [-1.0] * 150)
    assert (found[0], found[-1]) == ("deep", "shallow")


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.floats(-1, 1), min_size=20, max_size=20))
def test_looks_that_waver_about_even_never_flip_a_settled_shot(wavering):
    judge = DepthJudge()
    for odds in [4.0] * 4 + [sign * odds for odds in wavering for sign in (1, -1)]:
        judge.weigh(expit(odds), 0.5)
        assert judge.deep
