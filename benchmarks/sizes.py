"""How well the masks of one shot agree when it is stored at 720p, 1080p and 4K."""

import itertools
import subprocess
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from clips import read_frames
from measures import Figures, NewTracker, iou

SHORT_SIDES = (720, 1080, 2160)
FRAMES = 6
COMPARED_AT = (640, 640)
AGREEING = 0.85


@cache
def scaled(clip: Path, short_side: int) -> bytes:
    """The start of a clip as H.264. It is kept, as encoding takes longer than any method."""
    scale = f"scale={short_side}:{short_side}:force_original_aspect_ratio=increase:force_divisible_by=2"
    options = ["-frames:v", str(FRAMES), "-vf", scale, "-an", "-crf", "20", "-preset", "veryfast", "-threads", "1"]
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.mp4")
        subprocess.run(["ffmpeg", "-v", "error", "-i", clip, *options, copy], check=True)
        return copy.read_bytes()


def masks_at(clip: Path, short_side: int, new_tracker: NewTracker) -> list[np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.mp4")
        copy.write_bytes(scaled(clip, short_side))
        return [focus.small_mask(COMPARED_AT) > 0 for _, focus in new_tracker().follow(read_frames(copy))]


def agreement(clip: Path, new_tracker: NewTracker) -> float:
    """The mean IoU over the frames, for the two sizes that agree least."""
    runs = [masks_at(clip, short_side, new_tracker) for short_side in SHORT_SIDES]
    return min(float(np.mean(list(map(iou, first, second)))) for first, second in itertools.combinations(runs, 2))


def on_sizes(clips: Iterable[Path], new_tracker: NewTracker) -> Figures:
    scores = {clip.stem: agreement(clip, new_tracker) for clip in clips}
    values = np.array(list(scores.values()))
    worst = {name: scores[name] for name in sorted(scores, key=scores.get)[:3]}
    return {"median IoU": np.median(values), f"clips at {AGREEING} or more": np.mean(values >= AGREEING), **worst}
