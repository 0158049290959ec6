"""The examples in the README, the docs and demos/ are run as they stand."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from media import shallow_pictures, shallow_scene, succeed, write_video
from PIL import Image
from webcam import Machine

from focustrack.media.cameras import camera

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        block for page in PAGES for block in re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]


# `live` runs until it is stopped, and has tests of its own.
COMMANDS = {line for block in blocks("sh") for line in block.splitlines() if re.match("focustrack (?!live)", line)}


@pytest.fixture
def files(clip, monkeypatch):
    monkeypatch.setattr(camera, "SYSTEM_NAME", "linux")
    Machine(monkeypatch)
    for folder in ("photos", "truth", "dailies"):
        Path(folder).mkdir()
    picture, truth = shallow_scene()[0]
    for name in ("photos/cat.jpg", "photo.jpg", "shot_0001.png", "shot_0002.png"):
        Image.fromarray(picture).save(name)
    Image.fromarray(truth).save("truth/cat.png")
    write_video(
        "take.mov", shallow_pictures(1) * 60, prepare=lambda stream: stream.metadata.update(timecode="14:03:22:00")
    )
    shutil.copy(clip, "dailies")


@pytest.mark.parametrize("command", sorted(COMMANDS))
def test_commands(files, command):
    result = succeed(*shlex.split(command, comments=True)[1:])
    assert result.out or result.err


@pytest.mark.parametrize("program", blocks("python"), ids=range(len(blocks("python"))))
def test_python(files, program, capsys):
    exec(program, {"__name__": "__main__"})
    assert capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["follow_regions.py", "clip.mp4"], "shallow  region 1"),
        (["sharpest_frame.py", "clip.mp4", "still.png"], "with a blur of 0."),
        (["similar_photos.py", "photo.jpg", "shot_0001.png"], r"picture\n0\.0\d  shot_0001.png +0\.0\d  shot_0001.png"),
        (["mask_video.py", "clip.mp4", "m.mov", "o.mp4"], "320x180 at 25 fps, about 20 frames"),
        (["list_events.py", "clip.mp4"], "0 events"),
        (["opencv_loop.py", "clip.mp4", "peaking.png"], "is shallow"),
        (["camera_meter.py", "0.1"], r"0\.\d\d s  blank"),
    ],
)
def test_demos(files, arguments, expected, capsys, monkeypatch):
    demo = ROOT / "demos" / arguments[0]
    monkeypatch.setattr(sys, "argv", arguments)
    runpy.run_path(demo)
    assert re.search(expected, capsys.readouterr().out)
    assert len(demo.read_text().splitlines()) < 30


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
