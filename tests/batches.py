"""Small cards of footage, and what a batch makes of them."""

import json
from pathlib import Path

from media import focustrack, shallow_pictures, write_video

SMALL = (160, 90)


def pictures(count):
    return shallow_pictures(12, SMALL)[:count]


def card(folder, **clips):
    """Each clip is NAME.mov, and is known by its number of frames."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, count in clips.items():
        write_video(Path(folder, f"{name}.mov"), pictures(count))
    return Path(folder)


def batch(folder, *options, status=0):
    result = focustrack("batch", folder, "--out", "out", "--workers", "1", *options)
    assert result.status == status, result.err
    return result.err


def clips():
    listed = json.loads(Path("out/summary.json").read_text())["clips"]
    by_file = {clip["file"]: clip for clip in listed}
    assert len(by_file) == len(listed)
    return by_file


def lengths():
    return {file: clip.get("frames") for file, clip in clips().items()}


def stored(folder="out/reports"):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}
