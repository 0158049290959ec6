"""Growing, feathering and inverting a mask or a matte."""

from dataclasses import dataclass

import cv2
import numpy as np

from focustrack.common.errors import check_range
from focustrack.picture.geometry import resize, size_of

RING_POINTS = 12


@dataclass(frozen=True)
class Shaping:
    """Applied in this order: grow (negative shrinks), feather, invert. Lengths are source pixels."""

    grow: int = 0
    feather: float = 0.0
    invert: bool = False
    hard_cutout: bool = False  # cut along the mask, not the matte

    def __post_init__(self) -> None:
        check_range("grow", self.grow, -500, 500)
        check_range("feather", self.feather, 0, 500)

    def mask(self, mask: np.ndarray, black: int = 0, white: int = 255, out: np.ndarray | None = None) -> np.ndarray:
        """Uint8, from `black` to `white`. It is drawn straight into `out` where that can be done."""
        if self.grow:
            away = (~mask if self.grow > 0 else mask).view(np.uint8)
            near = cv2.distanceTransform(away, cv2.DIST_L2, cv2.DIST_MASK_5) <= abs(self.grow)
            mask = near if self.grow > 0 else ~near
        kind = cv2.THRESH_BINARY_INV if self.invert else cv2.THRESH_BINARY
        levels = cv2.threshold(mask.view(np.uint8), 0, white - black, kind, out)[1]
        levels += black
        return self._feathered(levels)

    def matte(self, alpha: np.ndarray) -> np.ndarray:
        """From 0 to 1, as `alpha` is."""
        alpha = _grown(alpha, self.grow)
        if self.feather:
            alpha = (self._feathered(alpha) * 1.00002 - 1e-5).clip(0, 1)  # rounding must not thin what is solid
        return 1 - alpha if self.invert else alpha

    def _feathered(self, levels: np.ndarray) -> np.ndarray:
        if not self.feather:
            return levels
        step = max(1, int(self.feather / 8))  # a wide blur loses nothing on a smaller picture
        small = resize(levels, (max(1, levels.shape[1] // step), max(1, levels.shape[0] // step)))
        return resize(cv2.GaussianBlur(small, (0, 0), self.feather / 2 / step), size_of(levels))


def _grown(alpha: np.ndarray, by: int) -> np.ndarray:
    """Rings of a few points, each half as wide as the last, add up to a disc at a fraction of its cost."""
    left = round(abs(by))
    while left:
        radius = (left + 1) // 2
        angles = np.arange(RING_POINTS) * 2 * np.pi / RING_POINTS
        rows, columns = np.fix(np.multiply([np.sin(angles), np.cos(angles)], radius + 0.3)).astype(int) + radius
        ring = np.zeros((2 * radius + 1,) * 2, np.uint8)
        ring[rows, columns] = ring[radius, radius] = 1
        alpha, left = (cv2.dilate if by > 0 else cv2.erode)(alpha, ring), left - radius
    return alpha
