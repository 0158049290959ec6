"""The training photos, and the choice of those in ECSSD that are sharp all over."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

TILE = 32


@dataclass(frozen=True)
class Photo:
    name: str
    rgb: np.ndarray
    mask: np.ndarray


@dataclass(frozen=True)
class Library:
    labelled: list[Photo]  # CUHK: the mask is what is in focus
    subjects: list[Photo]  # ECSSD with a sharp object
    deep: list[Photo]  # ECSSD, sharp all over


def load_photos(folder: Path) -> list[Photo]:
    photos = []
    for path in sorted((folder / "images").iterdir()):
        rgb = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
        mask = cv2.imread(str(folder / "masks" / f"{path.stem}.png"), cv2.IMREAD_GRAYSCALE)
        photos.append(Photo(path.stem, rgb, mask))
    return photos


def tile_sharpness(photo: Photo, where: np.ndarray) -> np.ndarray:
    """Fine over coarse peak gradient, for each tile that lies in `where` and holds an edge."""
    grey = cv2.cvtColor(photo.rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    rows, columns = grey.shape[0] // TILE, grey.shape[1] // TILE

    def tiles(picture: np.ndarray) -> np.ndarray:
        return picture[: rows * TILE, : columns * TILE].reshape(rows, TILE, columns, TILE)

    def peak_gradient(sigma: float) -> np.ndarray:
        smooth = cv2.GaussianBlur(grey, (0, 0), sigma)
        gradient = np.hypot(*np.gradient(smooth))
        return tiles(gradient * where).max(axis=(1, 3))

    fine, coarse = peak_gradient(0.5), peak_gradient(2.0)
    usable = (tiles(where).mean(axis=(1, 3)) > 0.6) & (coarse > 2.0)
    return fine[usable] / coarse[usable]


def inside_and_outside(photo: Photo) -> tuple[np.ndarray, np.ndarray]:
    clear = cv2.dilate(photo.mask, np.ones((13, 13))) < 10
    return tile_sharpness(photo, photo.mask > 127), tile_sharpness(photo, clear)


def load_library(data: Path) -> Library:
    photos, subjects, deep = load_photos(data / "ecssd"), [], []
    with ThreadPoolExecutor() as pool:
        sharpness = list(pool.map(inside_and_outside, photos))
    for photo, (inside, outside) in zip(photos, sharpness, strict=True):
        if len(inside) and np.median(inside) < 2.0:
            continue
        subjects.append(photo)
        if len(outside) >= 8 and np.quantile(outside, 0.2) > 2.55:
            deep.append(photo)
    return Library(load_photos(data / "cuhk" / "train"), subjects, deep)
