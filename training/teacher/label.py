"""Label the pool's unreviewed pictures with the shipped large network: a soft mask for each, and states.tsv."""

import argparse
from pathlib import Path

import cv2
import numpy as np
from terms import REVIEW, allowed_files, read_table

from focustrack import Frame, read_photo
from focustrack.methods.best import BestSegmenter
from focustrack.picture.geometry import resize

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds pool and pool.tsv")
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    segmenter = BestSegmenter()
    reviewed = {row["file"] for row in read_table(REVIEW)}
    with (options.out / "states.tsv").open("w", encoding="utf-8") as states:
        print("file", "deep", "soft", sep="\t", file=states)
        for file in sorted(set(allowed_files(options.data)) - reviewed):
            frame = Frame(read_photo(options.data / "pool" / file))
            segmenter.reset()
            found = segmenter.segment(frame)
            mask = np.round(255 * resize(found.score, frame.size)).astype(np.uint8)
            cv2.imwrite(str(options.out / f"{Path(file).stem}.png"), mask)
            print(file, f"{found.deep:.3f}", int(not found.score.any()), sep="\t", file=states, flush=True)
