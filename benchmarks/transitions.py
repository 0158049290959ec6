"""Flashes, dissolves, fades and wipes made from real shots, against the changes of shot that are found."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from clips import RATE, encoded, read_frames

from focustrack import Tracker
from focustrack.methods.base import Segmentation
from focustrack.picture.frame import Frame

SIZE = (400, 224)
MARGIN = 20  # plain frames before and after
Footage = list[np.ndarray]
Made = tuple[Footage, range]  # and the frames of which one must start a shot, if any


@dataclass(frozen=True)
class Edit:
    frames: list[Frame]
    change: range


class NoMethod:
    """Shots are found without the mask, so none need be made."""

    def segment(self, frame: Frame) -> Segmentation:
        return Segmentation(np.zeros((8, 8), np.float32), reuse_for=1.0)

    def reset(self) -> None:
        pass


def read_shot(path: Path) -> Footage:
    return [frame.pixels.small_rgb(SIZE) for frame in read_frames(path)]


def played(shot: Footage, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` frames from a random start, running backwards where the shot is too short."""
    there_and_back, start = shot + shot[-2:0:-1], rng.integers(max(1, len(shot) - count))
    return np.array([there_and_back[(start + i) % len(there_and_back)] for i in range(count)], np.float32)


def _flashed(picture: np.ndarray, rng: np.random.Generator, style: int) -> np.ndarray:
    """Pure white, black, nearly blown out, or blown out in a band of rows."""
    lit = picture * rng.uniform(1.5, 4) + rng.uniform(60, 170)
    if style == 3:
        height = int(rng.uniform(0.25, 0.75) * len(picture))
        top = rng.choice([0, rng.integers(len(picture) - height), len(picture) - height])
        return np.concatenate([picture[:top], lit[top : top + height], picture[top + height :]])
    return (np.full_like(picture, 255), np.zeros_like(picture), lit)[style]


def flashes(first: Footage, _: Footage, rng: np.random.Generator) -> Made:
    pictures, style, length = played(first, 3 * MARGIN, rng), rng.integers(4), rng.integers(1, 6)
    for start in MARGIN + np.arange(rng.integers(1, 4)) * (length + rng.integers(1, 5)):
        pictures[start : start + length] = [_flashed(part, rng, style) for part in pictures[start : start + length]]
    return list(pictures), range(0)


def cut(first: Footage, second: Footage, rng: np.random.Generator) -> Made:
    return [*played(first, MARGIN, rng), *played(second, MARGIN, rng)], range(MARGIN, MARGIN + 1)


def flash_at_a_cut(first: Footage, second: Footage, rng: np.random.Generator) -> Made:
    pictures, style = cut(first, second, rng)[0], rng.integers(3)
    start, stop = MARGIN - rng.integers(3), MARGIN + rng.integers(1, 4)
    pictures[start:stop] = [_flashed(picture, rng, style) for picture in pictures[start:stop]]
    return pictures, range(start, stop + 1)


def _gradual(mix: Callable[[np.ndarray, np.ndarray, float], np.ndarray], shortest: float, longest: float) -> Callable:
    def make(first: Footage, second: Footage, rng: np.random.Generator) -> Made:
        length = round(RATE * np.exp(rng.uniform(np.log(shortest), np.log(longest))))
        shares = np.clip((np.arange(length + 2 * MARGIN) - MARGIN + 1) / (length + 1), 0, 1)
        old, new = (played(shot, len(shares), rng) for shot in (first, second))
        return list(map(mix, old, new, shares)), range(MARGIN, MARGIN + length + 2)

    return make


def _dissolve(old: np.ndarray, new: np.ndarray, share: float) -> np.ndarray:
    return cv2.addWeighted(old, 1 - share, new, share, 0)


def _fade(old: np.ndarray, new: np.ndarray, share: float) -> np.ndarray:
    return cv2.addWeighted(old, max(0, 1 - 2 * share), new, max(0, 2 * share - 1), 0)


def _wipe(old: np.ndarray, new: np.ndarray, share: float) -> np.ndarray:
    edge = round(share * old.shape[1])
    return np.hstack([new[:, :edge], old[:, edge:]])


def exposure(first: Footage, _: Footage, rng: np.random.Generator) -> Made:
    """A fade-in, and then a sudden or slow change by up to two stops."""
    keys = np.cumsum([0, rng.integers(5, 25), 10, rng.choice([1, 5, 20])])
    gains = np.interp(np.arange(keys[-1] + MARGIN), keys, [0, 1, 1, 2 ** rng.uniform(-1, 1)])
    return [picture * gain for picture, gain in zip(played(first, len(gains), rng), gains, strict=True)], range(0)


def pan_and_zoom(first: Footage, _: Footage, rng: np.random.Generator) -> Made:
    pictures = played(first, int(rng.integers(30, 90)), rng)
    zooms, corners = rng.uniform(1, 2.5, 2), rng.uniform(0, 1, (2, 2))
    for index, share in enumerate(np.clip(np.linspace(-0.3, 1.3, len(pictures)), 0, 1)):
        zoom, corner = (ends[0] + share * (ends[1] - ends[0]) for ends in (zooms, corners))
        pictures[index] = cv2.warpAffine(pictures[index], np.c_[zoom * np.eye(2), (1 - zoom) * corner * SIZE], SIZE)
    return list(pictures), range(0)


KINDS = {
    "cut": cut,
    "flashes": flashes,
    "flash at a cut": flash_at_a_cut,
    "dissolve, 0.25 to 1 s": _gradual(_dissolve, 0.25, 1),
    "dissolve, 1 to 3 s": _gradual(_dissolve, 1, 3),
    "fade through black": _gradual(_fade, 0.4, 3),
    "wipe": _gradual(_wipe, 0.4, 2),
    "exposure": exposure,
    "pan and zoom": pan_and_zoom,
}


def edits(shots: list[Footage], kind: str, count: int) -> Iterator[Edit]:
    """Every third one is letterboxed."""
    for seed in range(count):
        rng = np.random.default_rng([seed, *kind.encode()])
        first, second = rng.choice(len(shots), 2, replace=False)
        pictures, change = KINDS[kind](shots[first], shots[second], rng)
        bars = [(0, 0) if seed % 3 else (32, 32), (0, 0), (0, 0)]
        stored = (np.pad(picture.clip(0, 255).astype(np.uint8), bars) for picture in pictures)
        yield Edit(encoded(stored, int(rng.integers(20, 31))), change)


def score_edits(made: Iterator[Edit]) -> Counter[str]:
    """`doubled` counts further changes within a transition, and `false` those outside any."""
    counts = Counter(found=0, missed=0, doubled=0, false=0)
    for edit in made:
        tracker = Tracker(NoMethod())
        starts = np.flatnonzero(np.diff([tracker.update(frame).shot for frame in edit.frames])) + 1
        within = sum(start in edit.change for start in starts.tolist())
        missed = bool(edit.change) and not within
        counts.update(found=within > 0, missed=missed, doubled=max(0, within - 1), false=len(starts) - within)
    return counts
