"""The live meter's lock, given the tracker's results."""

from functools import cache

import numpy as np
import pytest
from following import follow, letterboxed, rendered
from media import FACE_SIZE, cat_shot, face_of, person

from focustrack import Frame
from focustrack.evaluation.scenes import IN_FOCUS_RADIUS, Shot, Subject, photo
from focustrack.evaluation.spoiling import defocused
from focustrack.live.lock import SubjectLock
from focustrack.live.meter import Meter

with_and_without_bars = pytest.mark.parametrize("bars", [0, 60])


def tracked(shot, bars):
    pictures = letterboxed(rendered(shot)[0], bars)
    return [
        (Frame(picture, index, index / 25), focus)
        for index, (picture, focus) in enumerate(zip(pictures, follow(pictures), strict=True))
    ]


def locked(results, x, y):
    """The readings of a lock on a point that is given in shares of the picture within its bars."""
    (_, height), picture = results[0][1].size, results[0][1].picture
    lock = SubjectLock(x, (picture.y + y * picture.height) / height)
    return [lock.read(frame, focus) for frame, focus in results]


@cache
def cat(bars):
    return tracked(cat_shot(0.32), bars)


@with_and_without_bars
def test_the_lock_goes_with_a_moving_subject(bars):
    walker = Subject(photo("chelsea"), 0.0, (0.2, 0.5), (0.26, 0.6), velocity=(0.3, 0.0))
    readings = locked(tracked(Shot(photo("rocket"), 1.0, [walker], [(0, 0.0)]), bars), 0.2, 0.5)
    boxes = np.array([reading.box for reading in readings])
    true_centres = np.array([(640 * (0.2 + 0.3 * index / 25), 180 + bars) for index in range(25)])
    assert boxes[:, :2] + boxes[:, 2:] / 2 == pytest.approx(true_centres, abs=6)
    assert {(reading.region, reading.soft) for reading in readings} == {(1, False)}
    assert max(reading.blur for reading in readings) < 1.5


@with_and_without_bars
def test_a_pull_to_another_subject_warns_within_a_quarter_second_and_a_pull_back_clears(bars):
    near = Subject(photo("chelsea"), 0.0, (0.27, 0.55), (0.36, 0.7))
    far = Subject(photo("astronaut"), 0.5, (0.73, 0.5), (0.34, 0.75))
    shot = Shot(photo("rocket"), 2.0, [near, far], [(0.2, 0.0), (0.44, 0.5), (1.2, 0.5), (1.44, 0.0)])
    times = np.arange(50) / 25
    lost, *_, last = times[shot.aperture * np.interp(times, *np.transpose(shot.focus)) > IN_FOCUS_RADIUS]
    results = tracked(shot, bars)
    readings = locked(results, *near.centre)
    warned = times[[reading.soft for reading in readings]]
    assert lost <= warned[0] <= lost + 0.25
    assert last - 0.05 <= warned[-1] <= last + 0.12
    assert np.diff(warned) == pytest.approx(1 / 25)
    assert (results[25][1].state, readings[25].region) == ("shallow", None)
    assert readings[25].blur > 2
    assert readings[-1].box == pytest.approx(readings[0].box, abs=6)


@with_and_without_bars
def test_a_spot_in_a_deep_shot_reads_sharp(bars):
    results = tracked(Shot(photo("gravel"), 0.32), bars)
    assert {focus.state for _, focus in results} == {"deep"}
    for point in [(0.5, 0.5), (0, 0), (1, 1), (0.1, 0.9)]:
        readings = locked(results, *point)
        assert {(reading.region, reading.soft) for reading in readings} == {(None, False)}
        assert all(0.6 < reading.blur < 1.5 for reading in readings)


