import dataclasses
import itertools
import pickle
import time
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from media import beep, beep_time, decoded, iou, masks_in, records, shallow_pictures, succeed, write_video
from webcam import Machine

import focustrack as ft
from focustrack.common.choices import Style
from focustrack.evaluation.scenes import Shot, Subject, photo, render
from focustrack.media.cameras import camera
from focustrack.outputs import KINDS, Kind
from focustrack.outputs.base import Output

PICTURE = shallow_pictures()[0]


@pytest.fixture(scope="module")
def focus():
    return ft.segment(PICTURE)


def names():
    return sorted(path.name for path in Path().iterdir())


def test_each_region_has_its_own_mask_and_the_score_is_what_the_mask_is_cut_from():
    subjects = [
        Subject(photo(name), 0, (x, 0.5), (w, 0.7))
        for name, x, w in (("chelsea", 0.25, 0.34), ("astronaut", 0.77, 0.26))
    ]
    picture, _ = next(render([Shot(photo("coffee"), 0.04, subjects, [(0, 0.0)])]))
    focus = ft.segment(np.pad(picture, [(40, 40), (0, 0), (0, 0)]))
    left, right = (region.mask for region in focus.regions)
    assert (left[:, 320:].any(), right[:, :320].any()) == (False, False)
    assert np.array_equal(left | right, focus.mask)
    assert [region.mask.sum() for region in focus.regions] == pytest.approx([r.area for r in focus.regions], rel=0.02)
    assert np.array_equal(focus.score > 0.5, focus.mask)
    assert (focus.score.dtype, focus.score[:40].max(), focus.score.max() <= 1) == (np.float32, 0, True)
    assert np.mean((focus.score > 0.1) & (focus.score < 0.9)) > 0.01
    assert list(dataclasses.asdict(focus.regions[0])) == ["id", "box", "centroid", "area", "blur"]
    assert np.array_equal(pickle.loads(pickle.dumps(focus)).regions[1].mask, right)


def test_the_score_of_a_deep_picture_is_cut_to_its_mask_too():
    assert (ft.segment(photo("gravel")).score > 0.5).all()
    assert not ft.segment(np.zeros((90, 160), np.uint8)).score.any()


def test_bgr_gives_what_rgb_gives(focus):
    bgr = PICTURE[..., ::-1]
    results = [
        ft.segment(bgr, bgr=True),
        ft.segment(np.dstack([bgr, bgr[..., 0]]), bgr=True),
        ft.segment(bgr / 255, bgr=True),
        ft.Tracker().update(ft.Frame(bgr, bgr=True)),
        next(ft.track([bgr], bgr=True))[1],
    ]
    assert [np.array_equal(result.mask, focus.mask) for result in results] == [True] * 5
    assert np.array_equal(ft.Frame(PICTURE).bgr, bgr)
    assert np.array_equal(ft.draw(bgr, focus, bgr=True)[..., ::-1], ft.draw(PICTURE, focus))


@pytest.mark.parametrize("style", list(Style))
def test_an_array_is_drawn_on_as_a_video_is(clip, style):
    frame, focus = next(ft.track(clip))
    array = frame.rgb.copy()
    difference = ft.draw(array, focus, style).astype(int) - ft.draw(frame, focus, style)
    assert np.abs(difference @ [0.3, 0.59, 0.11]).mean() < 4  # of luma, as video has less of colour
    assert np.array_equal(array, frame.rgb)


def test_drawing_leaves_the_rest_of_an_array_as_it_was(focus):
    change = np.abs(ft.draw(PICTURE, focus).astype(int) - PICTURE)
    assert (change[:, 220:].max() <= 2, change[focus.mask].mean() > 12) == (True, True)


