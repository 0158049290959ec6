"""Every command makes the same of what a file holds."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import av
import numpy as np
import pytest
import tifffile
from batches import batch, card, clips, lengths, pictures
from media import beep, focustrack, records, refusal, succeed, write_video
from PIL import Image


def write_raw_tiff(name):
    with tifffile.TiffWriter(name) as file:
        file.write(pictures(1)[0], subfiletype=1, subifds=1)
        file.write(np.zeros((90, 160), np.uint16), photometric="cfa")


@pytest.fixture
def disguised_raw(in_empty_folder):
    Path("day").mkdir()
    for name in ("renamed.tif", *(f"shot_{number}.tif" for number in range(3))):
        write_raw_tiff(f"day/{name}")
    heads = {"red.mov": b"\0\0\4\0RED2", "sigma": b"FOVb", "lantern.bin": b"MLVI", "pentax.PEF": b""}
    for name, head in heads.items():
        Path("day", name).write_bytes(head + bytes(200))
    return ["renamed.tif", "shot_%d.tif", *heads]


def test_run_knows_raw_by_its_content(disguised_raw):
    assert [name for name in disguised_raw if "is camera RAW" not in refusal("run", f"day/{name}")] == []


def test_batch_knows_raw_by_its_content(disguised_raw):
    Path("day/sensor.raw").write_bytes(bytes(200))
    batch("day", status=3)
    named = {file for file, clip in clips().items() if "is camera RAW" in clip["error"]}
    assert named == {*disguised_raw, "sensor.raw"}


def test_a_name_does_not_make_raw_of_what_can_be_read():
    day = card("day")
    write_video("made.h264", pictures(4)).rename(day / "stream.raw")
    Image.fromarray(pictures(1)[0]).save(day / "developed.dng", "JPEG")
    batch(day)
    assert lengths() == {"stream.raw": 4}
    succeed("run", day / "developed.dng", "--data", "data.jsonl")
    assert len(records("data.jsonl")) == 1


def test_batch_names_stills_that_cannot_be_decoded():
    day = card("day", a=3)
    heads = {"scan": b"II\xbc\1", "layers": b"8BPS\0\1", "art": b"gimp xcf v011", "logo": b"<svg/>", "cut.ico": b""}
    for name, head in heads.items():
        (day / name).write_bytes(head + bytes(200))
    batch(day)
    assert set(json.loads(Path("out/summary.json").read_text())["stills"]) == set(heads)


def test_segment_names_damaged_videos_and_passes_over_sound():
    day = card("day", a=3)
    whole = write_video("made.mkv", pictures(3)).read_bytes()
    (day / "cut").write_bytes(whole[:30])
    (day / "empty.insv").touch()
    Image.fromarray(pictures(1)[0]).save(day / "photo.mp4", "PCX")
    with av.open("day/sound.mp4", "w") as container:
        stream = container.add_stream("aac", 48000, layout="mono")
        frame = av.AudioFrame.from_ndarray(beep(0.2, 0)[None].astype(np.float32), "flt", "mono")
        frame.rate = 48000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    result = focustrack("segment", day, "--out", "out", "--quiet")
    lines = {Path(line.split()[1]).name: "is a video" in line for line in result.err.splitlines()}
    assert lines == dict.fromkeys(["a.mov", "cut", "empty.insv"], True)
    assert (result.status, os.listdir("out")) == (3, ["photo.png"])


@pytest.mark.parametrize("source", ["clip.mkv", "pipe"])
def test_a_video_is_read_whole_and_without_the_photo_libraries(source):
    data = write_video("clip.mkv", pictures(4)).read_bytes()
    if source == "pipe":
        os.mkfifo(source)
        threading.Thread(target=Path(source).write_bytes, args=[data], daemon=True).start()
    command = [sys.executable, "-X", "importtime", "-m", "focustrack", "run", source, "--data", "data.jsonl"]
    said = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stderr
    imported = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    assert (imported & {"av", "PIL", "tifffile"}, len(records("data.jsonl"))) == ({"av"}, 4)
