"""Label ECSSD and the pool's unreviewed pictures with the large network: a soft mask for each, and states.tsv."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from runs import DEVICE
from teacher.network import SHIPPED, Teacher
from terms import REVIEW, allowed_files, read_table

from focustrack.measure.large_network import PATCHES
from focustrack.picture.geometry import resize, size_of

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds ecssd, pool and pool.tsv")
    parser.add_argument("out", type=Path)
    parser.add_argument("--teacher", type=Path, default=SHIPPED, help="the exported large network")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    torch.backends.cudnn.enabled = False  # it would plan afresh for each photo's shape
    teacher = Teacher(options.teacher).to(DEVICE).eval()
    unreviewed = set(allowed_files(options.data)) - {row["file"] for row in read_table(REVIEW)}
    paths = [*(options.data / "pool" / file for file in unreviewed), *(options.data / "ecssd" / "images").iterdir()]
    with (options.out / "states.tsv").open("w", encoding="utf-8") as states:
        print("file", "shallow", "deep", "soft", sep="\t", file=states)
        for path in sorted(paths):
            rgb = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
            seen = teacher.look_at_photo(rgb, PATCHES)
            mask = np.round(255 * resize(seen.focus[0].sigmoid().numpy(), size_of(rgb))).astype(np.uint8)
            cv2.imwrite(str(options.out / f"{path.stem}.png"), mask)
            chances = (f"{chance:.3f}" for chance in seen.shot.softmax(0))
            print(path.relative_to(options.data).as_posix(), *chances, sep="\t", file=states)
