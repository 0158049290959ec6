import os
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from media import decoded, focustrack, records, refusal
from numbered import number_in, picture, read

from focustrack import DamagedInputError, track

FORMATS = {
    "png": ("png", "rgb24"),
    "jpg": ("mjpeg", "yuvj420p"),
    "tif": ("tiff", "rgb24"),
    "dpx": ("dpx", "gbrp10le"),
    "exr": ("exr", "gbrpf32le"),
}
HARMS = {
    "empty": lambda file: file.write_bytes(b""),
    "truncated": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size * 6 // 10]),
    "junk": lambda file: file.write_bytes(np.random.default_rng(0).bytes(3000)),
    "folder": lambda file: (file.unlink(), file.mkdir()),
    "dead link": lambda file: (file.unlink(), os.symlink("nowhere", file)),
}


def write_sequence(suffix="png", count=8):
    """The numbers gain a digit on the way, so that the order of the names is not theirs."""
    files = [Path(f"shot_{97 + index}.{suffix}") for index in range(count)]
    codec, pixel_format = FORMATS[suffix]
    for index, file in enumerate(files):
        encoder = av.CodecContext.create(codec, "w")
        encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = 128, 64, pixel_format, Fraction(1)
        (packet,) = encoder.encode(av.VideoFrame.from_ndarray(picture(index), "rgb24")) + encoder.encode(None)
        file.write_bytes(packet)
    return files


@pytest.mark.parametrize(
    ("bad", "shown"),
    [([0], "11234567"), ([3], "01224567"), ([7], "01234566"), ([0, 1, 4, 5, 6], "22233337")],
    ids=["first", "middle", "last", "several"],
)
@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_bad_picture_gets_a_stand_in(suffix, harm, bad, shown):
    files = write_sequence(suffix)
    for index in bad:
        HARMS[harm](files[index])
    seen = read(f"shot_%d.{suffix}")
    assert seen.numbers == [int(digit) for digit in shown]
    assert seen.places == [(index, round(index / 24, 3)) for index in range(8)]
    assert (files[bad[0]].name in seen.damage, f"; {len(bad)} frame" in seen.damage) == (True, True)


def test_outputs_keep_the_numbers_of_the_sequence():
    HARMS["empty"](write_sequence()[2])
    result = focustrack("run", "shot_%d.png", "--quiet", "--mask", "m/%d.png", "--mask", "m.mov", "--data", "d.jsonl")
    assert (result.status, result.err.count("\n"), "shot_99.png is empty" in result.err) == (3, 1, True)
    assert sorted(int(file.stem) for file in Path("m").iterdir()) == list(range(97, 105))
    assert [record["frame"] for record in records("d.jsonl")] == list(range(8))
    assert decoded("m.mov")[0] == pytest.approx(np.arange(8) / 24)


def test_a_picture_that_vanishes_during_the_run():
    files, numbers = write_sequence(count=40), []
    frames = track("shot_%d.png")
    files[35].unlink()
    with pytest.raises(DamagedInputError, match=r"shot_132\.png cannot be read"):
        numbers.extend(number_in(frame.rgb) for frame, _ in frames)
    assert numbers == [*range(35), 34, *range(36, 40)]


def test_a_picture_of_another_size_or_format_is_read():
    files = write_sequence()
    cv2.imwrite(str(files[2]), cv2.resize(picture(2), (256, 128)))
    cv2.imwrite(str(files[3]), picture(3)[..., 0].astype(np.uint16) * 257)
    for index in (0, 5):
        files[index].write_bytes(cv2.imencode(".jpg", picture(index))[1].tobytes())
    seen = read("shot_%d.png")
    assert (seen.damage, seen.numbers) == (None, list(range(8)))


@pytest.mark.parametrize(
    ("first", "end", "shown", "damaged"),
    [
        (0, 3, [0, 1, 2], False),
        (2, 5, [2, 2, 4], True),
        (3, 5, [4, 4], True),
        (4, 7, [4, 5, 6], False),
        (7, 9, [6], True),
    ],
)
def test_a_range_meets_only_its_own_bad_pictures(first, end, shown, damaged):
    files = write_sequence()
    for index in (3, 7):
        HARMS["junk"](files[index])
    seen = read("shot_%d.png", start=first / 24, end=end / 24)
    assert (seen.numbers, seen.places[0][0], bool(seen.damage)) == (shown, first, damaged)


def test_a_sequence_with_no_good_picture_is_refused():
    for file in write_sequence():
        HARMS["junk"](file)
    assert "no frame can be decoded" in refusal("run", "shot_%d.png")
