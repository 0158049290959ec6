import subprocess
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media import (
    COMMAND,
    SIZE,
    beep,
    decoded,
    iou,
    masks_in,
    records,
    refusal,
    shallow_pictures,
    shallow_scene,
    succeed,
    write_video,
)  # fmt: skip
from numbered import number_in

import focustrack
from focustrack.media.reading.clock import advancing


def frames_of(path, **options):
    return [frame for frame, _ in focustrack.track(path, **options)]


def numbered(count):
    """Pictures whose index can be read from a corner."""
    pictures = np.array(shallow_pictures(1) * count)
    for index, picture in enumerate(pictures):
        picture[:16, :128] = np.repeat([index >> bit & 1 for bit in range(8)], 16)[:, None] * 255
    return pictures


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_every_orientation_comes_out_upright(turns, mirrored):
    picture, truth = shallow_scene()[0]
    stored = np.rot90(picture[:, ::-1] if mirrored else picture, -turns)
    write_video("phone.mp4", [stored] * 2, prepare=lambda s: s.set_display_rotation(90 * turns, hflip=mirrored))
    succeed("run", "phone.mp4")
    assert iou(masks_in("phone.mask.mp4")[0], truth) > 0.85
    assert np.abs(frames_of("phone.mp4")[0].rgb - picture.astype(int)).mean() < 5


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "mov"])
def test_variable_rate_and_a_late_start_are_kept(suffix):
    times = [1.0, 1.04, 1.05, 1.5, 1.533, 3.0]
    write_video("screen.mp4", shallow_pictures(6), times=times, options={"bf": "0"})
    succeed("run", "screen.mp4", "--mask", f"m.{suffix}", "--data", "d.jsonl")
    assert decoded(f"m.{suffix}")[0] == pytest.approx(times, abs=0.001)
    assert [record["time"] for record in records("d.jsonl")] == pytest.approx(times, abs=0.001)


def test_a_rate_that_matroska_rounded_is_exact_again():
    write_video("film.mkv", shallow_pictures(20), rate=Fraction(24000, 1001))
    succeed("run", "film.mkv", "--mask", "m.mp4")
    with av.open("m.mp4") as container:
        assert container.streams.video[0].average_rate == Fraction(24000, 1001)


@pytest.mark.parametrize("name", ["b_frames.avi", "raw.h264", "broadcast.ts", "animation.gif"])
def test_containers_with_poor_times(name):
    options = {"codec": "gif", "pix_fmt": "rgb8"} if name.endswith("gif") else {}
    frames = frames_of(write_video(name, numbered(12), **options))
    assert [number_in(frame.rgb) for frame in frames] == list(range(12))
    assert np.diff([frame.time for frame in frames]) == pytest.approx(0.04, abs=0.001)


@given(st.lists(st.none() | st.integers(-50, 200), max_size=30))
def test_time_always_advances_and_no_frame_is_lost(ticks):
    stamped = [(None if tick is None else Fraction(tick, 25), index) for index, tick in enumerate(ticks)]
    repaired = list(advancing(stamped, Fraction(1, 25)))
    assert [index for _, index in repaired] == list(range(len(ticks)))
    assert all(earlier < later for (earlier, _), (later, _) in pairwise(repaired))


@pytest.mark.parametrize(
    ("ticks", "expected"),
    [
        ([0, 1, 1, 3], [0, 1, 2, 3]),
        ([0, 2, 2, 3, 4], [0, 2, 2.5, 3, 4]),
        ([0, 0, 0], [0, 1, 2]),
        ([5, None, 7], [5, 6, 7]),
        ([8, 9, 0, 2], [8, 9, 10, 12]),
    ],
)
def test_repairs_leave_the_good_times_alone(ticks, expected):
    assert [time for time, _ in advancing([(tick, None) for tick in ticks], Fraction(1))] == expected


def test_a_change_of_size_and_a_restarted_clock():
    large = write_video("b.ts", shallow_pictures(20, (640, 360)))
    Path("joined.ts").write_bytes(write_video("a.ts", shallow_pictures(20)).read_bytes() + large.read_bytes())
    results = list(focustrack.track("joined.ts", end=1.5))
    assert [focus.mask.shape for _, focus in results] == [SIZE[::-1]] * 38
    assert np.diff([frame.time for frame, _ in results]) == pytest.approx(0.04)


def test_interlacing_is_removed_and_frames_are_not_doubled():
    pictures = np.zeros((8, 192, 320, 3), np.uint8)
    for index, picture in enumerate(pictures):
        picture[0::2, 20 * index : 20 * index + 80] = picture[1::2, 20 * index + 10 : 20 * index + 90] = 220
    frames = frames_of(write_video("tv.mp4", pictures, options={"x264-params": "tff=1"}))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(8) / 25)
    assert np.abs(np.diff(pictures[4].astype(int), axis=0)).mean() > 10
    assert np.abs(np.diff(frames[4].rgb.astype(int), axis=0)).mean() < 1


