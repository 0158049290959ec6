"""Store the trunk's features of the labelled photos and of rendered scenes. What is already stored is kept."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from photos import load_photos
from samples import DEEP, SHALLOW
from teacher.scenes import Scenes
from teacher.sources import load_cast, reviewed_pool, split_of
from teacher.store import TRUTH_CELL, UNSURE, inputs_of, save, usual_grid
from teacher.trunk import Trunk

from focustrack.measure.large_network import fitted

WORKERS = 2
HELD_EVERY = 16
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
    casts = {split: load_cast(options.data, options.labels, split) for split in ("train", "held")}
    for seed in range(*options.seeds)[rank::WORKERS]:
        split = "train" if seed // WORKERS % HELD_EVERY else "held"
        scenes = Scenes(casts[split], np.random.default_rng(seed))
        rgb, focus, kind = scenes.shot()
        loose = scenes.maker == "real" and scenes.photo.name.startswith("out_of_focus")
        if kind != SHALLOW or 0.01 < focus.mean() < 0.95:
            path = options.store / split / ("cuhk_regraded" if loose else "rendered") / f"{seed}.npz"
            keep(path, rgb, cv2.convertScaleAbs(focus, alpha=255), kind, scenes.grid)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds cuhk/train, ecssd, pool and pool.tsv")
    parser.add_argument("labels", type=Path, help="folder of the pool's masks; in the first round, none")
    parser.add_argument("store", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, required=True, help="the range of scenes to render")
    torch.multiprocessing.spawn(prepare, (parser.parse_args(),), nprocs=WORKERS)
