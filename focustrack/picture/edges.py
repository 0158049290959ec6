"""Edges whose blur has been measured."""

from dataclasses import dataclass

import numpy as np

from focustrack.picture.geometry import Box

STRONGEST = 160  # edges make a reading of blur, which is calibrated on this many
DECIDING = 18  # of the narrowest make that reading


@dataclass(frozen=True, eq=False)
class Edges:
    """Strongest first. Positions are shares of the picture within its bars; `sigma` is in source pixels."""

    x: np.ndarray
    y: np.ndarray
    sigma: np.ndarray

    @property
    def blur(self) -> float | None:
        """That of the sharpest part. A few edges are averaged, so that no stray one decides."""
        if len(self.sigma) < 3:
            return None
        count = max(3, min(DECIDING, len(self.sigma) // 4))
        return float(np.sort(self.sigma)[count // 3 : count].mean())

    def narrowest(self, count: int) -> "Edges":
        return self.where(np.argsort(self.sigma)[:count])

    def where(self, chosen: np.ndarray) -> "Edges":
        return Edges(self.x[chosen], self.y[chosen], self.sigma[chosen])

    def values_in(self, layer: np.ndarray) -> np.ndarray:
        """The value at each edge of a map that covers the picture, at any size."""
        return layer[(self.y * layer.shape[0]).astype(int), (self.x * layer.shape[1]).astype(int)]

    def within(self, box: Box, picture: Box) -> "Edges":
        """Both boxes are in the frame's pixels."""
        x, y = picture.x + self.x * picture.width - box.x, picture.y + self.y * picture.height - box.y
        return self.where((x >= 0) & (x < box.width) & (y >= 0) & (y < box.height))
