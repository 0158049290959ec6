"""The edges of one shot. They are measured afresh wherever that could change a decision, and else carried along."""

from dataclasses import dataclass, replace

import numpy as np

from focustrack.analysis.witness import MOST_SPEED, Witness
from focustrack.measure.evidence import evidence, is_blank
from focustrack.picture.edges import DECIDING, STRONGEST, Edges
from focustrack.picture.motion import Motion
from focustrack.picture.pixels import Pixels

SURELY_SHARP = 0.8  # of the threshold for soft


@dataclass(frozen=True)
class Survey:
    edges: Edges
    blur: float | None
    blank: bool
    smeared: float  # these two are log odds
    enlarged: float
    speed: float  # of the sharpest edges, in pixels a frame


class Surveyor:
    def __init__(self, soft_above: float) -> None:
        self._soft_above = soft_above
        self._witness: Witness | None = None

    def update(self, pixels: Pixels, motion: Motion | None, elapsed: float) -> Survey:
        if self._witness and motion:
            edges = motion.moved(self._latest.edges)
            sharpest = edges.narrowest(DECIDING)
            speed = motion.speed_at(sharpest.x, sharpest.y, pixels.size)
            if speed < MOST_SPEED and self._witness.agrees(pixels, _places(sharpest), elapsed):
                self._latest: Survey = replace(self._latest, edges=edges, speed=speed)
                return self._latest
        found = evidence(pixels)
        edges = found.edges(STRONGEST)
        blur, sharpest = edges.blur, edges.narrowest(DECIDING)
        speed = motion.speed_at(sharpest.x, sharpest.y, pixels.size) if motion else 0.0
        self._latest = Survey(edges, blur, is_blank(pixels), found.smeared, found.enlarged, speed)
        sure = blur is not None and blur < SURELY_SHARP * self._soft_above and not self._latest.blank
        self._witness = Witness(pixels, _places(sharpest)) if sure and speed < MOST_SPEED else None
        return self._latest


def _places(edges: Edges) -> np.ndarray:
    return np.array([edges.x, edges.y]).T
