"""Whatever holds pictures is checked or named."""

import json
import os
import shutil
import subprocess
import wave
from pathlib import Path

import av
import numpy as np
from batches import batch, card, clips, lengths, pictures
from hypothesis import given
from hypothesis import strategies as st
from media import COMMAND, write_video
from PIL import Image

from focustrack.media.folders import files_under
from focustrack.media.numbering import find_sequences
from focustrack.media.sequences import Sequence


def save_frames(pattern, numbers, **options):
    Path(pattern).parent.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        Image.fromarray(pictures(1)[0]).save(pattern % number, **options)


def write_sound(path, codec):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 48000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 9600), np.int16), "s16", "mono")
        frame.rate = 48000
        container.mux([*stream.encode(frame), *stream.encode(None)])


def test_videos_are_found_whatever_they_are_called():
    card("day/$work", a=3)
    kinds = {
        "a.m2v": ("m2v", "mpeg2video"), "a.mod": ("mpg", "mpeg2video"), "a.f4v": ("mp4", "libx264"),
        "a.insv": ("mp4", "libx264"), "a.h264": ("h264", "libx264"), "bare": ("h264", "libx264"),
        "stream.dat": ("ts", "libx264"), "notes.txt": ("mkv", "libx264"), "sound.wav": ("mov", "libx264"),
        "photo.jpg": ("mp4", "libx264"), "raw.xml": ("y4m", "rawvideo"),
    }  # fmt: skip
    for name, (suffix, codec) in kinds.items():
        write_video(f"made.{suffix}", pictures(6), codec).rename(f"day/{name}")
    batch("day")
    assert lengths() == {"$work/a.mov": 3} | dict.fromkeys(kinds, 6)


def test_sidecars_sound_playlists_and_pipes_pass_in_silence():
    day = card("day")
    write_video(day / "part.ts", pictures(4))
    texts = {"a.xml": "<a/>", "a.cube": "LUT_3D_SIZE 2\n", "a.md5": "0 a", "empty.txt": "", "a.nfo": "text " * 900}
    texts |= dict.fromkeys(["a.m3u8", "list.mp4"], "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\npart.ts\n")
    for name, text in (texts | {"list": "ffconcat version 1.0\nfile part.ts\n"}).items():
        (day / name).write_text(text)
    for number, suffix in enumerate(["bin", "bim", "cpi", "dat", "db"]):
        (day / f"index.{suffix}").write_bytes(np.random.default_rng(number).bytes(8000))
    Image.fromarray(pictures(1)[0]).save(day / "report.pdf")
    with wave.open("day/a.wav", "wb") as sound:
        sound.setparams((1, 2, 48000, 0, "NONE", ""))
        sound.writeframes(bytes(9600))
    write_sound(day / "a.m4a", "aac")
    write_sound(day / "a.mka", "pcm_s16le")
    os.mkfifo(day / "pipe.mov")
    assert batch(day, "--quiet") == ""
    assert lengths() == {"part.ts": 4}


def test_what_cannot_be_read_is_named_once():
    day = card("day", a=3)
    (day / "cut").write_bytes((day / "a.mov").read_bytes()[:900])
    (day / "empty.m2v").touch()
    (day / "gone").symlink_to("nowhere")
    for name in ("lone.ari", "frames", *(f"A001.{number:07}.ari" for number in range(5))):
        (day / name).write_bytes(b"ARRI\x12\x34\x56\x78" + bytes(99))
    save_frames("day/gap_%02d.png", [1, 2, 4, 5])
    said = batch(day, status=3)
    causes = {"cut": "cut short", "empty.m2v": "empty", "gone": "link", "gap_%02d.png": "gap_03.png"}
    causes |= dict.fromkeys(["lone.ari", "frames", "A001.%07d.ari"], "camera RAW")
    assert set(clips()) == {"a.mov", *causes}
    assert all(cause in clips()[file]["error"] and said.count(clips()[file]["error"]) for file, cause in causes.items())


