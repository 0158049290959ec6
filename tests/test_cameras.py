"""FFmpeg's `lavfi` device stands in for a camera, so frames come through the real capture library."""

import errno
import sys
from fractions import Fraction
from types import SimpleNamespace

import av
import pytest
from media import refusal, succeed, wait_until

from focustrack.live.feed import Feed, opener
from focustrack.sources import cameras


@pytest.fixture
def rig(monkeypatch):
    rig = SimpleNamespace(plugged=["Desk Cam", "Studio Cam"], rates={None: 30, "mjpeg": 30}, error=None, opened=[])
    real_open = av.open

    def open_device(url, format, options, **others):
        rig.opened.append((url, options.get("input_format")))
        if rig.error:
            raise OSError(
                rig.error, {errno.EBUSY: "Device or resource busy", errno.EACCES: "Permission denied"}[rig.error]
            )
        graph = f"testsrc2=size={options['video_size']}:rate={rig.rates[options.get('input_format')]}"
        return real_open(f"{graph},format=yuyv422,realtime,trim=end_frame=10", format="lavfi", **others)

    def devices(_):
        return [SimpleNamespace(name=f"/dev/{name[0]}", description=name, media_types=[]) for name in rig.plugged]

    monkeypatch.setattr(av, "open", open_device)
    monkeypatch.setattr(av, "enumerate_input_devices", devices)
    monkeypatch.setitem(cameras.BACKENDS, sys.platform, cameras.BACKENDS["linux"])
    return rig


def test_cameras_are_listed_and_found_by_index_or_name(rig):
    assert succeed("cameras").out == "0  Desk Cam  (/dev/D)\n1  Studio Cam  (/dev/S)\n"
    assert [cameras.find_camera(wanted).index for wanted in (None, "1", "studio", "/dev/D")] == [0, 1, 1, 0]
    assert "fits 2 cameras" in refusal("live", "cam")
    rig.plugged = []
    assert "plug one in" in refusal("live")


@pytest.mark.parametrize(("plain", "mjpeg", "chosen"), [(30, 30, None), (5, 30, "mjpeg"), (15, 15, None)])
def test_mjpeg_is_used_only_where_it_is_faster(rig, plain, mjpeg, chosen):
    rig.rates = {None: plain, "mjpeg": mjpeg}
    with opener("0", (320, 240), Fraction(30))() as source:
        assert (next(iter(source)).rgb.shape, source.clip.rate) == ((240, 320, 3), mjpeg)
    assert rig.opened[-1] == ("/dev/D", chosen)


@pytest.mark.parametrize(
    ("error", "advice"), [(errno.EBUSY, "close the other program"), (errno.EACCES, "`video` group")]
)
def test_a_camera_that_cannot_open_says_what_to_do(rig, error, advice):
    rig.error = error
    assert advice in refusal("live")


def test_an_unplugged_camera_is_awaited_and_no_other_takes_its_place(rig):
    feed = Feed(opener("0", (160, 120), None))
    rig.plugged = ["Studio Cam"]
    feed.start()
    wait_until(lambda: "plug it in again" in feed.problem)
    rig.plugged = ["Studio Cam", "Desk Cam"]
    wait_until(lambda: feed.signal == "live")
    feed.stop()
    assert {url for url, _ in rig.opened} == {"/dev/D"}
