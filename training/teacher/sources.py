"""The photos that the teacher learns from, split into those it trains on and those held out."""

import re
import zlib
from pathlib import Path

import cv2
import numpy as np
from photos import Photo, load_library
from teacher.scenes import Cast
from teacher.terms import allowed_files, read_table

ALIKE = 6  # neighbouring files can be frames of one shot, so runs of them are held out together


def split_of(name: str) -> str:
    family, number = re.fullmatch(r"(.*?)(\d+)", name).groups()
    return "held" if zlib.crc32(f"{family}{int(number) // ALIKE}".encode()) % 10 == 0 else "train"


def reviewed_pool(data: Path, labels: Path) -> list[tuple[Photo, dict[str, str]]]:
    """Each reviewed picture whose terms allow training, with its row. The mask is empty where it has none."""
    allowed, pool = set(allowed_files(data)), []
    for row in read_table(Path(__file__).with_name("review.tsv")):
        if row["file"] in allowed:
            path = data / "pool" / row["file"]
            rgb, outline = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), labels / f"{path.stem}.png"
            mask = cv2.imread(str(outline), 0) if outline.exists() else np.zeros(rgb.shape[:2], np.uint8)
            pool.append((Photo(path.stem, rgb, mask), row))
    return pool


def load_cast(data: Path, labels: Path, split: str) -> Cast:
    library = load_library(data)
    labelled, subjects, textured = (
        [photo for photo in photos if split_of(photo.name) == split]
        for photos in (library.labelled, library.subjects, library.deep)
    )
    pool = [(photo, row) for photo, row in reviewed_pool(data, labels) if split_of(photo.name) == split]
    masked = [(photo, row) for photo, row in pool if photo.mask.any()]
    deep = [photo for photo, row in pool if row["state"] == "deep"]
    shallow = [photo for photo, row in masked if row["state"] == "shallow"]
    people = [photo for photo, row in masked if row["cut_out"] == "yes"]
    in_deep = [photo for photo, row in masked if row["state"] == "deep"]
    # The pool is most like film, so it is drawn more often.
    return Cast(labelled + 3 * shallow, subjects, textured + 4 * deep, subjects + 14 * people, textured + 8 * in_deep)
