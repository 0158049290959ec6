"""A matte from a rough score and the picture's own detail. docs/model-card.md says how its networks were trained.

One network, on a small picture, moves the outline to where it belongs and draws a trimap round it. A second
finds the alpha of each source pixel, in only those tiles that the trimap leaves open.
"""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from focustrack.measure.network import chance, open_session
from focustrack.picture.geometry import Box, resize, signed_depth, size_of
from focustrack.picture.pixels import Pixels

CELL, PATCH = 4, 8  # source pixels to a side of what the first network is given, and of what it gives
TILE, WINDOW = 32, 40  # a tile is read with a cell round it
DEEPEST = 128  # pixels by which the outline of a 1080p picture may move
OPEN_FROM = -1.2  # log odds that a patch is not all clear, or not all solid
FREE = 240  # of the depth, from 128 on the outline to 255; further out the trimap closes
TILES_AT_ONCE = 32  # so that they stay in the processor's cache
# Pixels. A larger picture's score is too rough, so it is first placed at half the size; the largest are halved.
MOST_AT_ONE_GO, MOST_PIXELS = 3_600_000, 36_000_000
_LOG = (np.log1p(np.arange(256) / 8) * 72).astype(np.uint8)


@cache
def _session(name: str) -> Any:
    return open_session(f"matte_{name}.onnx", "cpu", threads=1)


