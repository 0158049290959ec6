"""Test material with known truth, encoded as H.264 and read back as the product reads it."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from focustrack import Video
from focustrack.evaluation.scenes import Shot, Subject, photo, render, write_clip
from focustrack.media.photos.read import read_photo
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Size

RATE = 25
PAN_FRAMES, PAN_STEP = 24, 2  # a photo, and pixels a frame
PULL_START, PULL_END, PULL_FRAMES = 20, 35, 55
SUBJECTS = ("chelsea", "astronaut", "coffee", "camera")
BACKDROPS = ("rocket", "brick", "grass", "gravel")
Labelled = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class TrueClip:
    frames: list[Frame]
    truths: list[np.ndarray]


def labelled_photos(folder: Path, chosen: slice = slice(None)) -> Iterator[Labelled]:
    for path in sorted((folder / "images").iterdir())[chosen]:
        yield read_photo(path), read_photo(folder / "masks" / f"{path.stem}.png")[..., 0] > 127


def read_frames(path: Path, end: float | None = None) -> list[Frame]:
    with Video(path, end=end, threads=1, sound=False) as source:
        return list(source)


def encoded(pictures: Iterable[np.ndarray], crf: int = 23) -> list[Frame]:
    with tempfile.TemporaryDirectory() as folder:
        write_clip(Path(folder, "clip.mp4"), pictures, RATE, crf)
        return read_frames(Path(folder, "clip.mp4"))


def filmed(shots: list[Shot], size: Size = (640, 360), seed: int = 0) -> TrueClip:
    pictures, truths = zip(*render(shots, size, RATE, noise=3, seed=seed), strict=True)
    return TrueClip(encoded(pictures), list(truths))


def pans(photos: Iterable[Labelled]) -> TrueClip:
    """A slow pan over each photo, with a cut between each two."""
    size = 576, 416
    speed = PAN_STEP * RATE / size[0]
    return filmed([Shot(rgb, PAN_FRAMES / RATE, pan=(speed, 0), backdrop_truth=truth) for rgb, truth in photos], size)


def two_subjects(rng: np.random.Generator) -> tuple[np.ndarray, list[Subject]]:
    names, sides = rng.choice(SUBJECTS, 2, replace=False), rng.permutation([0.27, 0.73])
    subjects = [
        Subject(
            photo(name),
            depth,
            (side, rng.uniform(0.45, 0.58)),
            (rng.uniform(0.28, 0.38), rng.uniform(0.55, 0.8)),
            tuple(rng.uniform(-0.02, 0.02, 2)),
        )
        for name, side, depth in zip(names, sides, (0.0, 0.5), strict=True)
    ]
    return photo(rng.choice(BACKDROPS)), subjects


def pull(seed: int) -> TrueClip:
    """Focus moves from one drifting subject to another."""
    rng = np.random.default_rng(seed)
    backdrop, subjects = two_subjects(rng)
    focus = list(zip((PULL_START / RATE, PULL_END / RATE), rng.permutation([0.0, 0.5]), strict=True))
    return filmed([Shot(backdrop, PULL_FRAMES / RATE, subjects, focus, rng.uniform(10, 18))], seed=seed)
