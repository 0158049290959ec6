import json
import threading
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media import events_in, records, shallow_pictures, succeed, write_video

import focustrack
from focustrack.evaluation.scenes import Shot, Subject, photo, render
from focustrack.evaluation.spoiling import defocused, smeared

SIZE = (640, 360)


def take(spoil=None, span=range(0), size=SIZE, count=30):
    return [spoil(rgb) if n in span else rgb for n, rgb in enumerate(shallow_pictures(count, size))]


def kinds(pictures):
    return [(event.kind, event.first_frame, event.last_frame) for event in events_in(pictures)]


def test_four_soft_frames_are_a_buzz():
    assert kinds(take(lambda rgb: defocused(rgb, 3), range(12, 16))) == [("buzz", 12, 15)]


def test_a_miss_under_the_threshold_is_a_buzz():
    wide = [np.tile(rgb, (3, 3, 1)) for rgb in take(lambda rgb: defocused(rgb, 2), range(6, 16), count=20)]
    assert kinds(wide) == [("buzz", 6, 15)]


@pytest.mark.parametrize(("length", "degrees"), [(31, 0), (61, 0), (31, 90), (45, 35)])
def test_smear_is_motion_and_not_soft(length, degrees):
    assert kinds(take(lambda rgb: smeared(rgb, length, degrees), range(10, 20))) == [("motion", 10, 19)]
    succeed("run", "a.mp4", "--data=d.jsonl")
    assert "soft" not in {record["state"] for record in records("d.jsonl")}


