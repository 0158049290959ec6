"""Render and store examples for the matting networks. Each seed is one file, and those that exist are kept."""

import argparse
from pathlib import Path

import numpy as np
from matte.composites import Composites
from matte.cutouts import load_cutouts
from sources import split_of

PER_FILE = 100

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds cuhk/train, ecssd, pool and pool.tsv")
    parser.add_argument("labels", type=Path, help="folder of the reviewed pictures' masks")
    parser.add_argument("store", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 82), help="the first two are held out")
    options = parser.parse_args()
    cutouts = load_cutouts(options.data, options.labels, options.store / "alpha")
    for seed in range(*options.seeds):
        split = "held" if seed < 2 else "train"
        if not (path := options.store / f"{split}{seed}.npz").exists():
            subjects, places = ([photo for photo in photos if split_of(photo.name) == split] for photos in cutouts)
            maker = Composites(subjects, places, np.random.default_rng(seed))
            rgb, alpha, exact = map(np.stack, zip(*(maker.example() for _ in range(PER_FILE)), strict=True))
            np.savez(path, rgb=rgb, alpha=alpha, exact=exact)
