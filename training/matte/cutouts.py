"""Photos whose masks have been given soft edges by closed-form matting (Levin, Lischinski and Weiss 2008)."""

from pathlib import Path

import cv2
import numpy as np
from photos import Photo, load_library
from pymatting import estimate_alpha_cf
from sources import reviewed_pool

UNKNOWN = np.ones((7, 7), np.uint8)
POOL_WEIGHT = 4  # its pictures are larger, and most like film


def softened(photo: Photo, store: Path) -> Photo:
    path = store / f"{photo.name}.png"
    if not path.exists():
        solid = (photo.mask > 127).view(np.uint8)
        trimap = cv2.erode(solid, UNKNOWN) / 2 + cv2.dilate(solid, UNKNOWN) / 2
        alpha = estimate_alpha_cf(photo.rgb / 255, trimap, laplacian_kwargs={"epsilon": 1e-5}, cg_kwargs={"rtol": 1e-3})
        # It leaves a haze where the colours are alike, and there the mask knows better.
        alpha = 0.7 * alpha + 0.3 * cv2.GaussianBlur(photo.mask, (0, 0), 0.7) / 255
        cv2.imwrite(str(path), cv2.convertScaleAbs((1.4 * alpha - 0.2).clip(0, 1), alpha=255))
    return Photo(photo.name, photo.rgb, cv2.imread(str(path), 0))


def load_cutouts(data: Path, labels: Path, store: Path) -> tuple[list[Photo], list[Photo]]:
    """Subjects with their alpha, and photos to put behind them."""
    store.mkdir(parents=True, exist_ok=True)
    library, pool = load_library(data), [photo for photo, _ in reviewed_pool(data, labels)]
    subjects = [softened(photo, store) for photo in library.subjects]
    subjects += POOL_WEIGHT * [softened(photo, store) for photo in pool if 0.03 < photo.mask.mean() / 255 < 0.95]
    return subjects, library.labelled + library.deep + pool
