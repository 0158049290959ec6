"""The photos that the networks learn from, split into those trained on and those held out."""

import json
import re
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from photos import Photo, load_library, tile_sharpness
from scenes import Cast
from terms import REVIEW, allowed_files, read_table

from focustrack.methods.guided import GuidedSegmenter
from focustrack.picture.arrays import ArrayPixels

DOUBT, SURE_FACE = 0.15, 0.8
MILDLY_BLURRED = 0.88  # the sharpness of the ground over that of the subject
ALIKE = 6  # neighbouring files can be frames of one shot, so runs of them are held out together


def split_of(name: str) -> str:
    family, number = re.fullmatch(r"(.*?)(\d+)", name).groups()
    return "held" if zlib.crc32(f"{family}{int(number) // ALIKE}".encode()) % 10 == 0 else "train"


def reviewed_pool(data: Path, labels: Path) -> list[tuple[Photo, dict[str, str]]]:
    """Each reviewed picture whose terms allow training, with its row. The mask is empty where it has none."""
    allowed, pool = set(allowed_files(data)), []
    for row in read_table(REVIEW):
        if row["file"] in allowed:
            path = data / "pool" / row["file"]
            rgb, outline = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), labels / f"{path.stem}.png"
            mask = cv2.imread(str(outline), 0) if outline.exists() else np.zeros(rgb.shape[:2], np.uint8)
            pool.append((Photo(path.stem, rgb, mask), row))
    return pool


def taught_pool(data: Path, taught: Path) -> tuple[list[Photo], list[Photo]]:
    """The pictures that the large network is sure are shallow, with its masks, and those that it is sure are deep."""
    shallow, deep = [], []
    for row in read_table(taught / "states.tsv"):
        name = Path(row["file"]).stem
        rgb = cv2.imread(str(data / row["file"]), cv2.IMREAD_COLOR_RGB)
        photo = Photo(name, rgb, cv2.imread(str(taught / f"{name}.png"), 0))
        if float(row["deep"]) > 1 - DOUBT and row["file"].startswith("pool"):  # ECSSD's are chosen by their edges
            deep.append(photo)
        elif float(row["shallow"]) > 1 - DOUBT and photo.mask.max() > 127:
            shallow.append(photo)
    return shallow, deep


def sorted_by_ground(deep: list[Photo], faces: dict[str, list[dict]]) -> tuple[list[Photo], list[Photo]]:
    """The pictures that still count as deep, and with their subjects' masks those whose ground can be blurred.

    Labels miss mild blur behind a person, so such pictures are dropped. A picture that is seen both as it is and with
    its ground a little blurred teaches that the blur makes a shot shallow, and not what it shows.
    """
    segmenter, kept, paired = GuidedSegmenter(), [], []

    def subject_and_ratio(photo: Photo) -> tuple[np.ndarray, float]:
        cue = segmenter.look(ArrayPixels(photo.rgb), mirrored=False, second=False).cue
        subject = cv2.resize(cue, photo.mask.shape[::-1]) > 0
        inside = tile_sharpness(photo, subject)
        outside = tile_sharpness(photo, cv2.dilate(subject.view(np.uint8), np.ones((13, 13))) == 0)
        comparable = len(inside) >= 4 and len(outside) >= 12
        return subject, np.median(outside) / np.median(inside) if comparable else np.nan

    with ThreadPoolExecutor() as pool:
        measured = list(pool.map(subject_and_ratio, deep))
    for photo, (subject, ratio) in zip(deep, measured, strict=True):
        has_face = bool(faces.get(photo.name))
        if not (has_face and ratio < MILDLY_BLURRED):
            kept += [photo] * (1 + has_face)
        if ratio > MILDLY_BLURRED and subject.mean() < 0.7:
            paired += [Photo(photo.name, photo.rgb, cv2.blur(subject * np.uint8(255), (3, 3)))] * (1 + 2 * has_face)
    return kept, paired


def read_faces(data: Path) -> dict[str, list[dict]]:
    rows = map(json.loads, (data / "faces.jsonl").read_text(encoding="utf-8").splitlines())
    return {Path(row["file"]).stem: [face for face in row["faces"] if face["score"] > SURE_FACE] for row in rows}


def load_cast(data: Path, labels: Path, taught: Path | None = None) -> Cast:
    library, pool = load_library(data), reviewed_pool(data, labels)
    masked = [(photo, row) for photo, row in pool if photo.mask.any()]
    deep = [photo for photo, row in pool if row["state"] == "deep"]
    shallow = [photo for photo, row in masked if row["state"] == "shallow"]
    people = [photo for photo, row in masked if row["cut_out"] == "yes"]
    in_deep = [photo for photo, row in masked if row["state"] == "deep"]
    more_shallow, more_deep = taught_pool(data, taught) if taught else ([], [])
    all_sharp = {photo.name for photo in library.deep}
    more_shallow = [photo for photo in more_shallow if photo.name not in all_sharp]
    deep, paired = sorted_by_ground(deep + more_deep, read_faces(data))
    # The pool is most like film, and its reviewed pictures the surest, so they are drawn more often.
    return Cast(
        labelled=library.labelled,
        subjects=library.subjects,
        deep=library.deep + 3 * deep,
        shallow=library.labelled + 5 * shallow + 2 * more_shallow,
        people=library.subjects + 14 * people,
        in_deep=library.deep + 8 * in_deep + 3 * paired,
        plain=[photo for photo, row in masked if row["state"] == "plain"],
    )


def part_of(cast: Cast, split: str) -> Cast:
    return Cast(**{name: [p for p in photos if split_of(p.name) == split] for name, photos in vars(cast).items()})
