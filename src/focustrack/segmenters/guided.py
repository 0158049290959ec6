"""`--method guided`: a learned cue joins the block features, and the ensemble EM adapts it to the shot."""

import cv2
import numpy as np

from focustrack.cues.blocks import block_means
from focustrack.cues.detail import detail_bands
from focustrack.cues.extent import odds_of_deep
from focustrack.cues.network import DEEP, SHALLOW, SOFT, FocusNetwork
from focustrack.model import Frame
from focustrack.pixels import Pixels, resize, size_of, working_size
from focustrack.segmenters.base import Segmentation
from focustrack.segmenters.colour import colour_log_odds, spread_within_edges
from focustrack.segmenters.ensemble_em import BlockClassifier, Blocks

BLOCK = 4  # cells of the cue to the side of a child block
REUSE_STEP, LONGEST_REUSE = 0.12, 0.5  # seconds; a new shot gets a few quick looks, then fewer
# In log odds, tuned on training photos that the network had not yet seen.
CUE_BIAS, BLOCK_WEIGHT, COLOUR_WEIGHT, DEEP_BIAS = 1.3, 1.0, 0.85, 1.5
SURELY_SOFT = 2.5


class GuidedSegmenter:
    def __init__(self, warm_start: bool = True, device: str = "cpu") -> None:
        self._network = FocusNetwork(device)
        self._classifier = BlockClassifier((1.0, 0.3), warm_start)
        self.reset()

    def reset(self) -> None:
        self._classifier.reset()
        self._looks = 0

    def segment(self, frame: Frame) -> Segmentation:
        size = working_size(frame.pixels.size)
        rgb, bands = frame.pixels.small_rgb(size), detail_bands(frame.pixels, size)
        cue, deep = self.look(frame.pixels, rgb, bands)
        blocks = self.split(cue, bands[1])
        score = self.settle(cue, blocks, rgb)
        stages = {"fine energy": bands[1], "learned cue": cue, **blocks.stages(), "settled": score}
        return Segmentation(score, blocks.iterations, deep, min(REUSE_STEP * self._looks, LONGEST_REUSE), stages)

    def look(self, pixels: Pixels, rgb: np.ndarray, bands: np.ndarray) -> tuple[np.ndarray, float]:
        """Log odds of focus for each cell, and the chance that the whole picture is sharp."""
        # Every other look is mirrored, so steadying averages two opinions at the cost of one.
        cue, shot = self._network(rgb, bands, mirrored=self._looks % 2 == 1)
        self._looks += 1
        if shot[SOFT] - max(shot[SHALLOW], shot[DEEP]) > SURELY_SOFT:  # what passed for edges was grain
            return np.full_like(cue, -8), 0.0
        deep = float(shot[DEEP] - shot[SHALLOW]) + DEEP_BIAS
        if abs(deep) < 3:  # the edges are worth measuring only where they could change the answer
            deep += float(np.clip(odds_of_deep(pixels), -1.5, 2))
        return cue.clip(-8, 8) - CUE_BIAS, float(1 / (1 + np.exp(-deep)))

    def split(self, cue: np.ndarray, energy: np.ndarray) -> Blocks:
        features = np.dstack([1.5 * np.tanh(cue / 4), np.log(energy + 0.3)])
        return self._classifier.classify(block_means(features, 2 * BLOCK), block_means(features, BLOCK))

    def settle(self, cue: np.ndarray, blocks: Blocks, rgb: np.ndarray) -> np.ndarray:
        """Where the cue is unsure, decide by likeness to this shot's sharp and background blocks."""
        background, _, sharp = cv2.split(resize(blocks.support.astype(np.float32), size_of(cue)))
        colours = resize(rgb, (rgb.shape[1] // 2, rgb.shape[0] // 2))
        colour = colour_log_odds(colours, sharp * (cue > 0), background * (cue < 0)).clip(-3, 3)
        odds = resize(cue + BLOCK_WEIGHT * (sharp - background), size_of(colours)) + COLOUR_WEIGHT * colour
        return spread_within_edges(0.5 + 0.5 * np.tanh(odds / 2), colours, radius=3, colour_sigma=10)
