"""How the picture moved since the last frame."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import cv2
import numpy as np

from focustrack.picture.edges import Edges
from focustrack.picture.geometry import Size, size_of


@lru_cache(maxsize=8)
def pixel_grid(size: Size) -> np.ndarray:
    return np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))


def sample(values: np.ndarray, positions: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
    """At positions of two channels, or at columns and `rows`."""
    return cv2.remap(values, positions, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True, eq=False)
class Motion:
    """`flow` points from each pixel of `now` to where it was in `before`."""

    before: np.ndarray
    now: np.ndarray
    flow: np.ndarray
    _origins: dict[Size, np.ndarray] = field(default_factory=dict)

    def flow_at(self, size: Size) -> np.ndarray:
        """In the view's pixels. It is smooth, so a smaller map needs only samples of it."""
        return self.flow if size == size_of(self.flow) else cv2.resize(self.flow, size)

    def carry(self, values: np.ndarray) -> np.ndarray:
        """Move a map of the last frame onto this one. It may be any multiple or part of the view's size."""
        size = size_of(values)
        if size not in self._origins:
            self._origins[size] = cv2.scaleAdd(self.flow_at(size), size[0] / self.flow.shape[1], pixel_grid(size))
        return sample(values, self._origins[size])

    def moved(self, edges: Edges) -> Edges:
        """Where those of the last frame are now."""
        shifts = edges.values_in(self.flow) / size_of(self.flow)
        x, y = (np.array([edges.x, edges.y]) - shifts.T).clip(0, 0.9999)
        return Edges(x, y, edges.sigma)

    def carry_back(self, values: np.ndarray) -> np.ndarray:
        """Move a map of this frame, of the view's size, onto the last. The flow is taken to be smooth."""
        return sample(values, pixel_grid(size_of(values)) - self.flow)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.carry(self.before)

    @cached_property
    def error(self) -> np.ndarray:
        return cv2.absdiff(self.predicted, self.now)

    def speed_at(self, x: np.ndarray, y: np.ndarray, size: Size) -> float:
        """The mean at places that are shares of the picture, in the pixels of one of this size."""
        rows, columns = self.flow.shape[:2]
        flow = self.flow[np.minimum(y * rows, rows - 1).astype(int), np.minimum(x * columns, columns - 1).astype(int)]
        return float(np.hypot(flow[:, 0] * size[0] / columns, flow[:, 1] * size[1] / rows).sum() / max(1, len(x)))

    def shift_of(self, centre: np.ndarray, extent: np.ndarray) -> np.ndarray:
        """How far the things in a box have moved. All three are shares of the picture."""
        size = np.array(size_of(self.flow))
        (left, top), (right, bottom) = (np.clip([centre - extent / 2, centre + extent / 2], 0, 0.999) * size).astype(
            int
        )
        return -np.array(cv2.mean(self.flow[top : bottom + 1, left : right + 1])[:2]) / size
