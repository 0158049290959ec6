"""Rendered action with a true mask on every frame: cut-outs that run, swing a limb, turn and cross, and pulls."""

from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from clips import RATE, Labelled, TrueClip, encoded, labelled_photos

from focustrack.evaluation.scenes import Shot, Subject, render

KINDS = ("fast", "turning", "crossing", "pull")
SIZE, SECONDS = (640, 360), 1.6
REPORTING = slice(1, None, 2)  # of ECSSD; the stages were tuned on the other half


def crisp(rgb: np.ndarray, where: np.ndarray) -> bool:
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, coarse = (np.abs(cv2.Laplacian(cv2.GaussianBlur(grey, (0, 0), s), -1))[where].mean() for s in (0.5, 1.5))
    return fine > 5 * coarse


def cut_outs(data: Path, part: slice) -> list[Labelled]:
    """Sharp objects of some size that their photos hold whole."""
    return [
        (rgb, mask)
        for rgb, mask in labelled_photos(data / "ecssd", part)
        if mask.mean() > 0.15 and mask[0].sum() + mask[:, [0, -1]].sum() < 10 and crisp(rgb, mask)
    ]


def actor(rng: np.random.Generator, photo: Labelled, depth: float, start: float, speed: float, **pose: float) -> list:
    """A cut-out, and a limb of its own stuff that swings out of it."""
    left, top, width, height = cv2.boundingRect(photo[1].view(np.uint8))
    rgb, mask = (part[top : top + height, left : left + width] for part in photo)
    scale = min(rng.uniform(0.7, 0.9) * SIZE[1] / height, 0.42 * SIZE[0] / width, 1.3)
    extent, velocity = np.array([width, height]) * scale / SIZE, (speed, rng.uniform(-0.04, 0.04))
    hertz = rng.uniform(0.6, 1.3)
    body = Subject(rgb, depth, (start, 0.58), tuple(extent), velocity, np.float32(mask), hertz=hertz, **pose)
    stuff = rgb[height // 4 : -height // 4, 2 * width // 5 : -2 * width // 5]
    return [Subject(stuff, depth, (start, 0.36), (0.055, 0.5), velocity, swing=70, hertz=hertz), body]


def shot(kind: str, photos: list[Labelled], rng: np.random.Generator) -> Shot:
    first, second, place = (photos[index] for index in rng.choice(len(photos), 3, replace=False))
    way, focus, pan = rng.choice((-1, 1)), [(0.0, 0.0)], rng.uniform(-0.08, 0.08)
    if kind == "fast":
        pan = way * rng.uniform(0, 0.25)
        subjects = actor(rng, first, 0, 0.5 - 0.3 * way, pan + way * rng.uniform(0.25, 0.42), swing=10)
    elif kind == "turning":
        subjects = actor(rng, first, 0, 0.5, pan + rng.uniform(-0.1, 0.1), swing=14, turn=60)
    elif kind == "crossing":
        subjects = actor(rng, first, 0, 0.5 - 0.2 * way, pan + 0.22 * way, swing=5)
        subjects += actor(rng, second, rng.choice((-0.7, 0.7)), 0.5 + 0.3 * way, pan - 0.4 * way, swing=5)
    else:
        subjects = actor(rng, first, 0, 0.5 - 0.24 * way, pan, swing=5)
        subjects += actor(rng, second, 0.55, 0.5 + 0.24 * way, pan, swing=5)
        start = rng.uniform(0.5, 0.9)
        focus = list(zip((start, start + rng.uniform(0.05, 0.4)), rng.permutation([0.0, 0.55]), strict=True))
    return Shot(
        place[0], SECONDS, subjects, focus, rng.uniform(7, 12) if kind == "pull" else rng.uniform(4, 10), (pan, 0)
    )


def action(photos: list[Labelled], seed: int) -> TrueClip:
    """Each frame is the mean of two of four exposures, as a film camera's shutter gives."""
    exposures = render([shot(KINDS[seed % len(KINDS)], photos, np.random.default_rng(seed))], SIZE, 4 * RATE, 4, seed)
    pictures, truths = [], []
    while four := list(islice(exposures, 4)):
        pictures.append(cv2.addWeighted(four[0][0], 0.5, four[1][0], 0.5, 0))
        truths.append(four[0][1])
    return TrueClip(encoded(pictures), truths)
