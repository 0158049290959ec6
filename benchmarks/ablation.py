"""The guided method with one part taken out at a time."""

import cv2
import numpy as np
from measures import NewTracker

from focustrack import Tracker
from focustrack.methods.ensemble_em import Blocks
from focustrack.methods.guided import GuidedSegmenter
from focustrack.picture.geometry import resize, size_of
from focustrack.picture.pixels import Pixels


class NoCue(GuidedSegmenter):
    """Fine energy, over its frame's mean, stands in for the network."""

    def look(self, pixels: Pixels, rgb: np.ndarray, bands: np.ndarray) -> tuple[np.ndarray, float]:
        energy = np.log(cv2.GaussianBlur(bands[1], (0, 0), 3) + 0.3)
        return 4 * (energy - energy.mean()) - 1, 0.0


class NoEm(GuidedSegmenter):
    """No block is preferred, so colours are learned from the cue's own mask."""

    def split(self, cue: np.ndarray, energy: np.ndarray) -> Blocks:
        labels = np.zeros((2, 2))
        return Blocks(labels, labels, labels, np.full((2, 2, 3), 1 / 3), 0.0)


class NoRefinement(GuidedSegmenter):
    """The EM's sharp blocks are kept whole, and the cue decides the uncertain ones."""

    def settle(self, cue: np.ndarray, blocks: Blocks, rgb: np.ndarray) -> np.ndarray:
        _, uncertain, sharp = cv2.split(resize(blocks.support.astype(np.float32), size_of(cue)))
        return sharp + uncertain / (1 + np.exp(-cue))


class NetworkAlone(NoEm):
    def settle(self, cue: np.ndarray, blocks: Blocks, rgb: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-cue))


ABLATIONS: dict[str, NewTracker] = {
    "whole": Tracker,
    "without the cue": lambda: Tracker(NoCue()),
    "without the EM": lambda: Tracker(NoEm()),
    "without the warm start": lambda: Tracker(warm_start=False),
    "without the refinement": lambda: Tracker(NoRefinement()),
    "without the steadying": lambda: Tracker(steady=False),
    "the network alone, on every frame": lambda: Tracker(NetworkAlone(), steady=False),
}
