import os
import re
import resource
import signal
import socket
import struct
import subprocess
import threading
import time
import zlib
from pathlib import Path

import av
import numpy as np
import pytest
from media import beep, decoded, focustrack, records, refusal, shallow_pictures, spawn, succeed, write_video

from focustrack import DamagedInputError, FocustrackError, track
from focustrack.analysis.composer import Composer
from focustrack.media.reading.decoding import Decoder
from focustrack.media.writing.movie import Movie


def names():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.mp4", None, "No such file"),
        ("empty.mp4", b"", "is empty"),
        ("words.mp4", b"not a film\n" * 99, "not a video"),
        ("notes.txt", b"not a film\n" * 999, "not a video"),
        ("A001.R3D", b"\0\0\4\0RED2", "camera RAW"),
        ("A001.braw", b"\0" * 64, "camera RAW"),
        ("two\nlines.mp4", None, "two\\nlines"),
    ],
)
def test_unusable_inputs(name, content, cause):
    if content is not None:
        Path(name).write_bytes(content)
    assert cause in refusal("run", name)
    with pytest.raises(FocustrackError):
        track(name)


def test_audio_only():
    with av.open("song.wav", "w") as container:
        stream = container.add_stream("pcm_s16le", 48000, layout="mono")
        frame = av.AudioFrame.from_ndarray(beep(1, 0)[None].astype(np.float32), "flt", "mono")
        frame.rate = 48000
        container.mux(stream.encode(frame))
    assert "audio only" in refusal("run", "song.wav")


def test_raw_inside_a_mov():
    video = write_video("raw.mov", shallow_pictures(2), "prores_aw", "yuv422p10le")
    video.write_bytes(re.sub(rb"apc[nh]", b"aprn", video.read_bytes()))
    assert "camera RAW" in refusal("run", video)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--mask", "m.avi"], "must end in"),
        (["--cutout", "c.mp4"], "must end in .mov or .png"),
        (["--mask", "m.png"], "%04d"),
        (["--mask", "nowhere/m.mp4"], "does not exist"),
        (["--mask", "m.mp4", "--overlay", "./m.mp4"], "two outputs"),
        (["--mask", "m.mp4", "--data", "old.csv"], "exists"),
        (["--mask", "clip.mp4", "--overwrite"], "is the input"),
        (["--mask", "soft_link.mp4", "--overwrite"], "is the input"),
        (["--mask", "hard_link.mp4", "--overwrite"], "is the input"),
        (["--reframe", "a.mp4", "--aspect", "9x16"], "an aspect is W:H"),
        (["--reframe", "a.mp4", "--aspect", "1:0"], "an aspect is W:H"),
        (["--reframe", "a.mp4", "--aspect", "nan:1"], "an aspect is W:H"),
        (["--hold", "-1"], "hold"),
        (["--hold", "nan"], "hold"),
        (["--method", "magic"], "magic"),
        (["--feather", "nan"], "--feather"),
    ],
)
def test_unusable_outputs_and_options(clip, options, cause):
    Path("old.csv").write_text("mine")
    os.symlink(clip, "soft_link.mp4")
    os.link(clip, "hard_link.mp4")
    assert cause in refusal("run", clip, *options)
    assert Path("old.csv").read_text() == "mine"


