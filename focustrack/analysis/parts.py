"""The connected parts of a mask. They are labelled on a small copy, and described in source pixels."""

import math
from functools import partial

import cv2
import numpy as np

from focustrack.picture.edges import Edges
from focustrack.picture.focus import Region
from focustrack.picture.geometry import Box, Size, placed, size_of

MOST_PARTS = 32
LEAST_SHARE = 5e-4


class Parts:
    """`mask` covers `picture` within a frame of `size`, and has `area` pixels set."""

    def __init__(self, mask: np.ndarray, area: int, picture: Box, size: Size, thumbnail: np.ndarray) -> None:
        self._mask, self._picture, self._size = mask, picture, size
        grid = min(picture.width, 2 * thumbnail.shape[1]), min(picture.height, 2 * thumbnail.shape[0])
        small = cv2.resize(mask.view(np.uint8), grid, interpolation=cv2.INTER_NEAREST_EXACT)
        _, labels, self._stats, self._centres = cv2.connectedComponentsWithStatsWithAlgorithm(
            small, 8, cv2.CV_16U, cv2.CCL_SPAGHETTI
        )
        areas = self._stats[1:, cv2.CC_STAT_AREA]
        self._labels = [int(i) + 1 for i in np.argsort(-areas)[:MOST_PARTS] if areas[i] >= LEAST_SHARE * small.size]
        self._zoom, self._cell_area = np.array(picture[2:]) / grid, area / max(1, areas.sum())
        # The outline runs between the cells, so each part also owns the free ones beside it.
        self._owners = cv2.dilate(labels, np.ones((3, 3), np.uint8))
        tiny = cv2.resize(labels, size_of(thumbnail), interpolation=cv2.INTER_NEAREST_EXACT)
        self.shapes = [(tiny == label).view(np.uint8) for label in self._labels]  # largest first

    def regions(self, ids: list[int], edges: Edges) -> tuple[Region, ...]:
        owner = edges.values_in(self._owners)
        regions = []
        for label, identity in zip(self._labels, ids, strict=True):
            x, y = (self._picture[:2] + (self._centres[label] + 0.5) * self._zoom - 0.5).tolist()
            area = round(float(self._stats[label, cv2.CC_STAT_AREA] * self._cell_area))
            blur = edges.where(owner == label).blur
            regions.append(Region(identity, self._box(label), (x, y), area, blur, partial(self._cut_out, label)))
        return tuple(regions)

    def region_at(self, box: Box, ids: list[int]) -> int | None:
        """The id of the part that holds most of a box, if it holds half."""
        x, y = (np.subtract(box[:2], self._picture[:2]) / self._zoom).astype(int)
        width, height = np.ceil(box[2:] / self._zoom).astype(int)
        owners = self._owners[y : y + height, x : x + width]
        held = (np.count_nonzero(owners == label) for label in self._labels)
        return next((identity for identity, count in zip(ids, held, strict=True) if 2 * count > owners.size), None)

    def _box(self, label: int) -> Box:
        """Each side is looked for within a cell of where the small copy has it."""
        (x, y, across, down), (wide, high) = self._stats[label, :4].tolist(), self._zoom.tolist()
        left, top = max(0, int((x - 1) * wide)), max(0, int((y - 1) * high))
        around = self._mask[top : math.ceil((y + down + 1) * high), left : math.ceil((x + across + 1) * wide)]
        columns, rows = math.ceil(2 * wide) + 1, math.ceil(2 * high) + 1
        before, after = (int(side[:, :columns].any(axis=0).argmax()) for side in (around, around[:, ::-1]))
        above, below = (int(side[:rows].any(axis=1).argmax()) for side in (around, around[::-1]))
        width, height = around.shape[1] - before - after, len(around) - above - below
        return Box(self._picture.x + left + before, self._picture.y + top + above, width, height)

    def _cut_out(self, label: int) -> np.ndarray:
        cells = (self._owners == label).view(np.uint8)
        owned = cv2.resize(cells, self._picture[2:], interpolation=cv2.INTER_NEAREST_EXACT).view(bool)
        return placed(self._mask & owned, self._picture, self._size)