def test_a_whip_pan_is_no_fault():
    wide, speeds = (
        np.hstack([photo(name)[:360] for name in ("coffee", "astronaut", "rocket")]),
        [0] * 8 + [20, 40, *[60] * 8, 40, 20] + [0] * 8,
    )
    pictures = [wide[:, at : at + 640] for at in np.cumsum(speeds)]
    events = kinds(smeared(rgb, speed // 2 + 1) if speed else rgb for rgb, speed in zip(pictures, speeds, strict=True))
    assert {kind for kind, *_ in events} == {"motion"}


def test_a_pull_that_stalls_is_soft_and_no_frame_is_in_two_events():
    pair = [Subject(photo("chelsea"), 0.0, (0.27, 0.55)), Subject(photo("coffee"), 0.7, (0.73, 0.5))]
    shot = Shot(photo("rocket"), 5.4, pair, [(1, 0.0), (1.2, 0.35), (4.2, 0.35), (4.4, 0.7)], aperture=30)
    events = events_in(picture for picture, _ in render([shot], (480, 270)))
    (stall,) = (event for event in events if event.kind == "soft")
    assert (stall.start, stall.end) == pytest.approx((1.15, 4.3), abs=0.12)
    assert all(earlier.last_frame < later.first_frame for earlier, later in pairwise(events))


def test_enlarged_footage_is_no_miss_but_can_have_one():
    def enlarged(pictures):
        return [cv2.resize(rgb[30:150, 20:233], SIZE, interpolation=cv2.INTER_CUBIC) for rgb in pictures]

    assert kinds(enlarged(take(size=(320, 180)))) == []
    assert kinds(enlarged(take(lambda rgb: defocused(rgb, 2), range(10, 20), (320, 180)))) == [("soft", 10, 19)]


@pytest.mark.parametrize("sigma", [2.7, 3, 3.5])
@pytest.mark.parametrize("grain", [0, 8])
def test_a_take_that_is_soft_throughout_does_not_pass_for_an_enlarged_one(sigma, grain):
    noise = np.random.default_rng(0).normal(0, grain, (30, *SIZE[::-1], 1))
    pictures = [(defocused(rgb, sigma) + n).clip(0, 255).astype(np.uint8) for rgb, n in zip(take(), noise, strict=True)]
    assert kinds(pictures) == [("soft", 0, 29)]


def test_defocus_in_a_squeezed_picture_is_no_smear():
    pictures = [
        cv2.resize(rgb, None, fx=0.5, fy=1, interpolation=cv2.INTER_AREA)
        for rgb in take(lambda rgb: defocused(rgb, 6), range(10, 20))
    ]
    finder = focustrack.EventFinder()
    for result in focustrack.track(focustrack.Frame(rgb, n, n / 25, pixel_aspect=2) for n, rgb in enumerate(pictures)):
        finder.add(*result)
    assert [(event.kind, event.first_frame, event.last_frame) for event in finder.events()] == [("soft", 10, 19)]


@pytest.mark.parametrize(
    "gains", [[0.2] * 30, np.interp(range(30), (0, 10, 19, 29), (0, 1, 1, 0))], ids=["dim", "fades"]
)
def test_little_light_is_no_miss(gains):
    assert kinds(cv2.convertScaleAbs(rgb, alpha=gain) for rgb, gain in zip(take(), gains, strict=True)) == []


@given(st.lists(st.tuples(st.sampled_from([0, 1, 2, 3]), st.integers(1, 12)), min_size=1, max_size=5))
def test_events_never_overlap(spans):
    finder, kinds_of_frame = focustrack.EventFinder(), [kind for kind, length in spans for _ in range(length)]
    for index, kind in enumerate(kinds_of_frame):
        finder.add(focustrack.Frame(LOOKS[kind][0], index, index / 25), LOOKS[kind][1])
    assert all(earlier.last_frame < later.first_frame for earlier, later in pairwise(finder.events()))
    assert finder.verdict() != "good" or not [e for e in finder.events() if e.kind not in ("rack", "motion")]


SHARP = shallow_pictures()[0]
LOOKS = [(rgb, focustrack.segment(rgb)) for rgb in (SHARP, defocused(SHARP, 4), smeared(SHARP, 31), SHARP * 0)]


def verdicts():
    return {clip["file"]: clip["verdict"] for clip in json.loads(Path("out/summary.json").read_text())["clips"]}


def test_a_batch_gives_each_take_its_verdict_and_ranks_by_it():
    small = (320, 180)
    takes = {
        "good": take(size=small),
        "moved": take(lambda rgb: smeared(rgb, 31), range(10, 20), small),
        "buzzed": take(lambda rgb: defocused(rgb, 3), range(12, 16), small),
        "missed": take(lambda rgb: defocused(rgb, 3), range(8, 22), small),
        "black": take(np.zeros_like, range(30), small),
        "short": take(size=small),
    }
    Path("day").mkdir()
    for name, pictures in takes.items():
        write_video(f"day/{name}.mp4", pictures, container_options={"movflags": "faststart"})
    Path("day/short.mp4").write_bytes(Path("day/short.mp4").read_bytes()[:-4000])
    focustrack.check_folder("day", "out")
    expected = {
        "good": "good",
        "moved": "good",
        "buzzed": "check",
        "missed": "soft",
        "black": "unknown",
        "short": "unknown",
    }
    assert verdicts() == {f"{name}.mp4": verdict for name, verdict in expected.items()}
    index = Path("out/index.html").read_text()
    assert (
        index.index(">missed.mp4") < index.index(">black.mp4") < index.index(">buzzed.mp4") < index.index(">good.mp4")
    )
    for name, verdict in expected.items():
        assert ('class="good"' in Path(f"out/reports/{name}.mp4/report.html").read_text()) == (verdict == "good")


def test_a_result_with_no_verdict_is_unknown_until_it_is_checked_again(clip):
    for folder in ("day", "next"):
        Path(folder).mkdir()
    clip.rename("day/a.mp4")
    write_video("next/b.mp4", shallow_pictures(5))
    succeed("batch", "day", "--out=out")
    record = Path("out/reports/a.mp4/result.json")
    stored = json.loads(record.read_text())
    del stored["result"]["verdict"]
    record.write_text(json.dumps(stored))
    succeed("batch", "next", "--out=out")
    assert verdicts() == {"a.mp4": "unknown", "b.mp4": "good"}
    assert "use --overwrite" in succeed("batch", "day", "--out=out").err
    succeed("batch", "day", "--out=out", "--overwrite")
    assert verdicts() == {"a.mp4": "good", "b.mp4": "good"}


def test_an_interrupted_report_is_never_good(clip):
    stop = threading.Event()
    with focustrack.Video(clip, stop=stop) as video, focustrack.Writer(video, report="r.html") as writer:
        for frame, focus in focustrack.track(video):
            writer.write(frame, focus)
            stop.set()
    page = Path("r.html").read_text()
    assert (writer.verdict, "was interrupted" in page, 'class="good"' in page) == ("unknown", True, False)