def test_a_loop_writes_what_the_command_writes():
    rate = Fraction(24000, 1001)
    tag = lambda stream: stream.metadata.update(timecode="10:00:00:05")  # noqa: E731
    write_video("a.mov", shallow_pictures(12), rate=rate, sound=("pcm_s16le", beep(0.5, 0.3)), prepare=tag)
    outputs = {"mask": "m.mov", "overlay": "o.mp4", "data": "d.csv", "markers": "m.edl", "report": "r.html"}
    succeed("run", "a.mov", "--grow=3", "--style=spotlight", *(f"--{k}=run_{name}" for k, name in outputs.items()))
    with ft.Video("a.mov") as video, ft.Writer(video, grow=3, style="spotlight", **outputs) as writer:
        assert (video.size, video.rate, video.frame_count, video.timecode) == ((320, 180), rate, 12, "10:00:00:05")
        assert video.duration == pytest.approx(12 / rate)
        for frame, focus in ft.track(video):
            writer.write(frame, focus)
    assert [name for name in outputs.values() if Path(name).read_bytes() != Path(f"run_{name}").read_bytes()] == []
    assert beep_time("o.mp4") == pytest.approx(0.3, abs=0.005)


@pytest.mark.parametrize("size", [(320, 180), (161, 121)])
def test_arrays_are_written_at_a_rate_of_their_own(size):
    pictures, tracker, masks = [p[: size[1], : size[0]] for p in shallow_pictures(5)], ft.Tracker(), []
    outputs = {"mask": ["m.mkv", "m_%d.png"], "overlay": "o.mp4", "cutout": "c.mov", "data": "d.jsonl"}
    with ft.Writer(fps=30, report="r.html", markers="m.otio", **outputs) as writer:
        for picture in pictures:
            masks.append((focus := tracker.update(picture)).mask)
            writer.write(picture, focus)
    assert np.array_equal(masks_in("m.mkv"), masks)
    assert np.array_equal(masks_in("m_%d.png"), masks)
    assert decoded("o.mp4")[0] == pytest.approx(np.arange(5) / 30)
    assert [record["frame"] for record in records("d.jsonl")] == list(range(5))
    cutout = decoded("c.mov", "rgba")[1][0]
    assert np.abs(cutout[..., :3] - pictures[0].astype(int)).mean() < 2
    assert iou(cutout[..., 3] > 127, masks[0]) > 0.95
    with av.open("o.mp4") as container:
        assert container.streams.video[0].average_rate == 30


@pytest.mark.parametrize(("error", "left"), [(KeyboardInterrupt, ["m.mp4", "m.partial.mp4"]), (KeyError, ["m.mp4"])])
def test_a_loop_that_ends_badly_replaces_nothing(focus, error, left):
    Path("m.mp4").write_text("mine")
    with pytest.raises(error), ft.Writer(mask="m.mp4", overwrite=True) as writer:
        writer.write(PICTURE, focus)
        raise error
    assert (names(), Path("m.mp4").read_text()) == (left, "mine")


def test_a_writer_that_outlives_its_video_does_not_touch_its_sound():
    write_video("a.mov", shallow_pictures(5), sound=("pcm_s16le", beep(0.2, 0.1)))
    with ft.Video("a.mov") as video:
        writer = ft.Writer(video, overlay="o.mov")
        for frame, focus in ft.track(video):
            writer.write(frame, focus)
    writer.close()
    assert (len(decoded("o.mov")[0]), beep_time("o.mov")) == (5, pytest.approx(0.1, abs=0.005))


def test_a_camera_gives_its_newest_frame_without_waiting_for_later_ones(monkeypatch):
    monkeypatch.setattr(camera, "SYSTEM_NAME", "linux")
    Machine(monkeypatch)
    assert [each.name for each in ft.list_cameras()] == ["Desk Cam"]
    with ft.Camera("desk", fps=30) as webcam:
        assert (webcam.size, webcam.rate, webcam.duration, webcam.frame_count) == ((320, 180), 30, None, None)
        indices = [(frame.index, time.sleep(0.4))[0] for frame, _ in itertools.islice(ft.track(webcam), 3)]
    assert min(np.diff(indices)) >= 8


