import csv
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media import SIZE, beep, beep_time, cat_shot, decoded, records, shallow_pictures, spawn, succeed, write_video

import focustrack
from focustrack.analysis.framing.aim import Aim
from focustrack.analysis.framing.path import plan
from focustrack.evaluation.scenes import Shot, Subject, photo, render
from focustrack.outputs import cropping
from focustrack.picture.geometry import Box

PULL = range(50, 71)


@cache
def pull():
    cat = Subject(photo("chelsea"), 0.0, (0.24, 0.55), (0.34, 0.7))
    astronaut = Subject(photo("astronaut")[:400, 40:400], 0.5, (0.76, 0.5), (0.32, 0.75))
    shot = Shot(photo("rocket"), 5.0, [cat, astronaut], [(2.0, 0.0), (2.8, 0.5)])
    return list(zip(*render([shot], (640, 360)), strict=True))


def reframed(source, *options, name="r.mp4"):
    """The crops, after a check that the video shows just what the data says."""
    succeed("run", source, "--reframe", name, "--data=d.jsonl", "--overwrite", *options)
    crops = [Box(*record["crop"]) for record in records("d.jsonl")]
    whole = decoded(source, "rgb24")[1][records("d.jsonl")[0]["frame"] :]
    for picture, source_picture, crop in zip(decoded(name, "rgb24")[1], whole, crops, strict=False):
        assert np.abs(picture.astype(int) - source_picture[crop.slices]).mean() < 3
    assert len(decoded(name)[1]) == len(crops)
    return crops


def test_the_crop_rests_and_then_follows_a_pull_smoothly():
    pictures, truths = pull()
    crops = reframed(write_video("a.mp4", pictures), "--aspect=1:1")
    assert {crop[1:] for crop in crops} == {(0, 360, 360)}
    held = [
        truth[crop.slices].sum() / truth.sum()
        for i, (truth, crop) in enumerate(zip(truths, crops, strict=True))
        if i not in PULL
    ]
    assert min(held) > 0.98
    places = [crop.x for crop in crops]
    assert np.abs(np.diff(places, 2)).max() <= 4
    assert np.diff(places).min() == 0
    assert len(set(places[:30])) == len(set(places[-30:])) == 1


def test_it_jumps_at_a_cut_and_rests_in_the_middle_of_a_deep_shot():
    pictures = [picture for picture, _ in render([cat_shot(0.6), Shot(photo("gravel"), 0.6)], SIZE)]
    crops = reframed(write_video("a.mp4", pictures))
    assert crops == [crops[0]] * 15 + [Box(109, 0, 102, 180)] * 15
    assert crops[0].x + 51 == pytest.approx(0.32 * 320, abs=5)


def test_of_two_subjects_that_do_not_fit_it_takes_one():
    pair = [Subject(photo("chelsea"), 0.0, (across, 0.5), (0.25, 0.7)) for across in (0.2, 0.8)]
    pictures, truths = zip(*render([Shot(photo("rocket"), 1.0, pair, [(0, 0.0)])], SIZE), strict=True)
    (crop,) = set(reframed(write_video("a.mp4", pictures)))
    assert truths[0][crop.slices].sum() / truths[0].sum() > 0.48


def test_bars_are_left_out_even_after_black():
    boxed = [np.pad(picture, [(30, 30), (0, 0), (0, 0)]) for picture in shallow_pictures(12)]
    write_video("a.mp4", [boxed[0] * 0] * 10 + boxed)
    succeed("run", "a.mp4", "--reframe=r.mp4", "--aspect=1:1", "--data=d.csv")
    last = list(csv.DictReader(Path("d.csv").read_text().splitlines()))[-1]
    assert [last[f"crop_{name}"] for name in ("y", "width", "height")] == ["30", "180", "180"]
    pictures = decoded("r.mp4")[1]
    assert (len(pictures), pictures[-1].shape) == (22, (180, 180))
    assert pictures[-1][[0, -1]].mean(axis=1).min() > 40


def test_a_tall_source_is_cropped_up_and_down():
    crops = reframed(
        write_video("a.mp4", [p.swapaxes(0, 1) for p in shallow_pictures(5)]), "--aspect=1:1", name="r.mov"
    )
    assert (crops[0].x, crops[0].width, crops[0].height) == (0, 180, 180)
    assert crops[0].y == pytest.approx(0.32 * 320 - 90, abs=6)


def test_the_aspect_is_that_on_the_screen():
    crops = reframed(write_video("a.mp4", shallow_pictures(3), sample_aspect_ratio=Fraction(2)), "--aspect=1:1")
    with av.open("r.mp4") as container:
        assert (crops[0][2:], container.streams.video[0].display_aspect_ratio) == ((90, 180), 1)


@pytest.mark.parametrize("codec", ["aac", "pcm_s16le"])
def test_times_timecode_and_sound_match_beside_an_overlay(codec):
    times = np.cumsum([0, *[0.04, 0.08] * 12]).tolist()
    stamp = lambda stream: stream.metadata.update(timecode="10:00:00:05")  # noqa: E731
    write_video("a.mov", shallow_pictures(25), times=times, sound=(codec, beep(1, 0.5)), prepare=stamp)
    succeed("run", "a.mov", "--reframe=r.mp4", "--reframe=r.mov", "--overlay=o.mp4")
    for name in ("r.mp4", "r.mov", "o.mp4"):
        assert decoded(name)[0] == pytest.approx(times, abs=1e-3)
        assert beep_time(name) == pytest.approx(beep_time("a.mov"), abs=0.003)
        with focustrack.Video(name) as video:
            assert video.timecode == "10:00:00:05"


def test_a_second_reader_gives_the_same_file_as_memory(monkeypatch):
    write_video("a.mp4", pull()[0][30:90])
    crops = reframed("a.mp4", "--start=0.2")
    monkeypatch.setattr(cropping, "MOST_WAITING_BYTES", 1)
    assert reframed("a.mp4", "--start=0.2", name="again.mp4") == crops
    assert np.array_equal(decoded("r.mp4")[1], decoded("again.mp4")[1])


def test_a_pipe_and_arrays_need_no_second_reading():
    pictures = shallow_pictures(8)
    crops = reframed(write_video("a.mkv", pictures))
    with open("a.mkv", "rb") as file, spawn("run", "-", "--reframe=p.mp4", stdin=file) as process:
        assert process.wait() == 0
    with focustrack.Writer(reframe="w.mp4", aspect="9:16") as writer:
        for frame, focus in focustrack.track(pictures):
            writer.write(frame, focus)
    for name in ("p.mp4", "w.mp4"):
        assert np.shape(decoded(name)[1]) == (8, 180, crops[0].width)


@given(
    st.lists(st.tuples(st.integers(1, 15), st.none() | st.integers(0, 280)), min_size=1, max_size=5), st.integers(8, 60)
)
def test_any_path_stays_in_the_picture_and_never_jerks(spans, rate):
    aims = [None if at is None else Aim(at, 20, at - 5, at + 5) for length, at in spans for _ in range(length)]
    path = plan([140, 140, 140], aims, 1 / rate, 280, 360)
    assert len(path) == len(aims)
    assert 0 <= path.min() <= path.max() <= 280
    assert np.abs(np.diff(np.round([140, 140, *path]), 2)).max() <= 4
