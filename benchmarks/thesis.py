"""Rafiee's method with only the corrections that it needs to work: the baseline for `ensemble`."""

import cv2
import numpy as np

from focustrack import Frame, Segmentation
from focustrack.measure.blocks import block_features
from focustrack.measure.dog import dog_magnitude
from focustrack.methods import morphology
from focustrack.methods.ensemble import content_threshold
from focustrack.methods.ensemble_em import BACKGROUND, BlockClassifier
from focustrack.picture.geometry import resize, size_of


class Thesis:
    """At the thesis's own size: 384 pixels, blocks of 64 and 32, and a cold start every time."""

    def reset(self) -> None:
        """Nothing is kept between frames."""

    def segment(self, frame: Frame) -> Segmentation:
        width, height = (64 * max(1, round(6 * side / max(frame.pixels.size))) for side in frame.pixels.size)
        grey = resize(frame.pixels.luma, (width, height))
        blocks = BlockClassifier((1.0, 1.0), warm_start=False).classify(*block_features(grey, 32))
        of_interest, dog = blocks.fused != BACKGROUND, dog_magnitude(grey)
        inside = cv2.resize(of_interest.astype(np.uint8), size_of(grey), interpolation=cv2.INTER_NEAREST)
        mask = morphology.close((dog > content_threshold(dog, of_interest, 32)) * inside, 4)
        mask = cv2.medianBlur(cv2.dilate(mask, np.ones((3, 3), np.uint8)), 3)
        mask = morphology.drop_specks(morphology.fill_holes(morphology.close(mask, 4), mask.size), 32)
        return Segmentation(morphology.fill_holes(morphology.close(mask, 4), mask.size), blocks.iterations)
