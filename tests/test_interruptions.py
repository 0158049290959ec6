import os
import pty
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest
from media import COMMAND, decoded, focustrack, records, shallow_pictures, spawn, succeed, wait_until, write_video

from focustrack.media.writing import places
from focustrack.media.writing.staging import Staging

ENDINGS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


def names():
    return sorted(path.name for path in Path().iterdir())


@contextmanager
def under_way(*options, **process_options):
    """A run that has written many frames and is waiting for more."""
    video = write_video("long.nut", shallow_pictures(1) * 200, options={"g": "5"}).read_bytes()
    with spawn("run", "-", "--cutout", "c_%04d.png", *options, stdin=subprocess.PIPE, **process_options) as process:

        def feed():
            with suppress(OSError, ValueError):
                process.stdin.buffer.write(video)

        threading.Thread(target=feed, daemon=True).start()
        wait_until(lambda: list(Path().glob(".focustrack-partial-*/c_0030.png")))
        yield process


@pytest.mark.parametrize("number", ENDINGS)
def test_an_interrupted_run_replaces_nothing(number):
    mine = ["m.mp4", "d.jsonl", "d.partial.jsonl", "c_0000.png", "c_0999.png"]
    for name in mine:
        Path(name).write_text("mine")
    with under_way("--mask=m.mp4", "--data=d.jsonl", "--overlay=o.mov", "--overwrite", "--quiet") as process:
        process.send_signal(number)
        assert process.wait(20) == 130
        message = process.stderr.read()
    assert [Path(name).read_text() for name in mine] == ["mine"] * 5
    count = len(list(Path().glob("c_*.partial.png")))
    assert 30 < count == len(decoded("m.partial.mp4")[0]) == len(decoded("o.mov")[0])
    assert count == len(records("d.partial-2.jsonl"))
    assert message.count("\n") == 1
    assert all(name in message for name in ("m.partial.mp4", "d.partial-2.jsonl", "c_%04d.partial.png"))


@pytest.mark.parametrize("data", ["d.jsonl", "-"])
def test_closing_the_terminal_keeps_the_outputs(data):
    window, terminal = pty.openpty()
    os.set_blocking(window, False)

    def read_window():
        while not closed.wait(0.005):
            with suppress(OSError):
                os.read(window, 65536)
        os.close(window)

    def attach():
        os.setsid()
        os.close(os.open(name, os.O_RDWR))

    closed, name = threading.Event(), os.ttyname(terminal)
    threading.Thread(target=read_window, daemon=True).start()
    with under_way("--mask=m.mp4", "--data", data, stdout=terminal, stderr=terminal, preexec_fn=attach) as process:
        os.close(terminal)
        closed.set()
        assert process.wait(20) == 130
    assert len(decoded("m.mp4")[0]) == len(list(Path().glob("c_*.png"))) > 30


def test_under_nohup_a_run_goes_on():
    with under_way("--data=d.jsonl", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as process:
        process.send_signal(signal.SIGHUP)
        wait_until(lambda: list(Path().glob(".focustrack-partial-*/c_0170.png")))
        process.stdin.close()
        assert process.wait(20) == 0
    assert len(records("d.jsonl")) == 200


def test_closing_the_terminal_keeps_a_recording(clip):
    with spawn("live", clip, "--no-open", "--loop") as process:
        control = process.stdout.readline().strip().replace("/?", "/control?")
        wait_until(lambda: httpx.post(control, json={"record": True}).json().get("recorded_seconds"))
        process.send_signal(signal.SIGHUP)
        assert process.wait(10) == 0
    (mask,), (data,) = Path().glob("live-*.mask.mp4"), Path().glob("live-*.focus.jsonl")
    assert len(decoded(mask)[0]) == len(records(data)) > 0


@pytest.mark.parametrize("source", ["-", "fifo"])
@pytest.mark.parametrize(
    ("command", "status"),
    [
        ([*COMMAND, "run"], 130),
        ([*COMMAND, "live"], 0),
        ([sys.executable, "-c", "import sys, focustrack; focustrack.track(sys.argv[1])"], -signal.SIGINT),
    ],
    ids=["run", "live", "python"],
)
def test_ctrl_c_ends_the_wait_for_a_silent_pipe(command, status, source):
    os.mkfifo("fifo")
    usual = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen([*command, source], stdin=subprocess.PIPE, preexec_fn=usual) as process:
        watched = psutil.Process(process.pid)
        wait_until(lambda: any("libavformat" in part.path for part in watched.memory_maps()))
        wait_until(lambda: watched.cpu_percent(0.5) < 3)
        process.send_signal(signal.SIGINT)
        time.sleep(0.1)
        assert process.wait(10) == status
    assert names() == ["fifo"]


@pytest.mark.parametrize(
    ("output", "held", "kept"), [("m.mp4", "m.mp4", "m.new.mp4"), ("m_%02d.png", "m_07.png", "m_%02d.new.png")]
)
def test_a_file_that_windows_has_open_costs_neither_version(clip, monkeypatch, output, held, kept):
    succeed("run", clip, "--mask", output, "--invert")
    before, replace = {path: path.read_bytes() for path in Path().iterdir()}, os.replace

    def replace_unless_open(source, target):
        if Path(target).name == held:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_unless_open)
    monkeypatch.setattr(places, "PATIENCE", ())
    result = focustrack("run", clip, "--mask", output, "--overwrite")
    assert (result.status, result.err.count("\n"), kept in result.err) == (1, 1, True)
    assert {path: path.read_bytes() for path in before} == before
    assert len(decoded(kept)[0]) == 20


def test_a_file_that_appears_during_a_run_is_left_alone():
    with pytest.raises(Exception, match=r"a\.new\.csv"), Staging() as staging:
        staging.file(Path("a.csv")).write_text("ours")
        Path("a.csv").write_text("theirs")
    assert {name: Path(name).read_text() for name in names()} == {"a.csv": "theirs", "a.new.csv": "ours"}


def test_outputs_are_made_in_a_folder_of_ordinary_rights():
    """On Windows a file keeps the rights of the folder that it was made in."""
    Path("ordinary").mkdir()
    with Staging() as staging:
        assert staging.file(Path("a.csv")).parent.stat().st_mode == Path("ordinary").stat().st_mode
