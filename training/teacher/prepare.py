"""Store the trunk's features of the labelled photos and of rendered scenes. What is already stored is kept."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from photos import load_photos
from samples import DEEP, SHALLOW
from scenes import Scenes
from sources import load_cast, part_of, reviewed_pool, split_of
from teacher.store import TRUTH_CELL, UNSURE, inputs_of, save, usual_grid
from teacher.trunk import Trunk

from focustrack.measure.large_network import fitted, grid_of

WORKERS = 2
HELD_EVERY = 16
SHAPES = (16 / 9, 16 / 9, 16 / 9, 16 / 9, 2.2, 1.5, 4 / 3, 1.0, 0.7)
KINDS = {"shallow": SHALLOW, "deep": DEEP, "plain": UNSURE}


def prepare(rank: int, options: argparse.Namespace) -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    trunk = Trunk()

    def keep(path: Path, rgb: np.ndarray, mask: np.ndarray, kind: int, grid: tuple[int, int]) -> None:
        if not path.exists():
            save(path, **inputs_of(trunk, rgb, grid), truth=fitted(mask, grid, TRUTH_CELL), kind=kind)

    photos = [("cuhk", photo, SHALLOW) for photo in load_photos(options.data / "cuhk" / "train")]
    photos += [("pool", photo, KINDS[row["state"]]) for photo, row in reviewed_pool(options.data, options.labels)]
    for group, photo, kind in photos[rank::WORKERS]:
        mask = np.full_like(photo.mask, 255) if kind == DEEP else photo.mask
        if mask.any():
            path = options.store / split_of(photo.name) / group / f"{photo.name}.npz"
            keep(path, photo.rgb, mask, kind, usual_grid(mask))
    del photos
    cast = load_cast(options.data, options.labels)
    casts = {split: part_of(cast, split) for split in ("train", "held")}
    for seed in range(*options.seeds)[rank::WORKERS]:
        split, rng = "train" if seed // WORKERS % HELD_EVERY else "held", np.random.default_rng(seed)
        grid = grid_of((rng.choice(SHAPES), 1), rng.uniform(400, 560))
        scene = Scenes(casts[split], rng, 16 * grid[0], 16 * grid[1]).scene()
        path = options.store / split / ("cuhk_regraded" if scene.loose else "rendered") / f"{seed}.npz"
        keep(path, scene.rgb, cv2.convertScaleAbs(scene.focus, alpha=255), scene.kind, grid)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds cuhk/train, ecssd, pool and pool.tsv")
    parser.add_argument("labels", type=Path, help="folder of the pool's masks; in the first round, none")
    parser.add_argument("store", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, required=True, help="the range of scenes to render")
    torch.multiprocessing.spawn(prepare, (parser.parse_args(),), nprocs=WORKERS)
