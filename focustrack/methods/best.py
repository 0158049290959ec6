"""`--quality best`: the guided method, with the large network's opinion beside the small one's."""

import cv2

from focustrack.measure.large_network import PATCHES, LargeNetwork, detailed_picture
from focustrack.measure.network import Look
from focustrack.methods.guided import GuidedSegmenter
from focustrack.picture.geometry import resize, size_of
from focustrack.picture.pixels import Pixels

WIDER_PATCHES = 480
LARGE_SHARE = 0.6


class BestSegmenter(GuidedSegmenter):
    rest_for = 0.33

    def __init__(self, device: str = "cpu") -> None:
        self._large_network = LargeNetwork(device)
        super().__init__(device)

    def look(self, pixels: Pixels, mirrored: bool, second: bool) -> Look:
        large = self._large_network(detailed_picture(pixels, WIDER_PATCHES if second else PATCHES), mirrored)
        small = super().look(pixels, not mirrored, second)
        cue = cv2.addWeighted(large.cue, LARGE_SHARE, resize(small.cue, size_of(large.cue)), 1 - LARGE_SHARE, 0)
        return Look(cue, small.shot)  # so that both qualities agree on the state
