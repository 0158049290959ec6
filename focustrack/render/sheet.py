"""A sheet of several pictures."""

import cv2
import numpy as np

from focustrack.picture.geometry import Size, fit, resize, size_of

SHEET_GREY = (40, 42, 46)  # the ground of a sheet of stages, by which one is known again


def _tile(title: str, picture: np.ndarray, size: Size) -> np.ndarray:
    if picture.ndim == 2:
        values = picture.astype(np.float32)
        low, high = min(0.0, float(values.min())), float(np.quantile(values, 0.995)) or 1.0
        grey = (np.clip((values - low) / (high - low + 1e-9), 0, 1) * 255).astype(np.uint8)
        picture = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    if picture.shape[1] < size[0]:
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST)
    tile = cv2.copyMakeBorder(resize(picture, size), 24, 2, 2, 2, cv2.BORDER_CONSTANT, value=SHEET_GREY)
    return cv2.putText(tile, title, (6, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (235, 235, 235), 1, cv2.LINE_AA)


def sheet(pictures: dict[str, np.ndarray], columns: int = 4, longest: int = 400) -> np.ndarray:
    """Titled tiles, all in the shape of the first. Maps of numbers are stretched to black and white."""
    size = fit(size_of(next(iter(pictures.values()))), longest)
    tiles = [_tile(title, picture, size) for title, picture in pictures.items()]
    tiles += [np.full_like(tiles[0], tiles[0][0, 0])] * (-len(tiles) % columns)
    return np.vstack([np.hstack(tiles[i : i + columns]) for i in range(0, len(tiles), columns)])
