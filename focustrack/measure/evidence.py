"""The edges that are evidence of focus. The network vets the narrowest, since those alone decide a reading of blur."""

import cv2
import numpy as np

from focustrack.measure.edge_network import EdgeNetwork
from focustrack.measure.edges import CELL, EdgeSurvey
from focustrack.measure.extent import has_no_shapes, is_featureless
from focustrack.picture.edges import DECIDING
from focustrack.picture.geometry import resize, size_of
from focustrack.picture.pixels import Pixels, once_per_picture

AT_ONCE = 24
ALIGNED_FROM, PER_ALIGNMENT = 0.55, 7.0  # a long smear leaves only edges that run its way; log odds for that
MOST_GRAPHIC = 0.6  # of the cells; a frame that is fuller of them is a chart or a screen, and they are its picture


class Evidence(EdgeSurvey):
    """Graphics are left out of its edges, and weaker ones take their places."""

    def __init__(self, pixels: Pixels) -> None:
        super().__init__(pixels)
        self._network = EdgeNetwork(pixels)
        self._vetted, self._graphic = np.zeros((2, len(self._points)), bool)
        self._overruled = np.zeros(len(self._points), np.float32)
        self._votes = np.zeros((len(self._points), 2), np.float32)

    @property
    def smeared(self) -> float:
        """Log odds that movement has blurred the picture, by the edges that have been asked for."""
        across, down = self._normals[: len(self._sigma)][~self._graphic[: len(self._sigma)]].T
        alignment = np.hypot((across**2 - down**2).sum(), (2 * across * down).sum()) / (len(across) + 8)
        return self._vote(0) + PER_ALIGNMENT * max(0.0, float(alignment) - ALIGNED_FROM)

    @property
    def enlarged(self) -> float:
        """Log odds that it is as sharp as a smaller source allows."""
        return self._vote(1)

    def _vote(self, kind: int) -> float:
        votes = self._votes[self._vetted & ~self._graphic, kind]
        return float(votes.sum() - 4) / (len(votes) + 1)

    def _measured(self, count: int) -> np.ndarray:
        while True:
            graphics = int(self._graphic.sum())
            if graphics > MOST_GRAPHIC * self._small.size / CELL**2:
                return super()._measured(count)
            sigma = super()._measured(count + graphics // AT_ONCE * AT_ONCE)
            sigma = np.where(self._graphic[: len(sigma)], np.nan, np.maximum(sigma, self._overruled[: len(sigma)]))
            order = np.argsort(sigma, kind="stable")
            if self._vetted[order[:DECIDING]].all():
                return sigma
            chosen = order[~self._vetted[order]][:AT_ONCE]
            self._vet(chosen, sigma[chosen])

    def _vet(self, chosen: np.ndarray, sigma: np.ndarray) -> None:
        found = self._network(*self._shares(self._points[chosen]))
        self._vetted[chosen], self._graphic[chosen] = True, found.is_graphic
        self._overruled[chosen], self._votes[chosen] = found.least_sigma(sigma), np.stack(found[2:], axis=1)

    def holds_only_graphics(self) -> bool:
        """As a title card does."""
        if not 3 <= np.count_nonzero(self._graphic) <= MOST_GRAPHIC * self._small.size / CELL**2:
            return False
        cells = np.zeros(np.floor_divide(self._small.shape, CELL), np.uint8)
        cells[tuple((self._points[self._graphic, ::-1] // CELL).astype(int).T)] = 1
        covered = resize(cv2.dilate(cells, np.ones((3, 3), np.uint8)) * 255, size_of(self._small)) > 127
        rest = self._small[::4, ::4][~covered[::4, ::4]]
        if not len(rest) or rest.std() > 20:
            return False
        return has_no_shapes(np.where(covered, np.uint8(np.median(rest)), self._small))


evidence = once_per_picture(Evidence)


def is_blank(pixels: Pixels) -> bool:
    """Ask for the picture's edges first."""
    return is_featureless(pixels) or evidence(pixels).holds_only_graphics()
