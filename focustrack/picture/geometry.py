"""Sizes, boxes and resizing."""

from typing import NamedTuple

import cv2
import numpy as np

Size = tuple[int, int]  # width, height
Point = tuple[float, float]
WORKING_SIDE = 330


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def holds(self, point: Point) -> bool:
        return 0 <= point[0] - self.x < self.width and 0 <= point[1] - self.y < self.height

    def point_at(self, shares: "Point | np.ndarray") -> Point:
        return self.x + float(shares[0]) * self.width, self.y + float(shares[1]) * self.height

    def shares_of(self, point: Point) -> np.ndarray:
        return np.subtract(point, self[:2]) / self[2:]

    def window(self, centre: Point, size: Size) -> "Box":
        """A box of this size within it, as near to `centre` as fits."""
        width, height = max(1, min(size[0], self.width)), max(1, min(size[1], self.height))
        x = min(max(round(centre[0] - width / 2), self.x), self.x + self.width - width)
        y = min(max(round(centre[1] - height / 2), self.y), self.y + self.height - height)
        return Box(x, y, width, height)


def size_of(picture: np.ndarray) -> Size:
    return picture.shape[1], picture.shape[0]


def resize(picture: np.ndarray, size: Size) -> np.ndarray:
    """Halve, then interpolate: close to area averaging, at a fraction of its cost."""
    while size_of(picture) != size:
        width, height = size_of(picture)
        picture = cv2.resize(picture, (max(size[0], width // 2), max(size[1], height // 2)))
    return picture


def fit(size: Size, longest: int) -> Size:
    """`size`, made smaller if its longer side is over `longest`."""
    scale = min(1.0, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def true_shape(size: Size, pixel_aspect: float) -> Size:
    """In square pixels. One side is stretched and neither shrinks, so no detail is lost."""
    return round(size[0] * max(pixel_aspect, 1)), round(size[1] / min(pixel_aspect, 1))


def working_size(size: Size, side: float = WORKING_SIDE) -> Size:
    """About `side` squared pixels in multiples of 32. Enlarging looks like blur, so it is limited."""
    scale = min(side / (size[0] * size[1]) ** 0.5, 1.1, 4 * side / max(size))
    return 32 * max(2, round(size[0] * scale / 32)), 32 * max(2, round(size[1] * scale / 32))


def placed(inside: np.ndarray, box: Box, size: Size) -> np.ndarray:
    """A map of a box, with zeros round it up to `size`."""
    if size_of(inside) == size:
        return inside
    whole = np.zeros(size[::-1], inside.dtype)
    whole[box.slices] = inside
    return whole


def signed_depth(score: np.ndarray, most: float) -> np.ndarray:
    """Cells inside the outline of a score, and negative outside it. Beside the outline it runs on smoothly."""
    inside = (score > 0.5).view(np.uint8)
    inward, outward = (np.maximum(cv2.distanceTransform(side, cv2.DIST_L2, 3) - 1, 0) for side in (inside, 1 - inside))
    return (inward - outward + 2 * score - 1).clip(-most, most)
