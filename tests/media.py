"""Real encoded files for the tests, and the command as users call it."""

import io
import json
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from fractions import Fraction
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import av
import numpy as np

from focustrack import EventFinder, cli, track
from focustrack.evaluation.metrics import score_mask
from focustrack.evaluation.scenes import REPEATABLE_H264, Shot, Subject, photo, render
from focustrack.picture.geometry import Box

SIZE, FACE_SIZE = (320, 180), (640, 360)
FACE = Box(171, 66, 108, 108)  # in the photo of the astronaut
COMMAND = [sys.executable, "-m", "focustrack"]


def focustrack(*arguments):
    """Run the command in this process, which spares each test the start-up."""
    out, err = io.StringIO(), io.StringIO()
    with mock.patch("sys.argv", ["focustrack", *map(str, arguments)]), redirect_stdout(out), redirect_stderr(err):
        status = cli.run_command()
    return SimpleNamespace(status=status, out=out.getvalue(), err=err.getvalue())


def succeed(*arguments):
    result = focustrack(*arguments)
    assert result.status == 0, result.err
    return result


def refusal(*arguments):
    """The one line of a command that must be refused without writing anything."""
    before = set(Path().rglob("*"))
    result = focustrack(*arguments)
    assert (result.status, result.err.count("\n")) == (2, 1), result.err
    assert set(Path().rglob("*")) == before
    return result.err


def spawn(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **options)


def wait_until(condition):
    deadline = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def cat_shot(seconds, **changes):
    """The subject is left of and above the middle, so any turn or mirroring shows."""
    cat = Subject(photo("chelsea"), 0.0, (0.32, 0.44), (0.42, 0.66), (0.01, 0))
    return Shot(photo("coffee"), seconds, [cat], **{"focus": [(0, 0.0)], **changes})


def person(across, depth=0.0, **more):
    """At the photo's own scale."""
    return Subject(photo("astronaut")[24:348, 60:380], depth, (across, 0.55), (0.5, 0.9), **more)


def face_of(across):
    return FACE._replace(x=round(across * 640 - 160 + FACE.x - 60), y=36 + FACE.y - 24)


@cache
def shallow_scene(count=1, size=SIZE):
    return list(render([cat_shot(count / 25)], size))


def shallow_pictures(count=1, size=SIZE):
    return [picture for picture, _ in shallow_scene(count, size)]


def iou(first, second):
    return score_mask(first, second)["iou"]


def write_video(
    path, pictures, codec="libx264", pix_fmt="yuv420p", rate=25, times=None, sound=None, options=None, prepare=None,
    container_options=None, **tags,
):  # fmt: skip
    """`sound` is a codec and mono samples at 48 kHz. `tags` are set on the encoder."""
    pictures = list(pictures)
    with av.open(f"file:{path}", "w", container_options=container_options or {}) as container:
        audio = container.add_stream(sound[0], 48000, layout="mono") if sound else None  # so video is not stream 0
        defaults = {"crf": "14", "preset": "veryfast", **REPEATABLE_H264} if codec == "libx264" else {}
        stream = container.add_stream(codec, rate, {**defaults, **(options or {})})
        stream.height, stream.width = pictures[0].shape[:2]
        stream.pix_fmt = pix_fmt
        if times:
            stream.codec_context.time_base = Fraction(1, 90000)
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
        if prepare:
            prepare(stream)
        written = 0
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            matrix = {1: "itu709", 9: "bt2020"}.get(tags.get("colorspace"))
            frame = frame.reformat(format=pix_fmt, dst_colorspace=matrix, dst_color_range=tags.get("color_range", 1))
            frame.pts, frame.time_base = (
                (round(times[index] * 90000), Fraction(1, 90000)) if times else (index, 1 / Fraction(rate))
            )
            container.mux(stream.encode(frame))
            if audio and (samples := sound[1][written : round((index + 1) / rate * 48000)]).size:
                chunk = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
                chunk.rate, chunk.time_base = 48000, Fraction(1, 48000)
                chunk.pts = written + (round(times[0] * 48000) if times else 0)
                container.mux(audio.encode(chunk))
                written += samples.size
        for each in container.streams:
            container.mux(each.encode(None))
    return Path(path)


def decoded(path, pixel_format="gray"):
    """Times and pictures."""
    with av.open(f"file:{path}") as container:
        frames = [(frame.time, frame.to_ndarray(format=pixel_format)) for frame in container.decode(video=0)]
    return [when for when, _ in frames], [picture for _, picture in frames]


def masks_in(path):
    return [picture > 127 for picture in decoded(path)[1]]


def records(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def beep(seconds, at):
    clock = np.arange(round(seconds * 48000)) / 48000
    return 0.8 * np.sin(2 * np.pi * 1000 * clock) * ((clock >= at) & (clock < at + 0.1))


def beep_time(path):
    with av.open(f"file:{path}") as container:
        resampler = av.AudioResampler("flt", "mono")
        for frame in container.decode(audio=0):
            for mono in resampler.resample(frame):
                loud = np.flatnonzero(np.abs(mono.to_ndarray()[0]) > 0.3)
                if len(loud):
                    return mono.time + loud[0] / mono.rate
    return None


def events_in(pictures):
    finder = EventFinder()
    for frame, focus in track(write_video("a.mp4", pictures)):
        finder.add(frame, focus)
    return finder.events()