def test_sequences_are_clips_and_photos_are_named():
    day = card("day", C0001=3, C0002=3, C0003=3)
    save_frames("day/shot_%04d.png", range(1001, 1005))
    save_frames("day/take2/%d.jpg", range(8, 13))
    save_frames("day/fx.%03d_v2.tif", range(3))
    before = set(day.rglob("*.*"))
    save_frames("day/IMG_%04d.JPG", range(1, 5))
    save_frames("day/THMBNL/C%04dT01.JPG", range(1, 4))
    (exif := Image.Exif())[271] = "Maker"
    save_frames("day/holiday-%d.jpg", range(3), exif=exif)
    save_frames("day/poster%d", [1], format="PNG")
    stills = {path.relative_to(day).as_posix() for path in day.rglob("*") if path.is_file() and path not in before}
    assert "left out 11 stills" in batch(day)
    sequences = {file: count for file, count in lengths().items() if "%" in file}
    assert sequences == {"shot_%04d.png": 4, "take2/%d.jpg": 5, "fx.%03d_v2.tif": 3}
    assert set(json.loads(Path("out/summary.json").read_text())["stills"]) == stills
    save_frames("day/shot_%04d.png", [1005])
    assert "5 done earlier" in batch(day)
    assert lengths()["shot_%04d.png"] == 5


@given(st.sampled_from(["", "a", "v2_", "50%_"]), st.integers(1, 9), st.integers(0, 1200), st.integers(3, 30))
def test_a_sequence_is_named_so_that_it_leads_back_to_its_frames(prefix, digits, first, count):
    files = [Path(f"{prefix}{number:0{digits}d}.jp2") for number in range(first, first + count)]
    ((name, frames),) = find_sequences(files, lambda _, frames: len(frames) > 2).items()
    assert [Sequence.parse(name).path(number) for number in frames] == files


def test_links_are_followed_once_and_never_into_the_output():
    day, elsewhere = card("day/A", a=3).parent, card("elsewhere", b=4)
    card("unrelated", c=3)
    links = {"linked": "../elsewhere", "again": "A", "A/loop": "..", "up": "..", "review": "../out"}
    for name, target in links.items():
        (day / name).symlink_to(target)
    batch(day, "--masks")
    (elsewhere / "deep").symlink_to("../out/reports/A")
    batch(day, "--masks")
    assert lengths() == {"A/a.mov": 3, "linked/b.mov": 4}


def test_the_listing_of_a_folder():
    for name in ("top/$a/x", "top/.hidden/x", "top/$RECYCLE.BIN/x", "top/out/x", "top/b"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    Path("top/self").symlink_to("self")
    Path("top/mask").symlink_to("out/x")
    files, unreadable = files_under(Path("top"), Path("top/out"))
    assert (files, list(unreadable)) == ([Path("top/$a/x"), Path("top/b")], [Path("top/self")])
    assert files_under(Path("top/out"), Path("top")).files == [Path("top/out/x")]


def test_an_unreadable_folder_is_named_and_its_results_kept():
    locked = card("day/locked", b=4)
    batch("day")
    card("day", a=3)
    locked.chmod(0)
    # Root obeys permissions only without these capabilities.
    drop = "-dac_override,-dac_read_search"
    humble = [shutil.which("setpriv"), f"--bounding-set={drop}", f"--inh-caps={drop}"] if os.getuid() == 0 else []
    result = subprocess.run([*humble, *COMMAND, "batch", "day", "--out", "out"], capture_output=True, text=True)
    locked.chmod(0o700)
    assert (result.returncode, "locked: cannot be read (Permission denied)" in result.stderr) == (3, True), (
        result.stderr
    )
    assert lengths() == {"a.mov": 3, "locked": None, "locked/b.mov": 4}
    batch("day")
    assert lengths() == {"a.mov": 3, "locked/b.mov": 4}
