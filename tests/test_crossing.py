"""Two subjects in focus, one of which passes in front of the other."""

import itertools

import numpy as np
import pytest
from following import follow, rendered

from focustrack.evaluation.scenes import Shot, Subject, photo

SIZE = (480, 270)


def crossing(front, back, backdrop, speed=0.3, extents=((0.24, 0.6), (0.24, 0.6))):
    subjects = [
        Subject(photo(front), 0.0, (0.2, 0.5), extents[0], (speed, 0)),
        Subject(photo(back), 0.01, (0.78, 0.5), extents[1], (-speed, 0)),
    ]
    return Shot(photo(backdrop), 0.58 / speed, subjects, [(0, 0.0)])


CROSSINGS = {
    "of one size": lambda: crossing("chelsea", "astronaut", "rocket"),
    "for longer than a dropout": lambda: crossing("astronaut", "coffee", "rocket", speed=0.2),
    "one wholly hidden": lambda: crossing("astronaut", "chelsea", "rocket", extents=((0.28, 0.75), (0.18, 0.45))),
}


def middle_of(subject, index):
    """Rows and columns of the half of its width and height that is surely the subject's."""
    centre = np.add(subject.centre, np.multiply(subject.velocity, index / 25))
    (left, top), (right, bottom) = (
        ((centre + side * np.divide(subject.extent, 4)) * SIZE).astype(int) for side in (-1, 1)
    )
    return np.s_[top:bottom, left:right]


@pytest.fixture(scope="module", params=CROSSINGS)
def followed(request):
    """Each frame's focus, and the middles of the two subjects."""
    shot = CROSSINGS[request.param]()
    results = follow(rendered(shot, size=SIZE)[0])
    return [(focus, [middle_of(subject, index) for subject in shot.subjects]) for index, focus in enumerate(results)]


def test_both_are_in_the_mask_throughout(followed):
    assert min(focus.mask[middle].mean() for focus, middles in followed for middle in middles) > 0.98
    assert {(focus.shot, focus.state) for focus, _ in followed} == {(0, "shallow")}


def test_they_share_an_id_while_they_touch_and_have_their_own_back_when_they_part(followed):
    ids = [
        tuple(max(focus.regions, key=lambda region: region.mask[middle].sum()).id for middle in middles)
        for focus, middles in followed
    ]
    before, *together, after = (pair for pair, _ in itertools.groupby(ids))
    assert before == after
    assert len(set(before)) == 2
    assert together
    assert all(front == back and front in before for front, back in together)
