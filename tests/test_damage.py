import re
from pathlib import Path

import av
import pytest
from media import decoded, focustrack, records
from numbered import COUNT, KINDS, read, write_kind

CANNOT_READ_ON = {"fragments.mp4", "vp8.ivf", "raw.y4m"}
UNEVEN = [tick + 9 * (tick > 20) + (tick > 30) + 30 * (tick > 45) for tick in range(COUNT)]


def wipe(path, start, end):
    data = bytearray(path.read_bytes())
    data[start:end] = bytes(len(data[start:end]))
    path.write_bytes(data)


def wipe_share(path, start, end):
    size = path.stat().st_size
    wipe(path, int(size * start), int(size * end))


def time_in(message):
    return float(re.search(r"at ([\d.]+) s", message)[1])


def packets_of(path):
    with av.open(path) as container:
        return [(packet.pos, packet.size) for packet in container.demux(video=0) if packet.size]


@pytest.mark.parametrize("stretch", [(0.2, 0.25), (0.45, 0.6)])
@pytest.mark.parametrize("name", sorted(KINDS.keys() - CANNOT_READ_ON))
def test_frames_keep_their_places_after_zeros(name, stretch):
    whole = read(path := write_kind(name))
    wipe_share(path, *stretch)
    hurt = read(path)
    assert (hurt.places, hurt.numbers[-10:]) == (whole.places, whole.numbers[-10:])
    assert time_in(hurt.damage) == pytest.approx(stretch[0] * COUNT / 25, abs=0.4)
    late = read(path, start=whole.places[50][1])
    assert (late.places, late.numbers) == (whole.places[50:], whole.numbers[50:])


@pytest.mark.parametrize("name", sorted(CANNOT_READ_ON))
def test_zeros_that_end_the_reading_are_reported(name):
    wipe_share(path := write_kind(name), 0.3, 0.6)
    assert "damaged" in read(path).damage


@pytest.mark.parametrize("lost", [range(3), range(20, 24), range(COUNT - 2, COUNT)], ids=["first", "middle", "last"])
@pytest.mark.parametrize("name", ["prores.mov", "mjpeg.avi", "dnxhr.mxf"])
def test_the_stand_in_is_the_last_good_picture(name, lost):
    packets = packets_of(path := write_kind(name, sound_seconds=0))
    wipe(path, packets[lost[0]][0] - 8 * name.endswith("avi"), sum(packets[lost[-1]]))
    hurt, stand_in = read(path), lost[0] - 1 if lost[0] else lost.stop
    assert hurt.numbers == [stand_in if number in lost else number for number in range(COUNT)]
    assert hurt.places == [(number, round(number / 25, 3)) for number in range(COUNT)]
    assert f"; {len(lost)} frames have stand-ins" in hurt.damage


def test_every_output_keeps_its_numbers():
    wipe_share(path := write_kind("mpeg2.mxf"), 0.4, 0.5)
    result = focustrack("run", path, "--quiet", "--mask", "m.mkv", "--mask", "m/%02d.png", "--data", "d.jsonl")
    assert (result.status, result.err.count("\n")) == (3, 1)
    assert [record["frame"] for record in records("d.jsonl")] == list(range(COUNT))
    assert decoded("m.mkv")[0] == pytest.approx([number / 25 for number in range(COUNT)])
    assert sorted(int(file.stem) for file in Path("m").iterdir()) == list(range(COUNT))


def test_lost_frames_of_a_variable_rate_keep_their_own_times():
    whole = read(path := write_kind("h264.mp4", UNEVEN))
    wipe_share(path, 0.3, 0.6)
    assert read(path).places == whole.places


@pytest.mark.parametrize("name", ["hevc.mp4", "h264.mxf", "h264.m2ts"])
def test_zeros_within_one_frame_are_noticed(name):
    offset, size = packets_of(path := write_kind(name))[24]
    wipe(path, offset + size // 2, offset + size // 2 + 256)
    hurt = read(path)
    assert (len(hurt.places), time_in(hurt.damage)) == (COUNT, pytest.approx(24 / 25, abs=0.1))


def test_damage_outside_the_range_is_no_fault():
    wipe_share(path := write_kind("h264.m2ts"), 0.45, 0.55)
    assert (read(path, end=0.5).damage, read(path, start=2).damage) == (None, None)


def test_a_leap_of_the_clock_beside_damage_is_not_filled():
    path = write_kind("h264.mkv", [tick + 90_000 * (tick >= 36) for tick in range(COUNT)], sound_seconds=0)
    packets = packets_of(path)
    wipe(path, packets[30][0] - 8, packets[32][0])
    hurt = read(path)
    assert (len(hurt.places) <= COUNT, hurt.numbers[-1], "damaged" in hurt.damage) == (True, COUNT - 1, True)


@pytest.mark.parametrize("share", [0.41, 0.93])
@pytest.mark.parametrize("name", KINDS)
def test_a_cut_is_noticed_in_every_container(name, share):
    whole = read(path := write_kind(name))
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share) | 1])
    cut = read(path)
    assert "cut short" in cut.damage
    assert cut.places == whole.places[: len(cut.places)]
    assert len(cut.places) == pytest.approx(share * COUNT, abs=8)


@pytest.mark.parametrize(
    "making",
    [{"sound_seconds": 5}, {"sound_seconds": 1}, {"ticks": range(25, 25 + COUNT)}, {"ticks": UNEVEN}],
    ids=["long sound", "short sound", "late start", "variable rate"],
)
@pytest.mark.parametrize("name", [name for name in KINDS if not name.endswith("mxf")])
def test_healthy_files_are_left_alone(name, making):
    path = write_kind(name, **making)
    for sound in (False, True):
        seen = read(path, sound=sound)
        assert (seen.damage, seen.numbers) == (None, list(range(COUNT)))


def test_an_avi_that_ends_with_dropped_frames_is_whole():
    with av.open(write_kind("mjpeg.avi")) as source, av.open("dropped.avi", "w") as container:
        stream = container.add_stream_from_template(source.streams.video[0])
        stream.time_base = source.streams.video[0].time_base
        empty = av.Packet()
        empty.pts, empty.dts, empty.time_base = 80, 80, stream.time_base
        for packet in [*(packet for packet in source.demux() if packet.size), empty]:
            packet.stream = stream
            container.mux(packet)
    seen = read("dropped.avi")
    assert (seen.damage, seen.numbers) == (None, list(range(COUNT)))


@pytest.mark.parametrize("second", [range(COUNT), range(200, 200 + COUNT)], ids=["restarted", "later"])
def test_joined_transport_streams_are_whole(second):
    parts = [write_kind("h264.ts", ticks, sound_seconds=0).read_bytes() for ticks in (range(COUNT), second)]
    Path("joined.ts").write_bytes(b"".join(parts))
    seen = read("joined.ts")
    assert (seen.damage, seen.numbers) == (None, 2 * list(range(COUNT)))


@pytest.mark.parametrize("into_a_packet", [0, 77])
def test_a_recording_that_begins_between_keyframes_is_whole(into_a_packet):
    path = write_kind("h264.ts")
    path.write_bytes(path.read_bytes()[packets_of(path)[5][0] + into_a_packet :])
    seen, late = read(path), read(path, start=1.2)
    assert (seen.damage, seen.numbers) == (None, list(range(12, COUNT)))
    assert (late.places, late.numbers) == (seen.places[30:], seen.numbers[30:])
