"""A mask as an editor's matte."""

from dataclasses import dataclass

import cv2
import numpy as np

from focustrack.common.errors import check_range
from focustrack.picture.geometry import resize, size_of


@dataclass(frozen=True)
class Shaping:
    """Applied in this order: grow (negative shrinks), feather, invert. Lengths are source pixels."""

    grow: int = 0
    feather: float = 0.0
    invert: bool = False

    def __post_init__(self) -> None:
        check_range("grow", self.grow, -500, 500)
        check_range("feather", self.feather, 0, 500)

    def alpha(self, mask: np.ndarray, black: int = 0, white: int = 255, out: np.ndarray | None = None) -> np.ndarray:
        """Uint8, from `black` to `white`. It is drawn straight into `out` where that can be done."""
        if self.grow:
            away = (~mask if self.grow > 0 else mask).view(np.uint8)
            near = cv2.distanceTransform(away, cv2.DIST_L2, cv2.DIST_MASK_5) <= abs(self.grow)
            mask = near if self.grow > 0 else ~near
        kind = cv2.THRESH_BINARY_INV if self.invert else cv2.THRESH_BINARY
        alpha = cv2.threshold(mask.view(np.uint8), 0, white - black, kind, out)[1]
        alpha += black
        if self.feather:
            step = max(1, int(self.feather / 8))  # a wide blur loses nothing on a smaller picture
            small = resize(alpha, (max(1, alpha.shape[1] // step), max(1, alpha.shape[0] // step)))
            alpha = resize(cv2.GaussianBlur(small, (0, 0), self.feather / 2 / step), size_of(alpha))
        return alpha
