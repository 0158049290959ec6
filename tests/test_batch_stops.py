"""Signals, kills, crashes and rival runs."""

import os
import signal
import threading
from pathlib import Path

import psutil
import pytest
from batches import batch, card, clips, lengths, pictures, stored
from media import focustrack, spawn, wait_until, write_video

from focustrack.jobs.batch.workers import map_locally


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    folder = card(tmp_path_factory.mktemp("day"), a=3)
    write_video(folder / "long.mov", pictures(12) * 150)
    return folder


def start(day, *options):
    return spawn("batch", day, "--out", "out", "--workers", "1", *options, start_new_session=True)


def first_is_listed():
    return Path("out/summary.json").exists() and lengths()["a.mov"] == 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=lambda n: n.name)
def test_an_interrupted_batch_leaves_a_true_index(day, number):
    process = start(day)
    wait_until(first_is_listed)
    os.killpg(process.pid, number)
    said = process.communicate(timeout=30)[1]
    if number != signal.SIGKILL:
        assert (process.returncode, said.count("\n"), "1 of 2 clips left" in said) == (130, 1, True), said
        assert not list(Path("out").rglob(".focustrack-partial*"))
    assert clips()["a.mov"]["error"] is None
    assert clips()["long.mov"] == {
        "file": "long.mov",
        "error": "long.mov: not checked yet",
        "events": [],
        "checked": False,
        "verdict": "unknown",
    }
    assert "1 not checked yet" in Path("out/index.html").read_text()


def test_ctrl_c_while_workers_load_keeps_earlier_results_and_marks_them():
    batch(card("card", a=3), "--masks")
    first = stored()
    process = start("card", "--soft-above", "9")
    wait_until(lambda: any("spawn_main" in " ".join(c.cmdline()) for c in psutil.Process(process.pid).children()))
    os.killpg(process.pid, signal.SIGINT)
    said = process.communicate(timeout=30)[1]
    assert (process.returncode, said.count("\n")) == (130, 1), said
    assert stored() == first
    assert (clips()["a.mov"]["checked"], clips()["a.mov"]["earlier"]) == (False, True)
    assert "1 done earlier" in batch("card")


def test_a_second_run_at_once_is_refused_until_the_first_is_gone(day):
    process = start(day)
    try:
        wait_until(first_is_listed)
        process.send_signal(signal.SIGSTOP)
        rival = focustrack("batch", card("card", b=4), "--out", "out")
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    assert (rival.status, rival.err.count("\n"), "another batch" in rival.err) == (2, 1, True)
    batch("card")
    assert lengths() == {"a.mov": 3, "long.mov": None, "b.mov": 4}


def test_a_call_that_kills_its_process_costs_only_itself():
    harmless, fatal = signal.SIGCHLD, signal.SIGKILL
    done = map_locally(_signal_self, [harmless, fatal, signal.SIGURG], threading.Event())
    assert done == {harmless: harmless, fatal: None, signal.SIGURG: signal.SIGURG}


def _signal_self(number):
    signal.raise_signal(number)
    return number
