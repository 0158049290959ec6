"""`--method guided`: a network says what is sharp, and whether all or nothing is."""

import cv2
import numpy as np

from focustrack.measure.detail import detail_bands
from focustrack.measure.network import DEEP, SHALLOW, SOFT, FocusNetwork, Look, chance
from focustrack.methods.base import Segmentation
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import WORKING_SIDE, resize, size_of, working_size
from focustrack.picture.pixels import Pixels

CLOSER_SIDE = 430
REUSE_STEP, LONGEST_REUSE = 0.15, 1.0  # seconds; a new shot gets a few quick looks, then fewer


class GuidedSegmenter:
    rest_for = 0.0

    def __init__(self, device: str = "cpu") -> None:
        self._network = FocusNetwork(device)
        self.reset()

    def reset(self) -> None:
        self._looks = 0

    def segment(self, frame: Frame) -> Segmentation:
        # Every other look is mirrored, so steadying averages two opinions at the cost of one.
        look = self.look(frame.pixels, mirrored=self._looks % 2 == 1, second=False)
        if not self._looks:  # a photo, or a shot's first frame, has no earlier look to lean on
            cue, shot = self.look(frame.pixels, mirrored=True, second=True)
            look = Look((look.cue + resize(cue, size_of(look.cue))) / 2, (look.shot + shot) / 2)
        self._looks += 1
        soft = look.shot.argmax() == SOFT  # what passed for edges was grain
        score = np.zeros_like(look.cue) if soft else chance(look.cue)
        deep = 0.0 if soft else float(chance(look.shot[DEEP] - look.shot[SHALLOW]))
        reuse_for = min(REUSE_STEP * self._looks, LONGEST_REUSE)
        return Segmentation(score, 0, deep, reuse_for, {"learned cue": score}, self.rest_for, followed=True)

    def look(self, pixels: Pixels, mirrored: bool, second: bool) -> Look:
        """A `second` opinion is taken at another size."""
        size = working_size(pixels.size, CLOSER_SIDE if second else WORKING_SIDE)
        rgb, bands = pixels.small_rgb(size), detail_bands(pixels, size)
        grain = float(np.quantile(bands[0, ::2, ::2], 0.15))
        if grain > 3:  # grain hides the faint outline of plain clothes; the bands keep the detail
            rgb = cv2.bilateralFilter(rgb, 5, min(1.5 * grain, 24), 2)
        return self._network(rgb, bands, mirrored)
