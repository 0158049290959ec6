import csv
import json
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from media import beep, beep_time, decoded, iou, masks_in, records, refusal, shallow_pictures, succeed, write_video

import focustrack
from focustrack.common.choices import Style
from focustrack.media.reading.video_pixels import planes_of
from focustrack.render.shaping import Shaping


def first_planes(path):
    with av.open(path) as container:
        return [plane.copy() for plane in planes_of(next(container.decode(video=0)))]


def test_the_default_outputs(clip):
    result = succeed("run", clip)
    assert {path.name for path in Path().iterdir()} == {
        "clip.mp4",
        "clip.mask.mp4",
        "clip.overlay.mp4",
        "clip.focus.jsonl",
    }
    assert (result.out, "20 frames in 1 shot" in result.err) == ("", True)
    assert decoded("clip.mask.mp4")[0] == decoded("clip.overlay.mp4")[0] == decoded(clip)[0]
    last = records("clip.focus.jsonl")[-1]
    assert list(last) == ["frame", "time", "shot", "state", "coverage", "blur", "iterations", "regions", "faces"]
    assert list(last["regions"][0]) == ["id", "box", "centroid", "area", "blur"]
    assert (last["frame"], last["time"], last["state"]) == (19, 0.76, "shallow")


def test_every_mask_format_holds_the_masks_that_python_gives(clip):
    assert (
        succeed("run", clip, "-q", *(f"--mask={name}" for name in ("m.mkv", "m.MP4", "m.mov", "m_%04d.png"))).err == ""
    )
    expected = np.array([focus.mask for _, focus in focustrack.track(clip)])
    assert np.array_equal(decoded("m.mkv")[1], expected * 255)
    assert np.array_equal([cv2.imread(f"m_{index:04}.png", 0) for index in range(20)], expected * 255)
    for name, black, white in (("m.MP4", 16, 235), ("m.mov", 64, 940)):
        assert iou(np.array(masks_in(name)), expected) > 0.999
        luma = first_planes(name)[0]
        assert (np.median(luma[~expected[0]]), np.median(luma[expected[0]])) == (black, white)


def test_hard_cutouts_hold_the_picture_and_straight_alpha(clip):
    succeed(
        "run", clip, "--hard-cutout", "--cutout", "c.mov", "--cutout", "c_%d.png", "--mask", "m.mkv", "--feather", "3"
    )
    picture, alpha = decoded(clip, "rgb24")[1][0].astype(int), decoded("m.mkv")[1][0].astype(int)
    for rgba in (decoded("c.mov", "rgba")[1][0], cv2.imread("c_0.png", cv2.IMREAD_UNCHANGED)[..., [2, 1, 0, 3]]):
        assert np.abs(rgba[..., :3] - picture).mean() < 2
        assert np.abs(rgba[..., 3] - alpha).max() <= 1
    with av.open("c.mov") as container:
        assert container.streams.video[0].codec_context.codec_tag == "ap4h"


def test_grow_feather_and_invert():
    mask = np.zeros((60, 100), bool)
    mask[:, :50] = True
    assert [np.count_nonzero(Shaping(grow=grow).mask(mask)[30]) for grow in (-7, 0, 7)] == [43, 50, 57]
    assert np.array_equal(Shaping(invert=True).mask(mask), ~mask * 255)
    assert Shaping(feather=8).mask(mask)[30, [35, 49, 50, 65]].tolist() == pytest.approx([255, 140, 115, 0], abs=2)
    assert not Shaping(grow=9).mask(np.zeros_like(mask)).any()
    assert Shaping(grow=-9).mask(np.ones_like(mask)).all()


def test_csv_has_a_row_for_each_frame(clip):
    succeed("run", clip, "--data", "d.csv", "--data", "d.jsonl")
    with open("d.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    for row, record in zip(rows, records("d.jsonl"), strict=True):
        assert json.loads(row["regions"]) == record["regions"]
        assert (int(row["frame"]), int(row["width"])) == (record["frame"], record["regions"][0]["box"][2])


@pytest.mark.parametrize("name", ["m.mp4", "m.mov", "m.mkv", "o.mp4", "c.mov"])
def test_odd_sizes_and_non_square_pixels_are_kept(name):
    odd = [picture[:121, :161] for picture in shallow_pictures(2)]
    write_video("odd.mp4", odd, pix_fmt="yuv444p", sample_aspect_ratio=Fraction(4, 3))
    succeed("run", "odd.mp4", {"m": "--mask", "o": "--overlay", "c": "--cutout"}[name[0]], name)
    assert [picture.shape for picture in decoded(name)[1]] == [(121, 161)] * 2
    with av.open(name) as container:
        if not name.endswith("mkv"):
            assert container.streams.video[0].sample_aspect_ratio == Fraction(4, 3)
            return
        graph = av.filter.Graph()  # only a filter can see the aspect that FFV1 stores on its frames
        source = graph.add_buffer(template=container.streams.video[0])
        graph.link_nodes(source, graph.add("scale", "w=iw*sar:h=ih:eval=frame"), graph.add("buffersink")).configure()
        graph.vpush(next(container.decode(video=0)))
        assert graph.vpull().width == 161 * 4 // 3


@pytest.mark.parametrize(("rate", "timecode"), [(24, "14:03:22:10"), (30, "00:09:59;28")])
def test_a_camera_master_gives_a_matte_with_its_rate_and_timecode(rate, timecode):
    rate = Fraction(1000 * rate, 1001)
    write_video(
        "master.mov", shallow_pictures(12), "dnxhd", "yuv422p", rate, sound=("pcm_s24le", beep(0.5, 0.2)),
        options={"profile": "dnxhr_sq"}, prepare=lambda stream: stream.metadata.update(timecode=timecode),
    )  # fmt: skip
    succeed("run", "master.mov", "--mask", "m.mov", "--overlay", "o.mp4")
    for name, codec in (("m.mov", "prores"), ("o.mp4", "h264")):
        with av.open(name) as container:
            video = container.streams.video[0]
            assert (video.codec_context.name, video.average_rate, video.metadata["timecode"]) == (codec, rate, timecode)
    assert beep_time("o.mp4") == pytest.approx(0.2, abs=0.005)


@pytest.mark.parametrize("output", ["o.mp4", "o.mkv", "o.mov"])
@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "aac"), ("a.ts", "aac"), ("a.ts", "mp2"), ("a.mkv", "libopus"), ("a.mov", "pcm_s16le")],
)
def test_sound_stays_with_its_picture(name, codec, output):
    pictures = np.zeros((50, 64, 64, 3), np.uint8)
    pictures[40] = 255
    write_video(
        name, pictures, sound=(codec, beep(2, 1.6)), times=list(10 + np.arange(50) / 25) if "ts" in name else None
    )
    for start in (0, 1):
        succeed("run", name, "--overlay", output, "--start", start, "--end", 1.8, "--overwrite")
        times, frames = decoded(output)
        flash = times[np.argmax([frame.mean() for frame in frames])]
        assert (flash, beep_time(output)) == pytest.approx((1.6 - start, 1.6 - start), abs=0.025)


