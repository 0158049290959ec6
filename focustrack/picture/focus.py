"""What is understood of one frame. Everything that is drawn, written or reported is made from this."""

import threading
from collections.abc import Callable
from dataclasses import InitVar, dataclass, field
from enum import StrEnum
from functools import cached_property

import cv2
import numpy as np

from focustrack.picture.edges import Edges
from focustrack.picture.geometry import Box, Point, Size, placed
from focustrack.picture.motion import Motion

_JUST_IN_FOCUS = np.nextafter(np.float32(0.5), np.float32(1))
_MATTE_LOCKS = [
    threading.Lock() for _ in range(31)
]  # shared out, as a lock of its own would keep a Focus from pickling


class State(StrEnum):
    SHALLOW = "shallow"  # part of the picture is in focus
    DEEP = "deep"  # all of it is
    SOFT = "soft"  # none of it is
    BLANK = "blank"  # too little detail to tell


@dataclass(frozen=True)
class Region:
    """One connected part of the mask, in source pixels."""

    id: int
    box: Box
    centroid: Point
    area: int
    blur: float | None
    cut_out: InitVar[Callable[[], np.ndarray]]

    def __post_init__(self, cut_out: Callable[[], np.ndarray]) -> None:
        vars(self)["_cut_out"] = cut_out  # not a field, so that a region compares and prints as its figures

    @cached_property
    def mask(self) -> np.ndarray:
        """Boolean, of the frame's size."""
        return vars(self)["_cut_out"]()


@dataclass(frozen=True)
class Face:
    box: Box
    blur: float | None  # of the eyes
    region: int | None = None  # the id of the one that holds it


@dataclass(frozen=True, eq=False)
class Focus:
    """Maps of the frame's size are made on first use. The others cover `picture`, the frame within its bars."""

    state: State
    blur: float | None  # of the sharpest part, as a Gaussian sigma in source pixels
    regions: tuple[Region, ...]  # largest first
    coverage: float  # the share of the picture that is in focus
    picture: Box
    shot: int
    iterations: float  # mean EM iterations of an ensemble member behind this mask
    size: Size  # of the frame
    soft_above: float  # the blur from which the frame would be soft
    edges: Edges = field(repr=False)
    motion: Motion | None = field(repr=False)  # None on a shot's first frame
    # In a flash, dissolve or wipe, which says nothing about the lens: how many seconds of it lie behind.
    in_transition_for: float | None = None
    faces: tuple[Face, ...] = ()  # largest first
    smeared: bool = False  # by movement, which does not make the frame soft
    speed: float = 0.0  # of the sharpest part, in pixels a frame
    trails: dict[int, list[Point]] = field(default_factory=dict, repr=False)  # each region's last second of centroids
    small_score: np.ndarray | None = field(default=None, repr=False)  # the method's, steadied
    outlined: np.ndarray | None = field(default=None, repr=False)  # the mask of the picture; None if it is empty
    find_alpha: Callable[[], np.ndarray] | None = field(default=None, repr=False)  # None where the mask has no outline

    @cached_property
    def mask(self) -> np.ndarray:
        """Boolean, true where in focus."""
        if self.outlined is None:
            return np.zeros(self.size[::-1], bool)
        return placed(self.outlined, self.picture, self.size)

    @cached_property
    def score(self) -> np.ndarray:
        """Float32 from 0 to 1, above one half exactly where the mask is true."""
        if self.small_score is None or self.outlined is None:
            return self.mask.astype(np.float32)
        smooth = cv2.resize(self.small_score, self.picture[2:])
        # The outline has since been moved onto the picture's own edges.
        inside = np.where(self.outlined, smooth.clip(_JUST_IN_FOCUS, 1), smooth.clip(0, 0.5))
        return placed(inside, self.picture, self.size)

    @property
    def alpha(self) -> np.ndarray:
        """The matte. Float32 from 0 to 1: each pixel's share of what is in focus."""
        with _MATTE_LOCKS[id(self) % len(_MATTE_LOCKS)]:  # several outputs ask at once
            if "_alpha" not in vars(self):
                found = self.find_alpha
                alpha = placed(found(), self.picture, self.size) if found else self.mask.astype(np.float32)
                vars(self)["_alpha"] = alpha
        return vars(self)["_alpha"]

    def small_mask(self, size: Size) -> np.ndarray:
        """Uint8 of 0 and 1."""
        return cv2.resize(self.mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