def cell_maps(luma: np.ndarray, chroma: list[np.ndarray], score: np.ndarray, roughness: float) -> np.ndarray:
    """Bytes for each cell: Y, Cb, Cr, fine and coarser detail, the score, and the depth within its outline.

    The score comes at that size. Its errors are `roughness` times those at 1080p.
    """
    size, half = size_of(score), resize(luma, size_of(chroma[0]))
    detail = (cv2.convertScaleAbs(cv2.absdiff(level, cv2.blur(level, (3, 3))), alpha=8) for level in (luma, half))
    colours = (resize(plane, size) for plane in (half, *chroma))
    firm = cv2.convertScaleAbs(cv2.blur((2.5 * score - 0.75).clip(0, 1), (3, 3)), alpha=255)
    depth = signed_depth(resize(score, (size[0] // 2, size[1] // 2)), DEEPEST * roughness / PATCH)
    depth = resize(cv2.convertScaleAbs(depth, alpha=127 * PATCH / DEEPEST / roughness, beta=128), size)
    return np.stack([*colours, *(cv2.LUT(resize(level, size), _LOG) for level in detail), firm, depth])


def _cut(plane: np.ndarray, box: Box, by: int) -> np.ndarray:
    """A box of a plane that is so many times smaller. Past the plane's edge, the edge is repeated."""
    x, y, width, height = (value // by for value in box)
    inside = plane[max(y, 0) : y + height, max(x, 0) : x + width]
    top, left = max(-y, 0), max(-x, 0)
    bottom, right = height - top - inside.shape[0], width - left - inside.shape[1]
    return cv2.copyMakeBorder(inside, top, bottom, left, right, cv2.BORDER_REPLICATE)


def _windows(maps: np.ndarray, by: int) -> np.ndarray:
    """From maps that are so many times smaller, each tile's: rows x columns x maps x side x side."""
    side = WINDOW // by
    return sliding_window_view(maps, (len(maps), side, side))[0, :: TILE // by, :: TILE // by]


def _keep_to_the_outline(features: np.ndarray, depth: np.ndarray) -> None:
    """Open patches that are far from the outline, or cut off from it, would be holes and specks."""
    for side, inward in ((features[1], 255 - depth), (features[2], depth)):
        side -= np.maximum(inward - np.float32(FREE), 0)
        _, labels = cv2.connectedComponents(((side > OPEN_FROM) & (inward < 255)).view(np.uint8), ltype=cv2.CV_16U)
        joined = np.bincount(labels[inward < 128], minlength=labels.max() + 1) > 0
        joined[0] = False
        np.minimum(side, OPEN_FROM - 0.01, out=side, where=~joined[labels])


class _Placing:
    """What the first network makes of the part of a picture that the outline crosses."""

    def __init__(self, planes: list[np.ndarray], score: np.ndarray) -> None:
        self.size = width, height = size_of(planes[0])
        whole = Box(0, 0, -(-width // TILE) * TILE, -(-height // TILE) * TILE)
        self._score = _cut(resize(self._prior(planes, score), (-(-width // CELL), -(-height // CELL))), whole, CELL)
        inside = (self._score > 0.5).view(np.uint8)
        self._solid = inside[:: TILE // CELL, :: TILE // CELL].copy()
        x, y, across, down = cv2.boundingRect(cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, np.ones((3, 3))))
        roughness = min(max((width * height) ** 0.5 / 1440, 0.3), 1.2)
        reach = round(0.85 * DEEPEST * roughness / TILE)
        left, top = (max(0, start * CELL // TILE - reach) * TILE for start in (x, y))
        right, bottom = ((end * CELL // TILE + reach + 1) * TILE for end in (x + across, y + down))
        self._box = box = Box(left, top, min(right, whole.width) - left, min(bottom, whole.height) - top)
        # One cell more before, and the rest of a tile after, give every tile its margin.
        padded = Box(left - CELL, top - CELL, box.width + TILE, box.height + TILE)
        self._luma, self._chroma = _cut(planes[0], padded, 1), [_cut(plane, padded, 2) for plane in planes[1:]]
        maps = cell_maps(self._luma, self._chroma, _cut(self._score, padded, CELL), roughness)
        self._features = _session("place").run(None, {"maps": maps[None]})[0][0]
        _keep_to_the_outline(self._features, maps[-1, ::2, ::2])

    @staticmethod
    def _prior(planes: list[np.ndarray], score: np.ndarray) -> np.ndarray:
        return _Placing(_halved(planes), score).rough() if planes[0].size > MOST_AT_ONE_GO else score

    def rough(self) -> np.ndarray:
        """The alpha of each cell."""
        not_clear, not_solid = self._features[1:3] > OPEN_FROM
        patches = not_clear * np.where(not_solid, chance(self._features[0]), 1)
        cells = Box(*(value // CELL for value in self._box))
        self._score[cells.slices] = cv2.resize(patches, None, fx=2, fy=2)[1:, 1:][: cells.height, : cells.width]
        return self._score[: -(-self.size[1] // CELL), : -(-self.size[0] // CELL)]

    def exact(self) -> np.ndarray:
        """The alpha of each pixel."""
        tiles = Box(*(value // TILE for value in self._box))
        window, step = np.ones((WINDOW // PATCH,) * 2, np.uint8), TILE // PATCH
        most = (cv2.dilate(side, window, anchor=(0, 0))[:-step:step, :-step:step] for side in self._features[1:3])
        not_clear, not_solid = (side > OPEN_FROM for side in most)
        self._solid[tiles.slices] = not_clear
        alpha = np.empty((len(self._solid), TILE, self._solid.shape[1], TILE), np.float32)
        alpha.reshape(len(alpha), TILE, -1)[:] = np.float32(self._solid).repeat(TILE, axis=1)[:, None]
        sources = {"luma": _windows(self._luma[None], 1), "chroma": _windows(np.stack(self._chroma), 2)}
        sources["features"] = _windows(self._features, PATCH)
        open_tiles = np.argwhere(not_clear & not_solid)
        for start in range(0, len(open_tiles), TILES_AT_ONCE):
            rows, columns = open_tiles[start : start + TILES_AT_ONCE].T
            (found,) = _session("detail").run(None, {name: each[rows, columns] for name, each in sources.items()})
            alpha[tiles.y + rows, :, tiles.x + columns] = found[:, 0, CELL:-CELL, CELL:-CELL]
        return alpha.reshape(len(alpha) * TILE, -1)[: self.size[1], : self.size[0]]


def _with_half_chroma(luma: np.ndarray, chroma: list[np.ndarray]) -> list[np.ndarray]:
    return [luma, *(resize(plane, ((luma.shape[1] + 1) // 2, (len(luma) + 1) // 2)) for plane in chroma)]


def _halved(planes: list[np.ndarray]) -> list[np.ndarray]:
    return _with_half_chroma(resize(planes[0], size_of(planes[1])), planes[1:])


def find_alpha(pixels: Pixels, score: np.ndarray) -> np.ndarray:
    """Float32 from 0 to 1, of the picture's size, from a score of any size."""
    luma, *chroma = pixels.yuv.planes
    planes = _with_half_chroma(luma, chroma)
    while planes[0].size > MOST_PIXELS:
        planes = _halved(planes)
    return resize(_Placing(planes, score).exact(), pixels.size)