def test_sound_has_not_drifted_after_ten_minutes():
    rate, black = Fraction(24000, 1001), np.zeros((16, 16, 3), np.uint8)
    flash = float(14390 / rate)
    write_video("long.mov", [black] * 14390 + [black + 255] * 10, rate=rate, sound=("pcm_s16le", beep(601, flash)))
    succeed("run", "long.mov", "--overlay", "o.mp4", "--style", "peaking")
    times, frames = decoded("o.mp4")
    assert (times[np.argmax([frame.mean() > 127 for frame in frames])], beep_time("o.mp4")) == pytest.approx(
        (flash, flash), abs=0.005
    )


@pytest.mark.parametrize("tags", [{"colorspace": 1}, {"colorspace": 6}, {"colorspace": 1, "color_range": 2}, {}])
def test_overlays_keep_the_colours(tags):
    write_video("green.mp4", [np.full((180, 320, 3), (20, 200, 60), np.uint8)] * 2, **tags)
    succeed("run", "green.mp4", "--overlay", "o.mp4")
    assert decoded("o.mp4", "rgb24")[1][0][120, 200].tolist() == pytest.approx([20, 200, 60], abs=4)


def test_each_style_marks_the_subject(clip):
    source = decoded(clip, "rgb24")[1][-1].astype(int)
    views = {}
    for style in Style:
        succeed(
            "run",
            clip,
            "--overlay",
            f"{style}.mp4",
            "--style",
            style,
            "--peaking-over",
            "black",
            "--peaking-colour",
            "green",
        )
        views[style] = decoded(f"{style}.mp4", "rgb24")[1][-1].astype(int)
    subject, backdrop = np.s_[50:110, 70:140], np.s_[:, 220:]
    assert np.abs(views["tint"] - source)[backdrop].mean() < 4 < 12 < np.abs(views["tint"] - source)[subject].mean()
    assert views["spotlight"][backdrop].mean() < source[backdrop].mean() / 2 < views["spotlight"][subject].mean()
    assert views["peaking"][backdrop].max() < 30 < 150 < views["peaking"][subject][..., 1].max()
    assert views["heatmap"][subject].mean() > 1.5 * views["heatmap"][backdrop].mean()
    assert (views["mask"][subject].min(), views["mask"][backdrop].max()) == pytest.approx((255, 0), abs=4)


@pytest.mark.parametrize("size", [(320, 180), (161, 121)])
def test_the_default_files_play_in_chromium(browser, size):
    write_video(
        "a.mov",
        [picture[: size[1], : size[0]] for picture in shallow_pictures(6)],
        pix_fmt="yuv444p",
        sound=("pcm_s16le", beep(0.24, 0)),
    )
    succeed("run", "a.mov")
    Path("play.html").write_text('<video src="a.mask.mp4" muted></video><video src="a.overlay.mp4" muted></video>')
    with browser.new_page() as page:
        page.goto(Path("play.html").resolve().as_uri())
        play = "v => v.play().then(() => new Promise(done => v.onended = () => done([v.videoWidth, v.videoHeight])))"
        assert [video.evaluate(play) for video in page.locator("video").all()] == [list(size)] * 2


def test_overwriting_a_sequence_leaves_none_of_the_old_frames(clip):
    succeed("run", clip, "--mask", "m_%04d.png")
    Path("m_note.png").write_text("mine")
    assert "exists" in refusal("run", clip, "--mask", "m_%04d.png")
    succeed("run", clip, "--mask", "m_%04d.png", "--end", "0.08", "--overwrite")
    assert sorted(path.name for path in Path().glob("m_*")) == ["m_0000.png", "m_0001.png", "m_note.png"]
