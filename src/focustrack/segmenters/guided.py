"""`--method guided`: a learned cue joins the block features, and the ensemble EM adapts it to the shot."""

import cv2
import numpy as np

from focustrack.cues.blocks import block_means
from focustrack.cues.detail import detail_bands
from focustrack.cues.extent import odds_of_deep
from focustrack.cues.network import DEEP, SHALLOW, FocusNetwork
from focustrack.model import Frame
from focustrack.pixels import Pixels, resize, size_of, working_size
from focustrack.segmenters.base import Segmentation
from focustrack.segmenters.colour import colour_log_odds, spread_within_edges
from focustrack.segmenters.ensemble_em import BlockClassifier, Blocks

P = dict(bias=0.7, em=0.3, dog=0.0, col=0.4, rad=3, cs=10, T=2.0, side=385, ew=1.0)
BLOCK = 4  # cells of the cue to the side of a child block
REUSE_SECONDS = 0.32


class GuidedSegmenter:
    def __init__(self, warm_start: bool = True, device: str = "cpu") -> None:
        self._network = FocusNetwork(device)
        self._classifier = BlockClassifier((1.0, 0.3), warm_start)
        self.reset()

    def reset(self) -> None:
        self._classifier.reset()
        self._mirrored = True

    def segment(self, frame: Frame) -> Segmentation:
        size = working_size(frame.pixels.size, P["side"])
        rgb, bands = frame.pixels.small_rgb(size), detail_bands(frame.pixels, size)
        cue, deep = self.look(frame.pixels, rgb, bands)
        blocks = self.split(cue, bands)
        score = self.settle(cue, blocks, rgb, bands)
        stages = {"DOG energy": bands[1], "learned cue": cue.clip(-4, 4), **blocks.stages(), "settled": score}
        return Segmentation(score, blocks.iterations, deep, REUSE_SECONDS, stages)

    def look(self, pixels: Pixels, rgb: np.ndarray, bands: np.ndarray) -> tuple[np.ndarray, float]:
        """Log odds of focus for each cell, and the chance that the whole picture is sharp."""
        # Every other look is mirrored, so steadying averages two opinions at the cost of one.
        self._mirrored = not self._mirrored
        cue, shot = self._network(rgb, bands, self._mirrored)
        deep = float(shot[DEEP] - shot[SHALLOW])
        if abs(deep) < 3.5:  # the edges are worth measuring only where they could change the answer
            deep += 1.0 + float(np.clip(odds_of_deep(pixels), -2, 2))
        return cue.clip(-8, 8) - P["bias"], float(1 / (1 + np.exp(-deep)))

    def split(self, cue: np.ndarray, bands: np.ndarray) -> Blocks:
        features = np.dstack([1.5 * np.tanh(cue / 4), np.log(bands[1] + 0.3) * P["ew"]])
        return self._classifier.classify(block_means(features, 2 * BLOCK), block_means(features, BLOCK))

    def settle(self, cue: np.ndarray, blocks: Blocks, rgb: np.ndarray, bands: np.ndarray) -> np.ndarray:
        """Where the cue is unsure, decide by likeness to this shot's sharp and background blocks."""
        background, _, sharp = cv2.split(resize(blocks.support.astype(np.float32), size_of(cue)))
        odds = cue + P["em"] * (sharp - background)
        if P["dog"]:
            mean = lambda v, w: float((v * w).sum() / (w.sum() + 1e-6))
            ex = cv2.GaussianBlur(bands[1] - 0.5 * bands[3], (0, 0), 1.0)
            hi, lo = mean(ex, sharp), mean(ex, background)
            odds += P["dog"] * ((ex - lo) / (abs(hi - lo) + 0.1) - 0.3).clip(-1, 1)
        colours = resize(rgb, (rgb.shape[1] // 2, rgb.shape[0] // 2))
        colour = colour_log_odds(colours, sharp * (cue > 0), background * (cue < 0))
        odds = resize(odds, size_of(colours)) + P["col"] * colour.clip(-3, 3)
        return spread_within_edges(0.5 + 0.5 * np.tanh(odds / P["T"]), colours, P["rad"], P["cs"])
