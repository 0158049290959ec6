"""`--method ensemble`: blocks, then DOG and morphology (Rafiee 2013, chapter 3 and section 4.2)."""

from typing import NamedTuple

import cv2
import numpy as np

from focustrack.measure.blocks import block_features, block_means
from focustrack.measure.dog import detail_excess, relative_dog
from focustrack.measure.extent import chance_of_deep
from focustrack.measure.rescale import DETAIL_CELL, detail_luma, rescaled_rgb
from focustrack.methods import morphology
from focustrack.methods.base import Segmentation
from focustrack.methods.belonging import complete
from focustrack.methods.ensemble_em import BACKGROUND, MEMBERS, BlockClassifier, Blocks
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import size_of

BLOCK = 16
BY_ENERGY = (0.0, 1.0)  # soft edges can have high contrast, so energy alone names the classes


class Detail(NamedTuple):
    blocks: Blocks
    dog: np.ndarray
    excess: np.ndarray  # these two are for each cell
    sharp_share: np.ndarray


def content_threshold(dog: np.ndarray, of_interest: np.ndarray, block: int) -> float:
    """Equation 4.7: the level that shows most blocks of interest and fewest of the background.

    A block shows when over 5% of its pixels pass (0.5% in the background), that is, when the
    level is below that quantile. So one quantile a block gives both curves.
    """
    rows, columns = of_interest.shape
    pixels = dog.reshape(rows, block, columns, block).swapaxes(1, 2).reshape(rows * columns, -1)
    ranked = np.sort(pixels, axis=1)
    inside = np.sort(ranked[of_interest.ravel(), int(0.95 * block**2)])
    outside = np.sort(ranked[~of_interest.ravel(), int(0.995 * block**2)])
    if not len(inside) or not len(outside):
        return float(np.median(dog))
    gain = np.searchsorted(outside, inside) / len(outside) - np.arange(len(inside)) / len(inside)
    # The mean of the near-best levels moves less between frames than the single best.
    return float(inside[gain >= gain.max() - 0.03].mean())


def enclose(detail: np.ndarray) -> np.ndarray:
    """Section 4.2.3: join the cells that hold detail into solid shapes."""
    seeds = morphology.drop_specks((cv2.blur(detail, (3, 3)) > 0.04).astype(np.uint8), 0.001 * detail.size)
    shape = morphology.fill_holes(morphology.close(seeds, 11), 0.2 * detail.size)
    return morphology.drop_specks(shape, 0, least_share_of_largest=0.2)


class EnsembleSegmenter:
    def __init__(self, warm_start: bool = True, members: int = MEMBERS) -> None:
        self._classifier = BlockClassifier(BY_ENERGY, warm_start, members)

    def reset(self) -> None:
        self._classifier.reset()

    def find_detail(self, frame: Frame) -> Detail:
        grey = detail_luma(frame.pixels)
        smooth = cv2.GaussianBlur(grey, (5, 5), 0.7)  # or the finest bands would measure only noise
        blocks = self._classifier.classify(*block_features(smooth, BLOCK))
        of_interest = blocks.fused != BACKGROUND
        dog, excess = relative_dog(smooth), detail_excess(frame.pixels)
        threshold = 0.8 * content_threshold(dog, of_interest, BLOCK)
        passed = block_means((dog > threshold).astype(np.float32), DETAIL_CELL)
        trust = cv2.resize(np.where(of_interest, 1, 0.6).astype(np.float32), size_of(passed))
        # A strong, soft edge passes the threshold too, but has no excess of fine detail.
        return Detail(blocks, dog, excess, passed * trust * (excess > 0.25))

    def segment(self, frame: Frame) -> Segmentation:
        blocks, dog, excess, detail = self.find_detail(frame)
        shape = enclose(detail)
        score = complete(shape, excess, rescaled_rgb(frame.pixels, size_of(shape)))
        stages = {**blocks.stages(), "DOG": dog, "above threshold": detail, "morphology": shape}
        return Segmentation(score, blocks.iterations, chance_of_deep(frame.pixels), 0.075, stages)
