"""Changes of shot, and what only looks like one."""

import dataclasses
from functools import cache

import cv2
import media
import numpy as np
import pytest
from media import SIZE, cat_shot, iou, write_video

import focustrack
from focustrack.evaluation.scenes import Shot, Subject, photo, rack_focus, render

FLASHES = {
    "white": lambda picture: np.full_like(picture, 255),
    "black": np.zeros_like,
    "nearly blown out": lambda picture: cv2.convertScaleAbs(picture, alpha=3, beta=140),
    "rolling shutter": lambda picture: np.vstack([picture[:70], cv2.convertScaleAbs(picture[70:], alpha=4, beta=120)]),
}


def pictures_of(shot):
    return [picture for picture, _ in render([shot], SIZE)]


@cache
def cat(count, pan=0.0):
    return pictures_of(cat_shot(count / 25, pan=(pan, 0)))


@cache
def astronaut(count, pan=0.0, aperture=14):
    subject = Subject(photo("astronaut"), 0.0, (0.72, 0.55), (0.34, 0.75))
    return pictures_of(Shot(photo("rocket"), count / 25, [subject], [(0, 0.0)], aperture, (pan, 0)))


def flashed(pictures, kind, frames):
    return [FLASHES[kind](picture) if index in frames else picture for index, picture in enumerate(pictures)]


def mixed(old, new, old_gains, new_gains):
    return [cv2.addWeighted(a, x, b, y, 0) for a, b, x, y in zip(old, new, old_gains, new_gains, strict=True)]


def ramp(count, first, stop):
    return np.interp(np.arange(count), [first - 1, stop], [0, 1])


def dissolved(old, new, first, stop):
    shares = ramp(len(old), first, stop)
    return mixed(old, new, 1 - shares, shares)


def follow(pictures, rate=25):
    return [focus for _, focus in focustrack.track(write_video("a.mp4", pictures, rate=rate, options={"crf": "23"}))]


def changes(results):
    return (np.flatnonzero(np.diff([focus.shot for focus in results])) + 1).tolist()


def ids(results):
    return {region.id for focus in results for region in focus.regions}


def events(pictures):
    return [event.kind for event in media.events_in(pictures)]


@pytest.mark.parametrize("kind", FLASHES)
@pytest.mark.parametrize(
    ("frames", "bars"), [((10,), 0), (range(10, 15), 0), ((6, 8, 9, 12, 14), 0), ((10, 11), 24)], ids=str
)
def test_the_shot_and_its_subject_go_on_through_flashes(kind, frames, bars):
    results = follow(np.pad(flashed(cat(18), kind, frames), [(0, 0), (bars, bars), (0, 0), (0, 0)]))
    assert (changes(results), ids(results)) == ([], {1})
    assert iou(results[max(frames) + 1].mask, results[min(frames) - 1].mask) > 0.95
    expected = "blank" if kind in ("white", "black") else "shallow"
    assert {(results[index].state, results[index].mask.any()) for index in frames} == {(expected, expected != "blank")}


def test_a_flash_that_covers_the_bars_does_not_lose_them():
    results = follow(flashed(np.pad(cat(18), [(0, 0), (24, 24), (0, 0), (0, 0)]), "white", [9]))
    assert (changes(results), ids(results), {focus.picture for focus in results}) == ([], {1}, {(0, 24, *SIZE)})


@pytest.mark.parametrize("kind", ["white", "nearly blown out"])
def test_a_clip_may_open_on_a_flash(kind):
    results = follow(flashed(cat(18), kind, [0]))
    assert changes(results) == []
    assert iou(results[1].mask, results[-1].mask) > 0.9


@pytest.mark.parametrize(("kind", "frames"), [*((kind, range(9, 12)) for kind in FLASHES), ("black", range(4, 16))])
def test_a_flash_between_two_shots_is_one_change(kind, frames):
    results = follow(flashed(cat(18)[:10] + astronaut(10), kind, frames))
    (change,) = changes(results)
    assert frames.start < change <= frames.stop
    assert not ids(results[:change]) & ids(results[change:])


@pytest.mark.parametrize(("gain", "lift"), [(1, 0), (0.2, 0), (1, 120)])
def test_a_cut_to_a_darker_or_brighter_shot_is_on_its_own_frame(gain, lift):
    second = [cv2.convertScaleAbs(picture, alpha=gain, beta=lift) for picture in astronaut(10)]
    assert changes(follow(cat(18)[:10] + second)) == [10]


def test_a_cut_from_a_black_leader_is_on_its_own_frame():
    assert changes(follow(flashed(cat(18), "black", range(12)))) == [12]