@with_and_without_bars
@pytest.mark.parametrize("point", [(0.7, 0.38), (0.7, 0.85), (0.1, 0.88), (0.7, 0.1)], ids=str)
def test_a_spot_on_the_backdrop_reads_its_blur_and_warns(bars, point):
    readings = locked(cat(bars), *point)
    # The backdrop's disc has a radius of 14, which is a sigma of 7. The edge of a bar is sharp, and must not count.
    assert 5 < np.median([reading.blur for reading in readings]) < 14
    assert (readings[0].soft, readings[-1].soft, readings[-1].region) == (False, True, None)


@pytest.mark.parametrize("point", [(0.1, 0.15), (0.3, 0.87)], ids=str)
def test_a_sharp_subject_at_the_rim_of_a_spot_does_not_pass_for_it(point):
    readings = locked(cat(0), *point)
    assert cat(0)[-1][1].mask[readings[-1].box.slices].any()
    assert readings[-1].soft
    assert np.median([reading.blur for reading in readings]) > 3


@pytest.mark.parametrize("picture", ["chelsea", "face"])
def test_a_soft_subject_is_followed_while_a_sharp_one_takes_its_place(picture):
    moving = {"extent": (0.3, 0.6), "velocity": (0.16, 0)}
    first = photo("astronaut")[40:230, 130:320] if picture == "face" else photo(picture)
    subjects = [Subject(first, 0.5, (0.5, 0.5), **moving), Subject(photo("coffee"), 0.0, (0.18, 0.5), **moving)]
    results = tracked(Shot(photo("rocket"), 2.0, subjects, [(0.3, 0.5), (0.5, 0.0)]), 0)
    readings = locked(results, 0.5, 0.5)
    assert readings[0].on == ("eyes" if picture == "face" else "subject")
    assert [reading.soft for reading in readings[:8] + readings[16:]] == [False] * 8 + [True] * 34
    assert min(reading.blur for reading in readings[16:]) > 2
    assert readings[-1].box.centre[0] == pytest.approx(640 * (0.5 + 0.16 * 49 / 25), abs=20)
    assert results[-1][1].mask[180, 320]


def test_a_sharp_passer_by_neither_passes_for_the_subject_nor_carries_the_lock_off():
    subject = Subject(photo("chelsea"), 0.5, (0.6, 0.5), (0.3, 0.6))
    passer = Subject(photo("gravel"), 0.0, (0.15, 0.5), (0.3, 0.9), velocity=(0.7, 0))
    readings = locked(tracked(Shot(photo("rocket"), 1.3, [subject, passer], [(0, 0.0)]), 0), 0.6, 0.5)
    assert readings[16].on == "nothing"
    assert all(reading.blur is None or reading.blur > 2 for reading in readings)
    assert (readings[-1].soft, readings[-1].box.centre) == (True, pytest.approx((384, 180), abs=12))


def metered(results, meter):
    return [meter.read(frame, focus, frame.time) for frame, focus in results]


def test_a_new_lock_starts_the_peak_afresh():
    meter = Meter()
    meter.lock = SubjectLock(0.32, 0.44)
    assert metered(cat(0)[:4], meter)[-1].peak < 1.3
    meter.lock = SubjectLock(0.7, 0.38)
    assert min(reading.peak for reading in metered(cat(0)[4:], meter)) > 4


def test_with_no_lock_the_meter_reads_the_eyes_and_not_the_clothes():
    pictures = rendered(Shot(photo("rocket"), 0.4, [person(0.5)], [(0, 0.0)]), size=FACE_SIZE)[0]
    pictures = [defocused(rgb, 3.5, face_of(0.5)) if n >= 5 else rgb for n, rgb in enumerate(pictures)]
    results = list(zip((Frame(rgb, n, n / 25) for n, rgb in enumerate(pictures)), follow(pictures), strict=True))
    last = metered(results, Meter())[-1]
    assert (last.follows, last.blur > 2.5, last.peak < 1.5, results[-1][1].blur < 1.5) == ("eyes", True, True, True)
    assert metered(tracked(Shot(photo("gravel"), 0.08), 0), Meter())[-1].follows == "sharpest"
