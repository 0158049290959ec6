"""`--quality best`: the large network says what is sharp, and whether all or nothing is."""

import numpy as np

from focustrack.measure.large_network import LargeNetwork, detailed_picture
from focustrack.measure.network import DEEP, SHALLOW, SOFT, chance
from focustrack.methods.base import Segmentation
from focustrack.methods.colour import spread_within_edges
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import resize, size_of

WIDER_PATCHES = 480
REUSE_SECONDS, REST_SECONDS = 0.5, 0.33


class BestSegmenter:
    def __init__(self, device: str = "cpu") -> None:
        self._network = LargeNetwork(device)
        self.reset()

    def reset(self) -> None:
        self._looks = 0

    def segment(self, frame: Frame) -> Segmentation:
        detailed = detailed_picture(frame.pixels)
        # Every other look is mirrored, so steadying averages two opinions at the cost of one.
        cue, shot = self._network(detailed, mirrored=self._looks % 2 == 1)
        if not self._looks:  # a photo, or a shot's first frame, has no earlier look to lean on
            wider, wider_shot = self._network(detailed_picture(frame.pixels, WIDER_PATCHES), mirrored=True)
            cue, shot = (cue + resize(wider, size_of(cue))) / 2, (shot + wider_shot) / 2
        self._looks += 1
        colours = resize(detailed, size_of(cue))
        soft = shot.argmax() == SOFT
        score = np.zeros_like(cue) if soft else spread_within_edges(chance(cue), colours, radius=3, colour_sigma=10)
        deep = 0.0 if soft else float(chance(shot[DEEP] - shot[SHALLOW]))
        stages = {"learned cue": cue, "settled": score}
        return Segmentation(score, deep=deep, reuse_for=REUSE_SECONDS, stages=stages, rest_for=REST_SECONDS)
