"""What the stages share: a Frame goes in and a Focus comes out."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from focustrack.picture.pixels import Box, Pixels


class State(StrEnum):
    SHALLOW = "shallow"  # part of the picture is in focus
    DEEP = "deep"  # all of it is
    SOFT = "soft"  # none of it is
    BLANK = "blank"  # too little detail to tell


@dataclass(frozen=True, eq=False)
class Frame:
    """An upright picture. `index` counts from the start of the source; times are in seconds."""

    pixels: Pixels
    index: int = 0
    time: float = 0.0
    duration: float = 0.0

    @property
    def rgb(self) -> np.ndarray:
        """Height x width x 3, uint8. Video is converted on first use."""
        return self.pixels.rgb


@dataclass(frozen=True)
class Region:
    """One connected part of the mask, in source pixels."""

    id: int
    box: Box
    centroid: tuple[float, float]
    area: int
    blur: float | None


@dataclass(frozen=True, eq=False)
class Focus:
    mask: np.ndarray = field(repr=False)  # bool, of the frame's size, true where in focus
    state: State
    blur: float | None  # of the sharpest part, as a Gaussian sigma in source pixels
    regions: tuple[Region, ...]  # largest first
    coverage: float  # the share of the picture that is in focus
    picture: Box  # the frame without its letterbox and pillarbox bars
    shot: int
    iterations: float  # mean EM iterations of an ensemble member on this frame
