import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from media import cat_shot, decoded, focustrack, refusal, shallow_pictures, spawn, succeed, wait_until, write_video

from focustrack.evaluation.scenes import render

ODD_NAME = '<b>50% #1 & "x"?.MP4'


@pytest.fixture(scope="module")
def stored_day(tmp_path_factory):
    day = tmp_path_factory.mktemp("day")
    for folder in ("A", "B", ".trash"):
        (day / folder).mkdir()
    miss = cat_shot(2, focus=[(0.76, 0.0), (0.8, -0.9), (1.36, -0.9), (1.4, 0.0)])
    write_video(day / "A/take.mov", shallow_pictures(40))
    write_video(
        day / "B/take.mov",
        [p for p, _ in render([miss], (480, 270))],
        prepare=lambda s: s.metadata.update(timecode="14:03:22:10"),
    )
    write_video(day / ODD_NAME, shallow_pictures(20))
    for junk in ("A/._take.mov", "A/take.xml", ".trash/old.mov"):
        (day / junk).write_text("junk")
    return day


@pytest.fixture
def day(stored_day):
    return Path(shutil.copytree(stored_day, "day"))


def summary(out="out"):
    return json.loads(Path(out, "summary.json").read_text())


def made_at():
    return {
        path.parent.relative_to("out/reports").as_posix(): path.stat().st_mtime_ns
        for path in Path("out").rglob("report.html")
    }


def test_a_day_with_one_bad_clip(day, browser):
    (day / "broken.mp4").write_text("junk")
    before = sorted(day.rglob("*"))
    assert focustrack("batch", day, "--out", "out", "--masks").status == 3
    assert sorted(day.rglob("*")) == before
    clips = {clip["file"]: clip for clip in summary()["clips"]}
    assert (summary()["version"], set(clips)) == (1, {"A/take.mov", "B/take.mov", ODD_NAME, "broken.mp4"})
    assert (clips["A/take.mov"]["error"], clips["A/take.mov"]["events"]) == (None, [])
    assert clips["B/take.mov"]["events"] == [
        {
            "kind": "soft",
            "first_frame": 20,
            "last_frame": 34,
            "timecode": "14:03:23:05",
            "end_timecode": "14:03:23:19",
            # A disc of radius 9.45 has the variance of a Gaussian of 4.7, and the half-height width of one of 6.9.
            "blur": pytest.approx(5.8, abs=1.1),
        }
    ]
    assert clips["broken.mp4"]["error"].startswith("broken.mp4: not a video")
    assert len(decoded("out/reports/B/take.mov/mask.mp4")[0]) == 50
    with browser.new_page() as page:
        page.goto(Path("out/index.html").resolve().as_uri())
        assert page.inner_text("td.file").strip() == "B/take.mov"
        page.get_by_role("link", name=ODD_NAME).click()
        assert page.inner_text("h1") == ODD_NAME


def test_a_second_run_does_only_what_is_unfinished_or_changed(day):
    process = spawn("batch", day, "--out", "out", "--workers", "1")
    wait_until(lambda: list(Path().glob("out/reports/*/result.json")))
    process.kill()
    process.communicate()  # returns once the worker has gone too
    finished = made_at()[ODD_NAME]
    succeed("batch", day, "--out", "out")
    first = made_at()
    assert (len(first), first[ODD_NAME], list(Path("out/reports").rglob(".focustrack-partial*"))) == (3, finished, [])
    shutil.copy(day / "B/take.mov", day / "A/take.mov")
    assert "2 done earlier" in succeed("batch", day, "--out", "out").err
    assert [name for name, when in made_at().items() if when != first[name]] == ["A/take.mov"]
    assert list(Path("out/reports/A/take.mov").glob("report.*.html")) == [
        Path("out/reports/A/take.mov/report.earlier-1.html")
    ]
    succeed("batch", day, "--out", "out", "--soft-above", "30")
    assert [clip["events"] for clip in summary()["clips"]] == [[]] * 3


def test_a_killed_local_worker_costs_no_clip(day):
    process = spawn("batch", day, "--out", "out")
    wait_until(lambda: Path("out/reports").exists())
    next(child for child in psutil.Process(process.pid).children() if "spawn_main" in " ".join(child.cmdline())).kill()
    assert process.wait(60) == 0
    assert [clip["frames"] for clip in summary()["clips"]] == [20, 40, 50]


def test_folders_that_are_not_ours_are_left_alone(day):
    assert "footage folder" in refusal("batch", day, "--out", day / "out")
    day.rename("reports")
    assert "footage folder" in refusal("batch", "reports", "--out", ".", "--overwrite")
    Path("site").mkdir()
    Path("site/index.html").write_text("mine")
    assert "not from a batch" in refusal("batch", "reports", "--out", "site")
    assert "no video files" in refusal("batch", "site", "--out", "out")


def test_dask_with_a_killed_worker_gives_the_local_summary(day):
    from distributed import Client, LocalCluster

    succeed("batch", day, "--out", "local")
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster, Client(cluster) as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=60)
            pids = client.run(os.getpid)
            process = spawn("batch", day, "--out", "out", "--scheduler", cluster.scheduler_address)
            wait_until(lambda: any(client.processing().values()))
            os.kill(next(pids[name] for name, tasks in client.processing().items() if tasks), signal.SIGKILL)
            assert process.wait(90) == 0, process.stderr.read()
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert summary() == summary("local")