def test_a_white_picture_that_stays_is_a_shot_after_all():
    page = cv2.putText(np.full_like(cat(18)[0], 255), "PART TWO", (70, 100), 0, 1.2, (190, 190, 190), 4)
    (change,) = changes(follow([picture // 2 for picture in cat(18)[:5]] + [page] * 12))
    assert 5 <= change <= 12


@pytest.mark.parametrize(
    ("length", "pan", "aperture", "rate"),
    [(6, 0, 14, 25), (25, 0, 14, 25), (75, 0, 14, 25), (25, 0.1, 14, 25), (50, 0.05, 0, 25), (60, 0, 14, 60)],
)
def test_a_dissolve_is_one_change_and_leaves_nothing_behind(length, pan, aperture, rate):
    count, stop = length + 25, length + 10
    new = astronaut(count, -pan, aperture)
    results = follow(dissolved(cat(count, pan), new, 10, stop), rate)
    (change,) = changes(results)
    assert 10 < change <= stop
    assert not ids(results[:change]) & ids(results[change:])
    assert iou(results[stop + 2].mask, follow(new[stop : stop + 3], rate)[-1].mask) > 0.9


@pytest.mark.parametrize("length", [15, 50])
@pytest.mark.parametrize("backdrops", [("gravel", "grass"), ("coffee", "coffee")], ids=str)
def test_a_dissolve_is_no_pull_and_no_miss(length, backdrops):
    subjects = Subject(photo("coffee"), 0.0, (0.28, 0.5)), Subject(photo("astronaut"), 0.0, (0.72, 0.5))
    old, new = (
        pictures_of(Shot(photo(name), length / 25 + 2, [subject], [(0, 0.0)]))
        for name, subject in zip(backdrops, subjects, strict=True)
    )
    assert events(dissolved(old, new, 25, 25 + length)) == []


def test_a_miss_after_a_dissolve_is_still_found():
    missed = pictures_of(cat_shot(3.2, focus=[(1.96, 0.0), (2.0, -1.2), (2.6, -1.2), (2.64, 0.0)]))
    assert events(dissolved(astronaut(80), missed, 10, 35)) == ["soft"]


def test_a_pull_is_found_through_a_flash():
    pull = [picture for picture, _ in render(rack_focus()[:1], (480, 270))]
    assert events(flashed(pull, "white", [47, 48])) == ["rack"]


@pytest.mark.parametrize(("half", "black"), [(4, 0), (20, 0), (12, 30)])
def test_a_fade_through_black_is_one_change_unless_the_same_shot_returns(half, black):
    count, up = 2 * half + black + 16, 8 + half + black
    gains = 1 - ramp(count, 8, 8 + half), ramp(count, up, up + half)
    (change,) = changes(follow(mixed(cat(count), astronaut(count), *gains)))
    assert up <= change <= up + half
    assert changes(follow(mixed(cat(count), cat(count), *gains))) == []


def test_a_dissolve_into_letterboxed_film_is_one_change_and_so_is_one_out_of_it():
    boxed = np.pad(np.array(astronaut(45))[:, 24:-24], [(0, 0), (24, 24), (0, 0), (0, 0)])
    for old, new in ((cat(45), boxed), (boxed, cat(45))):
        (change,) = changes(follow(dissolved(old, new, 10, 30)))
        assert 10 < change <= 31


def test_a_wipe_is_one_change():
    edges = (ramp(40, 10, 30) * SIZE[0]).astype(int)
    wipe = [np.hstack([b[:, :x], a[:, x:]]) for a, b, x in zip(cat(40), astronaut(40), edges, strict=True)]
    (change,) = changes(follow(wipe))
    assert 10 < change <= 31


def zoom():
    middle = np.divide(SIZE, 2)
    return [cv2.warpAffine(cat(18)[0], cv2.getRotationMatrix2D(middle, 0, 1.03**step), SIZE) for step in range(40)]


def exposed(gains):
    return [cv2.convertScaleAbs(picture, alpha=gain) for picture, gain in zip(cat(40), gains, strict=True)]


def pan_across_a_bare_wall():
    wall = np.hstack([photo("chelsea")[:180, :320], np.full((180, 420, 3), 120, np.uint8), photo("coffee")[:180, :320]])
    return [wall[:, left : left + 320] for left in range(0, 740, 12)]


WALKER = Subject(photo("astronaut"), 0.0, (-0.1, 0.5), (0.4, 0.9), velocity=(0.6, 0.0))
ONE_SHOT = {
    "wide pull": lambda: pictures_of(dataclasses.replace(rack_focus()[0], aperture=50, seconds=2.6)),
    "going soft": lambda: pictures_of(cat_shot(1.6, focus=[(0.2, 0.0), (1.2, -2.0)])),
    "pan": lambda: pictures_of(Shot(photo("coffee"), 1.6, pan=(0.7, 0))),
    "pan across a bare wall": pan_across_a_bare_wall,
    "zoom": zoom,
    "walk": lambda: pictures_of(Shot(photo("rocket"), 2, [WALKER], [(0, 0.0)])),
    "lights on": lambda: exposed([0.4] * 15 + [2.0] * 25),
    "lights off": lambda: exposed([1.0] * 15 + [0.15] * 25),
    "fade-in": lambda: exposed(ramp(40, 10, 25)),
}


@pytest.mark.parametrize("name", ONE_SHOT)
def test_what_happens_within_a_shot_does_not_end_it(name):
    assert changes(follow(ONE_SHOT[name]())) == []
