import errno
import itertools
from fractions import Fraction

import pytest
from media import refusal, succeed, wait_until
from webcam import GREY, Machine, Webcam

from focustrack.live.feed import Feed, opener
from focustrack.media.cameras import camera, capture
from focustrack.media.cameras.modes import Offer, choose_mode

HD, FULL_HD, VGA = (1280, 720), (1920, 1080), (640, 480)
NTSC = Fraction(30000, 1001)


@pytest.fixture
def linux(monkeypatch):
    monkeypatch.setattr(camera, "SYSTEM_NAME", "linux")
    return Machine(monkeypatch)


@pytest.fixture(params=["linux", "macos", "windows"])
def machine(request, linux, monkeypatch):
    monkeypatch.setattr(camera, "SYSTEM_NAME", request.param)
    return linux


def test_each_camera_is_listed_once_and_nothing_else_is(machine):
    machine.cameras = [Webcam("Desk Cam", node=2), Webcam("Studio Cam", node=10)]
    assert [line.split("  ")[:2] for line in succeed("cameras").out.splitlines()] == [
        ["0", "Desk Cam"],
        ["1", "Studio Cam"],
    ]
    assert [camera.find_camera(wanted).index for wanted in (None, "1", "studio")] == [0, 1, 1]
    assert "fits 2 cameras" in refusal("live", "cam")
    machine.cameras = []
    assert "plug one in" in refusal("live")


@pytest.mark.parametrize(
    ("modes", "best"),
    [
        ([("yuyv422", HD, 30), ("mjpeg", HD, 30), ("yuyv422", VGA, 30)], 0),
        ([("yuyv422", HD, 10), ("yuyv422", VGA, 30), ("mjpeg", HD, 30)], 2),
        ([("yuyv422", HD, 10), ("yuyv422", VGA, 30)], 1),
        ([("yuyv422", VGA, 15)], 0),
        ([("yuyv422", FULL_HD, 5), ("mjpeg", FULL_HD, 30)], 1),
        ([("yuyv422", HD, 60), ("yuyv422", HD, NTSC)], 1),
        ([("yuyv422", VGA, 30), ("yuyv422", HD, 25)], 1),
        ([("yuyv422", FULL_HD, 24)], 0),
    ],
)
def test_the_best_mode_on_offer_is_opened_and_its_frames_outlive_it(machine, modes, best):
    machine.cameras = [Webcam(modes=modes)]
    with opener(None, None, None)() as source:
        frames = list(itertools.islice(source, 3))
    _, size, rate = modes[best]
    assert [mode for _, mode in machine.opened] == [modes[best]]
    assert (source.clip.picture.size, float(source.clip.timing.rate)) == (size, pytest.approx(rate, abs=0.001))
    assert [frame.time for frame in frames] == pytest.approx([0, 1 / rate, 2 / rate], abs=0.001)
    assert [frame.rgb.mean() for frame in frames] == pytest.approx([GREY] * 3, abs=3)


@pytest.mark.parametrize(
    ("size", "rate", "chosen"), [(FULL_HD, None, 0), ((700, 500), None, 2), (None, Fraction(60), 2), (HD, 15, 1)]
)
def test_a_request_gets_the_nearest_mode(machine, size, rate, chosen):
    modes = [("yuyv422", FULL_HD, 5), ("mjpeg", HD, 30), ("yuyv422", VGA, 60)]
    machine.cameras = [Webcam(modes=modes)]
    opener("0", size, rate)().close()
    assert machine.opened[-1][1] == modes[chosen]


def test_a_range_of_modes_gives_just_what_was_asked():
    mode = choose_mode([Offer(((32, 32), (2592, 1944)), (Fraction(1), Fraction(90)))], rate=Fraction(120))
    assert (mode.size, mode.rate) == (HD, 90)


@pytest.mark.parametrize(
    ("error", "advice"), [(errno.EBUSY, "close the other program"), (errno.EACCES, "`video` group")]
)
def test_a_camera_that_cannot_open_says_what_to_do(linux, error, advice):
    linux.cameras = [Webcam(error=error)]
    assert advice in refusal("live")


@pytest.mark.parametrize("fault", ["silent", "garbled"])
def test_a_camera_that_gives_no_picture_is_refused(linux, monkeypatch, fault):
    monkeypatch.setattr(capture, "SILENCE_SECONDS", 0.3)
    linux.cameras = [Webcam(**{fault: True})]
    assert "close the other program" in refusal("live")


def test_a_camera_that_falls_silent_is_reported_and_recovers(machine, monkeypatch):
    monkeypatch.setattr(capture, "SILENCE_SECONDS", 0.3)
    feed = Feed(opener(None, None, None))
    feed.start()
    machine.cameras[0].silent = True
    wait_until(lambda: feed.signal == "reconnecting")
    machine.cameras[0].silent = False
    wait_until(lambda: feed.signal == "live")
    feed.stop()


@pytest.mark.parametrize("other", ["Studio Cam", "Desk Cam"])
def test_an_unplugged_camera_is_awaited_and_no_other_takes_its_place(linux, other):
    ours, _ = linux.cameras = [Webcam(), Webcam(other, node=2)]
    feed = Feed(opener("0", None, None))
    feed.start()
    linux.cameras.pop(0)
    ours.error = errno.ENODEV
    wait_until(lambda: "plug it in again" in feed.problem)
    linux.cameras.append(Webcam(node=4))
    wait_until(lambda: feed.signal == "live")
    feed.stop()
    assert [url for url, _ in linux.opened] == ["/dev/video0", "/dev/video4"]