def test_standard_input_that_is_the_output_is_not_overwritten():
    clip = write_video("clip.mkv", shallow_pictures(2))
    with open(clip) as source:
        process = spawn("run", "-", "--mask", clip, "--overwrite", stdin=source)
    assert ("is the input" in process.communicate()[1], process.returncode) == (True, 2)


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv", "cut.ts", "cut.avi"])
def test_a_cut_short_file_gives_what_is_readable(name):
    options = {"movflags": "faststart"} if name.endswith("mp4") else {}
    whole = write_video(name, shallow_pictures(40), options={"g": "1"}, container_options=options).read_bytes()
    succeed("run", name, "--data", "whole.jsonl")
    Path(name).write_bytes(whole[: len(whole) * 51 // 100])
    result = focustrack("run", name, "--quiet")
    assert (result.status, result.err.count("\n")) == (3, 1)
    assert float(re.search(r"at ([\d.]+) s", result.err)[1]) == pytest.approx(0.8, abs=0.15)
    assert 19 <= len(decoded("cut.mask.mp4")[0]) == len(records("cut.focus.jsonl")) <= 21


def test_frames_after_damage_are_read_at_their_own_times():
    data = bytearray(write_video("hurt.mp4", shallow_pictures(40), options={"g": "1"}).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 30000] = bytes(30000)
    Path("hurt.mp4").write_bytes(data)
    times = []
    with pytest.raises(DamagedInputError, match=r"at 0\.[78]"):
        times.extend(frame.time for frame, _ in track("hurt.mp4"))
    assert (len(times) > 30, times[-1]) == (True, pytest.approx(1.56))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_playable_outputs_even_while_the_input_is_silent(number):
    video = write_video("long.nut", shallow_pictures(1) * 200, options={"g": "5"})
    with spawn("run", "-", "--mask", "m.mp4", "--overlay", "o.mov", "--data", "-", stdin=subprocess.PIPE) as process:
        threading.Thread(target=process.stdin.buffer.write, args=(video.read_bytes(),), daemon=True).start()
        seen = [process.stdout.readline() for _ in range(180)]
        time.sleep(0.5)
        process.send_signal(number)
        assert process.wait(10) == 130
        seen += process.stdout.readlines()
    assert len(decoded("m.mp4")[0]) == len(decoded("o.mov")[0]) == len(seen)


@pytest.mark.parametrize(
    "output",
    ["--mask=m.mov", "--mask=m.mkv", "--overlay=o.mp4", "--data=d.jsonl", "--cutout=c%d.png", "--report=r.html"],
)
def test_a_full_disk_loses_nothing(clip, output):
    old = Path(output.partition("=")[2].replace("%d", "0"))
    old.write_text("mine")
    before = names()
    process = spawn(
        "run", clip, output, "--overwrite", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
    )
    message = process.communicate(timeout=30)[1]
    assert (process.returncode, message.count("\n"), "File too large" in message) == (1, 1, True), message
    assert (names(), old.read_text()) == (before, "mine")


@pytest.mark.parametrize(("owner", "step"), [(Decoder, "_decode"), (Composer, "compose"), (Movie, "write")])
def test_a_crash_in_any_thread_is_one_line(clip, monkeypatch, owner, step):
    original, calls = getattr(owner, step), iter(range(999))

    def crash_soon(*arguments):
        if next(calls) == 12:
            raise ZeroDivisionError("a planted fault")
        return original(*arguments)

    monkeypatch.setattr(owner, step, crash_soon)
    result = focustrack("run", clip)
    assert (result.status, result.err.count("\n"), "a planted fault" in result.err) == (1, 1, True)
    assert names() == ["clip.mp4"]


def write_huge_png(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    rows = zlib.compress(bytes(side * (1 + side // 8)))
    Path("huge.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    )


@pytest.mark.parametrize("side", [12000, 40000])
@pytest.mark.parametrize("command", [["run"], ["segment", "--out", "masks"]])
def test_frames_past_the_limit_are_refused_under_a_memory_cap(command, side):
    write_huge_png(side)
    process = spawn(*command, "huge.png", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (600 << 20,) * 2))
    message = process.communicate(timeout=30)[1]
    assert (process.returncode, "limit" in message, names()) == (2, True, ["huge.png"]), message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://127.0.0.1:{}/a.ts\n#EXT-X-ENDLIST\n"),
        ("list.mp4", "ffconcat version 1.0\nfile http://127.0.0.1:{}/a.ts\n"),
    ],
)
def test_a_local_playlist_cannot_open_the_network(name, text):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        Path(name).write_text(text.format(listener.getsockname()[1]))
        refusal("run", name)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