def test_a_folder_is_checked(clip):
    Path("day").mkdir()
    Path(clip).rename("day/a.mp4")
    (result,) = ft.check_folder("day", "out", ft.Settings("ensemble")).results
    assert (result["file"], result["frames"], Path("out/index.html").exists()) == ("a.mp4", 20, True)


class AreaOutput(Output):
    def add(self, frame, focus):
        with self.path.open("a") as file:
            print(focus.mask.sum(), file=file)


def test_a_line_in_the_table_makes_an_output(focus, monkeypatch):
    monkeypatch.setattr("focustrack.outputs.data.AreaOutput", AreaOutput, raising=False)
    monkeypatch.setitem(KINDS, "area", Kind("data:AreaOutput", "The area", (".txt",)))
    with ft.Writer(area="a.txt") as writer:
        writer.write(PICTURE, focus)
    assert int(Path("a.txt").read_text()) == focus.mask.sum()


class Returns:
    def __init__(self, make):
        self.segment, self.reset = lambda frame: make(), lambda: None


def read_twice(video):
    return list(video), list(video)


def write(*frames, **outputs):
    with ft.Writer(**outputs) as writer:
        for frame in frames:
            writer.write(frame, ft.segment(frame))


MISUSES = {
    "read_photo": lambda _: ft.segment("photo.jpg"),
    "OpenCV": lambda _: ft.segment(None),
    "this list": lambda _: ft.segment([[1, 2], [3]]),
    "this dict": lambda _: ft.Frame({}),
    r"shape \(3, 180, 320\)": lambda _: ft.segment(PICTURE.transpose(2, 0, 1)),
    "not bool": lambda focus: ft.segment(focus.mask),
    "0 to 1": lambda _: ft.segment(PICTURE * np.nan),
    "finite": lambda _: ft.Tracker().update(PICTURE, "soon"),
    "threshold": lambda _: ft.Tracker(soft_above="2"),
    "`reset`": lambda _: ft.Tracker(Returns),
    "must return a Segmentation": lambda _: ft.segment(PICTURE, Returns(lambda: np.eye(3))),
    "a score": lambda _: ft.segment(PICTURE, Returns(lambda: ft.Segmentation(PICTURE))),
    "see `segment`": lambda _: ft.track(PICTURE),
    "`Camera`": lambda _: ft.Video(0),
    "when it is opened": lambda _: ft.track([PICTURE], start=1),
    "position": lambda _: ft.track("clip.mp4", start=[1]),
    "open it again": lambda _: read_twice(ft.Video("clip.mp4")),
    "choose from tint": lambda focus: ft.draw(PICTURE, focus, "sparkle"),
    "is of one 320x180": lambda focus: ft.draw(PICTURE[:90], focus),
    "a Focus": lambda focus: ft.draw(PICTURE, focus.mask),
    "as in mask=": lambda _: ft.Writer("m.mp4"),
    "no output or option 'masks'": lambda _: ft.Writer(masks="m.mp4"),
    "feather": lambda _: ft.Writer(mask="m.mp4", feather=-1),
    "outputs are 320x180": lambda _: write(PICTURE, PICTURE[:90], mask="m.mp4"),
    "is the input": lambda _: ft.Writer(ft.Video("clip.mp4"), mask="clip.mp4", overwrite=True),
    "times advance": lambda focus: ft.EventFinder().add(PICTURE, focus),
    "a dict": lambda _: ft.rank_by_colour(PICTURE, [PICTURE]),
    "width and a height": lambda _: ft.Camera(size="720p"),
}


@pytest.mark.parametrize("cause", MISUSES)
def test_misuse_is_named_and_leaves_nothing(clip, focus, cause):
    with pytest.raises(ft.FocustrackError, match=cause):
        MISUSES[cause](focus)
    assert names() == ["clip.mp4"]