@pytest.mark.parametrize("transfer", [16, 18], ids=["PQ", "HLG"])
def test_hdr_overlays_look_like_the_sdr_picture(transfer):
    picture = (shallow_pictures()[0] * 0.75).astype(np.uint8)
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
    nits = 203 * (picture / 255) ** 2.4 @ to_bt2020.T
    power, scene = (nits / 10000) ** 0.1593017578, (nits / 1000) ** (1 / 1.2)
    pq = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    hlg = np.where(
        scene <= 1 / 12, np.sqrt(3 * scene), 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    )
    signal = ((pq if transfer == 16 else hlg) * 255).round().astype(np.uint8)
    write_video("hdr.mp4", [signal] * 2, pix_fmt="yuv420p10le", colorspace=9, color_primaries=9, color_trc=transfer)
    succeed("run", "hdr.mp4", "--overlay", "o.mp4")
    untouched = np.s_[:, 200:]
    assert np.abs(decoded("o.mp4", "rgb24")[1][0][untouched] - picture[untouched].astype(int)).mean() < 8
    with av.open("o.mp4") as container:
        assert container.streams.video[0].codec_context.color_trc == 1


@pytest.mark.parametrize("name", ["take:1.mp4", "a b é.mp4", "100%d.mp4", "50% off.mp4", "concat:x|y.mp4", "-dash.mp4"])
def test_awkward_names(clip, name):
    Path(clip).rename(name)
    succeed("run", "--", name)
    assert len(masks_in(name.replace(".mp4", ".mask.mp4"))) == 20


def test_an_image_sequence_keeps_its_numbers_and_takes_its_rate():
    Path("100%").mkdir()
    for number, picture in enumerate(shallow_pictures(3), start=1001):
        cv2.imwrite(f"100%/shot_{number}.png", picture[..., ::-1])
    succeed("run", "100%/shot_%04d.png", "--fps", "23.976", "--mask", "m_%04d.png", "--mask", "m.mov")
    assert sorted(path.name for path in Path().glob("m_*")) == ["m_1001.png", "m_1002.png", "m_1003.png"]
    assert decoded("m.mov")[0] == pytest.approx(np.arange(3) * 1001 / 24000)
    assert "is the input" in refusal("run", "100%/shot_%04d.png", "--mask", "100%/shot_%04d.png", "--overwrite")
    Path("100%/shot_1002.png").unlink()
    assert "gap at shot_1002.png" in refusal("run", "100%/shot_%04d.png")


def test_standard_input_to_standard_output():
    video = write_video("piped.mkv", shallow_pictures(6), sound=("aac", beep(0.24, 0)))
    result = subprocess.run(
        [*COMMAND, "run", "-", "--data", "-", "--overlay", "o.mp4"], input=video.read_bytes(), capture_output=True
    )
    assert (result.returncode, len(result.stdout.splitlines()), len(decoded("o.mp4")[0])) == (0, 6, 6)


@pytest.mark.parametrize("name", ["a.mp4", "a.ts", "a.mkv", "a.avi", "open_gop.ts", "open_gop.mp4"])
def test_start_and_end_are_frame_accurate(name):
    options = {"x264-params": f"keyint=12:bframes=3:b-adapt=0:scenecut=0:open-gop={int('open' in name)}"}
    write_video(name, numbered(130), options=options, times=list(10 + np.arange(130) / 25) if "ts" in name else None)
    first_time = frames_of(name, end=0.2)[0].time
    for first in (0, 11, 12, 37, 95, 120):
        frames = frames_of(name, start=first_time + first / 25, end=first_time + (first + 3) / 25)
        assert [(frame.index, number_in(frame.rgb)) for frame in frames] == [(n, n) for n in range(first, first + 3)]


def test_a_range_in_source_timecode():
    write_video("a.mov", numbered(40), prepare=lambda stream: stream.metadata.update(timecode="10:00:00:00"))
    succeed("run", "a.mov", "--start", "10:00:01:02", "--end", "00:00:01:05", "--mask", "m.mov", "--data", "d.jsonl")
    assert [record["frame"] for record in records("d.jsonl")] == [27, 28, 29]
    assert decoded("m.mov")[0] == pytest.approx([0, 0.04, 0.08])
    with av.open("m.mov") as container:
        assert container.streams.video[0].metadata["timecode"] == "10:00:01:02"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--start", "9"], "no frame"),
        (["--start", "0.4", "--end", "0.2"], "not after"),
        (["--start", "soon"], "neither seconds nor a timecode"),
        (["--fps", "0"], "frame rate"),
    ],
)
def test_bad_ranges_are_refused(clip, options, cause):
    assert cause in refusal("run", clip, *options)
