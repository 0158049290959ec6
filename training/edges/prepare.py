"""Render and store examples for the edge network. Each seed is one file, and those that exist are kept."""

import argparse
from pathlib import Path

import cv2
import numpy as np
from edges.frames import SIZE, Frames, Spoiled
from numpy.random import Generator
from photos import load_photos
from sources import reviewed_pool, split_of

from focustrack.measure.edge_blur import edge_blur
from focustrack.measure.edge_network import EdgeNetwork
from focustrack.measure.edges import REACH, edge_candidates
from focustrack.picture.matrices import BT709
from focustrack.picture.pixels import YuvPixels

PER_FILE, NARROWEST, OTHERS = 250, 20, 12
STRONGEST = 140


def labelled(rng: Generator, frame: Spoiled) -> tuple[np.ndarray, np.ndarray] | None:
    """Patches, and for each the least and the most that sigma can be, and whether it is a graphic: NaN if unsure."""
    points, across = (part[:STRONGEST] for part in edge_candidates(frame.luma))
    if len(points) < NARROWEST + OTHERS:
        return None
    points = (points + rng.uniform(-3, 3, points.shape) * rng.random()).clip(0, np.subtract(SIZE, 1)).astype(np.float32)
    order = np.argsort(edge_blur(frame.luma, points, across, REACH, 5))
    chosen = [*order[:NARROWEST], *rng.choice(order[NARROWEST:], OTHERS, replace=False)]
    points, across, zoom = points[chosen], across[chosen], SIZE[0] / frame.clean.shape[1]
    own = zoom * edge_blur(frame.clean, (points + 0.5) / np.float32(zoom) - 0.5, across, REACH, 5)
    at = points[:, 1].astype(int), points[:, 0].astype(int)
    unknown = np.isinf(own) | (cv2.dilate(frame.lights, np.ones((9, 9)))[at] > 10)
    least = np.hypot(np.where(unknown, 0.5 * zoom, 0.85 * own), frame.added)
    most = np.where(unknown | frame.moved, 2.5 * least + 5, np.hypot(1.15 * own, frame.added))
    near, around = np.zeros((2, len(points)), bool)
    if frame.graphics is not None:
        change = cv2.morphologyEx(frame.graphics, cv2.MORPH_GRADIENT, np.ones((3, 3))) > (20, 0.12)
        away = cv2.distanceTransform(np.uint8(~change.any(axis=2)), cv2.DIST_L2, 3)[at]
        near, around = away < 4, away < 9
    truths = np.stack([least, most, np.where(around & ~near, np.nan, near)], 1)
    return EdgeNetwork(YuvPixels([frame.luma], BT709)).patches(*((points + 0.5) / SIZE).T), truths.astype(np.float32)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds cuhk/train, ecssd, pool and pool.tsv")
    parser.add_argument("labels", type=Path, help="folder of the reviewed pictures' masks")
    parser.add_argument("fonts", type=Path, help="folder of TrueType fonts")
    parser.add_argument("store", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 62), help="the first two are held out")
    options = parser.parse_args()
    options.store.mkdir(parents=True, exist_ok=True)
    photos = load_photos(options.data / "cuhk" / "train") + load_photos(options.data / "ecssd")
    photos += 3 * [photo for photo, _ in reviewed_pool(options.data, options.labels)]
    for seed in range(*options.seeds):
        split, rng, rows = "held" if seed < 2 else "train", np.random.default_rng(seed), []
        if not (path := options.store / f"{split}{seed}.npz").exists():
            frames = Frames([p for p in photos if split_of(p.name) == split], sorted(options.fonts.rglob("*.ttf")), rng)
            while len(rows) < PER_FILE:
                if found := labelled(rng, frame := frames.frame()):
                    rows.append((*found, np.float32([frame.smeared, frame.enlarged])))
            np.savez(
                path, **dict(zip(("patches", "truths", "kinds"), map(np.stack, zip(*rows, strict=True)), strict=True))
            )
