"""The network of the best quality. docs/model-card.md says how it was trained."""

from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from focustrack.common.threads import usable_cores
from focustrack.measure.network import Look, open_session
from focustrack.measure.trunk import find_trunk, read_trunk
from focustrack.picture.geometry import Size, fit
from focustrack.picture.pixels import Pixels

PATCH, CELL = 14, 24  # pixels to the side of a patch, in the trunk's picture and in the detailed one
PATCHES = 720
MOST_ENLARGED = 1.5  # more would look like blur
MOST_THREADS = 4


def grid_of(size: tuple[float, float], patches: float) -> Size:
    """Columns and rows for about so many patches in this shape."""
    scale = min((patches / (size[0] * size[1])) ** 0.5, patches / 4 / max(size))
    return max(2, round(size[0] * scale)), max(2, round(size[1] * scale))


def fitted(picture: np.ndarray, grid: Size, cell: int) -> np.ndarray:
    size = grid[0] * cell, grid[1] * cell
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if size[0] < picture.shape[1] else cv2.INTER_CUBIC)


def detailed_picture(pixels: Pixels, patches: int = PATCHES) -> np.ndarray:
    width, height = pixels.size
    grid = grid_of(pixels.size, min(patches, width * height * (MOST_ENLARGED / CELL) ** 2))
    return fitted(pixels.small_rgb(fit(pixels.size, 2 * CELL * max(grid))), grid, CELL)


def feeds_of(detailed: np.ndarray) -> dict[str, np.ndarray]:
    grid = detailed.shape[1] // CELL, detailed.shape[0] // CELL
    return {"rgb": fitted(detailed, grid, PATCH)[None], "detailed": detailed[None]}


@cache
def _session(trunk: Path, device: str) -> Any:
    return open_session("best.onnx", device, min(usable_cores(), MOST_THREADS), read_trunk(trunk))


class LargeNetwork:
    def __init__(self, device: str = "cpu") -> None:
        self._session = _session(find_trunk(), device)

    def __call__(self, detailed: np.ndarray, mirrored: bool = False) -> Look:
        """The cue is a third of the size."""
        focus, shot = self._session.run(None, feeds_of(cv2.flip(detailed, 1) if mirrored else detailed))
        return Look(cv2.flip(focus[0, 0], 1) if mirrored else focus[0, 0], shot[0])
