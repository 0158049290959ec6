"""`--method guided`: a learned cue joins the block features, and the ensemble EM adapts it to the shot."""

import cv2
import numpy as np

from focustrack.measure.blocks import block_means
from focustrack.measure.detail import detail_bands
from focustrack.measure.extent import odds_of_deep
from focustrack.measure.network import DEEP, SHALLOW, SOFT, FocusNetwork, chance
from focustrack.methods.base import Segmentation
from focustrack.methods.colour import colour_log_odds, spread_within_edges
from focustrack.methods.ensemble_em import BlockClassifier, Blocks
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import WORKING_SIDE, Size, resize, size_of, working_size
from focustrack.picture.pixels import Pixels

CLOSER_SIDE = 430
BLOCK = 4  # cells of the cue to the side of a child block
REUSE_STEP, LONGEST_REUSE = 0.12, 0.5  # seconds; a new shot gets a few quick looks, then fewer
# In log odds, tuned on training photos that the network had not yet seen.
TEXTURE_BIAS, BLOCK_WEIGHT, COLOUR_WEIGHT = 1.6, 1.0, 0.85
SURE = 0.65  # of the lowest cue; a doubtful place must not vouch for its own colour


def _input_size(size: Size, side: float) -> Size:
    """Tall frames are seen smaller, or a torso would lie too far from the face that shows it is in focus."""
    return working_size(size, side * min(1.0, 1.5 * size[0] / size[1]))


class GuidedSegmenter:
    def __init__(self, warm_start: bool = True, device: str = "cpu") -> None:
        self._network = FocusNetwork(device)
        self._classifier = BlockClassifier((1.0, 0.3), warm_start)
        self.reset()

    def reset(self) -> None:
        self._classifier.reset()
        self._looks = 0

    def segment(self, frame: Frame) -> Segmentation:
        size = _input_size(frame.pixels.size, WORKING_SIDE)
        rgb, bands = frame.pixels.small_rgb(size), detail_bands(frame.pixels, size)
        cue, deep = self.look(frame.pixels, rgb, bands)
        blocks = self.split(cue, bands[1])
        score = self.settle(cue, blocks, rgb)
        stages = {"fine energy": bands[1], "learned cue": cue, **blocks.stages(), "settled": score}
        return Segmentation(score, blocks.iterations, deep, min(REUSE_STEP * self._looks, LONGEST_REUSE), stages)

    def look(self, pixels: Pixels, rgb: np.ndarray, bands: np.ndarray) -> tuple[np.ndarray, float]:
        """Log odds of focus for each cell, and the chance that the whole picture is sharp."""
        # Every other look is mirrored, so steadying averages two opinions at the cost of one.
        cue, shot = self._ask(rgb, bands, mirrored=self._looks % 2 == 1)
        if not self._looks:  # a photo, or a shot's first frame, has no earlier look to lean on
            size = _input_size(pixels.size, CLOSER_SIDE)
            closer, closer_shot = self._ask(pixels.small_rgb(size), detail_bands(pixels, size), mirrored=True)
            cue, shot = (cue + resize(closer, size_of(cue))) / 2, (shot + closer_shot) / 2
        self._looks += 1
        if shot.argmax() == SOFT:  # what passed for edges was grain
            return np.full_like(cue, -8), 0.0
        # The shot head, the map and the widths of the edges each have a vote on whether all is sharp.
        marked = float(np.mean(cue > 0))
        deep = float(shot[DEEP] - shot[SHALLOW]) + 5 * min(0, marked - 0.7) + 3 * (marked > 0.97)
        if -5 < deep < 3:  # the edges are worth measuring only where they could change the answer
            deep += float(np.clip(2 * odds_of_deep(pixels) - 1, -2, 4.5))
        # The network is too ready to mark slightly soft texture, but not plain skin and cloth.
        texture = cv2.blur(bands[3], (7, 7))
        bias = TEXTURE_BIAS * np.minimum(texture / (float(texture.mean()) + 0.1), 1)
        return cue.clip(-8, 8) - bias, float(1 / (1 + np.exp(-deep)))

    def _ask(self, rgb: np.ndarray, bands: np.ndarray, mirrored: bool) -> tuple[np.ndarray, np.ndarray]:
        grain = float(np.quantile(bands[0, ::2, ::2], 0.15))
        if grain > 3:  # grain hides the faint outline of plain clothes; the bands keep the detail
            rgb = cv2.bilateralFilter(rgb, 5, min(1.5 * grain, 24), 2)
        return self._network(rgb, bands, mirrored)

    def split(self, cue: np.ndarray, energy: np.ndarray) -> Blocks:
        features = np.dstack([1.5 * np.tanh(cue / 4), np.log(energy + 0.3)])
        return self._classifier.classify(block_means(features, 2 * BLOCK), block_means(features, BLOCK))

    def settle(self, cue: np.ndarray, blocks: Blocks, rgb: np.ndarray) -> np.ndarray:
        """Where the cue is unsure, decide by likeness to this shot's sharp and background blocks."""
        background, _, sharp = cv2.split(resize(blocks.support.astype(np.float32), size_of(cue)))
        colours = resize(rgb, (rgb.shape[1] // 2, rgb.shape[0] // 2))
        colour = colour_log_odds(colours, sharp * (cue > 0), background * (cue < SURE * cue.min())).clip(-3, 3)
        odds = resize(cue + BLOCK_WEIGHT * (sharp - background), size_of(colours)) + COLOUR_WEIGHT * colour
        return spread_within_edges(chance(odds), colours, radius=3, colour_sigma=10)
