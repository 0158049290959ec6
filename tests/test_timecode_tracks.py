import struct
from fractions import Fraction
from pathlib import Path

import av
import opentimelineio as otio
import pytest
from media import records, shallow_pictures, succeed, write_video
from numbered import read, write_kind
from scipy.ndimage import gaussian_filter

from focustrack.media.location import locate
from focustrack.media.reading.source import VideoSource


def ntsc(base):
    return Fraction(base * 1000, 1001)


def slow_the_track(path, times):
    """Make the timecode count `times` as slowly as the picture, from the same moment, as cameras do."""
    data = bytearray(path.read_bytes())
    if path.suffix == ".mxf":
        for tag, kind in ((b"\x15\x01\0\x08", ">Q"), (b"\x15\x02\0\x02", ">H")):  # the start and the base
            at = 0
            while (at := data.find(tag, at) + 4) > 3:
                struct.pack_into(kind, data, at, struct.unpack_from(kind, data, at)[0] // times)
    else:
        with av.open(path) as container:
            sample = container.streams.data[0].index_entries[0].pos
        struct.pack_into(">I", data, sample, struct.unpack_from(">I", data, sample)[0] // times)
        entry = data.index(b"tmcd", data.rindex(b"stsd"))
        duration, base = struct.unpack_from(">IB", data, entry + 24)
        struct.pack_into(">IB", data, entry + 24, duration * times, base // times)
    path.write_bytes(data)


def label_of(path):
    with av.open(path) as container:
        return container.metadata.get("timecode") or container.streams.video[0].metadata["timecode"]


@pytest.mark.parametrize(
    ("rate", "times", "stored", "meant"),
    [
        (50, 2, "10:00:00:20", "10:00:00:40"),
        (48, 2, "10:00:00:23", "10:00:00:46"),
        (ntsc(48), 2, "10:00:00:20", "10:00:00:40"),
        (ntsc(60), 2, "10:01:00:20", "10:01:00:40"),
        (ntsc(60), 2, "10:01:00;02", "10:01:00;04"),
        (60, 2, "23:59:59:29", "23:59:59:58"),
        (100, 4, "10:00:00:20", "10:00:00:80"),
        (ntsc(120), 4, "10:07:00;29", "10:07:00;116"),
        (50, 1, "10:00:00:20", "10:00:00:20"),
    ],
)
@pytest.mark.parametrize("name", ["h264.mp4", "prores.mov", "h264.mxf"])
def test_a_slower_track_is_counted_at_the_rate_of_the_picture(name, rate, times, stored, meant):
    slow_the_track(path := write_kind(name, range(12), 0, rate, meant), times)
    assert label_of(path) == stored
    with VideoSource(locate(path)) as source:
        assert str(source.clip.timing.timecode) == meant


def test_mattes_markers_and_ranges_follow_a_half_rate_track():
    sharp = shallow_pictures()[0]
    pictures = [sharp] * 10 + [gaussian_filter(sharp, (6, 6, 0))] * 30
    path = write_video("a.mov", pictures, rate=50, prepare=lambda s: s.metadata.update(timecode="10:00:00:40"))
    slow_the_track(path, 2)
    succeed("run", path, "--mask", "m.mov", "--markers", "m.edl", "--markers", "m.otio")
    timeline = otio.adapters.read_from_file("m.otio")
    (marker,) = timeline.tracks[0][0].markers
    first = marker.metadata["focustrack"]["first_frame"]
    assert (label_of("m.mov"), timeline.global_start_time.to_timecode()) == ("10:00:00:40", "10:00:00:40")
    assert marker.marked_range.start_time.to_timecode() == f"10:00:01:{first - 10:02}"
    assert f" 10:00:01:{first - 10:02} " in Path("m.edl").read_text()
    succeed("run", path, "--start", "10:00:00:45", "--end", "10:00:00:48", "--data", "d.jsonl")
    assert [record["frame"] for record in records("d.jsonl")] == [5, 6, 7]


@pytest.mark.parametrize(
    ("rate", "label"),
    [(1, "10:00:07:0"), (8, "10:00:00:5"), (10, "10:00:00:9"), (120, "10:00:00:007"), (240, "10:00:00:200")],
)
def test_labels_with_one_or_three_frame_digits_reach_the_outputs(rate, label):
    path = write_kind("h264.mp4", range(6), 0, rate, label)
    succeed("run", path, "--mask", "m.mov", "--overlay", "o.mp4")
    assert label_of("m.mov") == label_of("o.mp4") == label_of(path) == label
    assert read(path, start=label).numbers == list(range(6))
