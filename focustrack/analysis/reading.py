"""What the causal core has found in one frame, before anything is made at full size."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from focustrack.picture.edges import Edges
from focustrack.picture.focus import Face, State
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Box
from focustrack.picture.motion import Motion
from focustrack.picture.pixels import Pixels

FAULTS = (State.SOFT, State.BLANK)


class Held(NamedTuple):
    """What `--hold` shows on a soft or blank frame."""

    score: np.ndarray
    picture: Box  # that the score covers; a black frame shows no bars of its own


@dataclass(frozen=True, eq=False)
class Reading:
    frame: Frame
    picture: Box
    shot: int
    soft_above: float
    motion: Motion | None  # None where nothing carries over from the frame before
    elapsed: float  # seconds that the motion spans
    edges: Edges
    blur: float | None
    state: State  # settled over time
    seen: State  # by this frame's edges and the method's latest look alone
    score: np.ndarray | None = None  # of the size of `half_luma`; None where the edges show a fault
    looked: bool = False  # the method ran on this frame
    expected: np.ndarray | None = None  # on a look, the score that was carried up to it
    refocused: float = 0.0  # how much the sharpness has changed since the look before this frame
    followed: bool = False  # see `Segmentation`
    provisional: bool = False  # the shot is too young to be sure whether it is deep
    iterations: float = 0.0
    skipped: bool = False  # a flash or a dropout: unless it is blank, the last result stands
    in_transition_for: float | None = None  # see `Focus`
    faces: tuple[Face, ...] = ()
    smeared: bool = False
    speed: float = 0.0
    held: Held | None = None

    @property
    def pixels(self) -> Pixels:
        return self.frame.pixels.crop(self.picture)

    @property
    def starts_afresh(self) -> bool:
        """Whether its score owes nothing to earlier frames."""
        return self.looked and self.expected is None

    @cached_property
    def outcome(self) -> State:
        """The state as its mask will show it."""
        return State.SOFT if self.state is State.SHALLOW and is_empty(self.score) else self.state


def is_empty(score: np.ndarray | None) -> bool:
    return score is None or bool(score.max() <= 0.5)
