"""What `--reframe` and `--data` share: the crop's shape, and how far ahead its path is planned."""

import math
from collections import deque
from dataclasses import dataclass
from fractions import Fraction
from typing import Generic, TypeVar

from focustrack.common.errors import RefusedError
from focustrack.media.clip import Clip
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Box

FORESIGHT_SECONDS, MOST_FORESIGHT = 3.0, 360  # and frames
MOST_WAITING_BYTES, MOST_IF_READ_ONCE = 60_000_000, 300_000_000
MOST_ASPECT = 10
Item = TypeVar("Item")


@dataclass(frozen=True)
class Cropping:
    aspect: str = "9:16"

    def __post_init__(self) -> None:
        self._ratio()

    def _ratio(self) -> Fraction:
        try:
            width, height = (float(side) for side in self.aspect.split(":"))
            if min(width, height) > 0 and 1 / MOST_ASPECT <= width / height <= MOST_ASPECT:
                return Fraction(width / height).limit_denominator(10_000)
        except (ValueError, AttributeError):
            pass
        raise RefusedError(
            f"an aspect is W:H, such as 9:16, from 1:{MOST_ASPECT} to {MOST_ASPECT}:1, not {self.aspect!r}"
        )

    def shape(self, clip: Clip) -> Fraction:
        """In the clip's pixels, which need not be square."""
        return self._ratio() / clip.picture.pixel_aspect


def frames_that_fit(clip: Clip) -> int:
    """How many may wait for their crop in memory."""
    most = MOST_WAITING_BYTES if clip.location.is_stored else MOST_IF_READ_ONCE
    return max(2, most // (3 * math.prod(clip.picture.size) // 2))


def foresight(clip: Clip) -> int:
    """In frames. A source that cannot be read twice gets no more than fit."""
    wanted = min(math.ceil(FORESIGHT_SECONDS * clip.timing.rate), MOST_FORESIGHT)
    return wanted if clip.location.is_stored else min(wanted, frames_that_fit(clip))


class AwaitingCrop(Generic[Item]):
    """Holds something of each frame until its crop is known. All of one clip give the same crops."""

    def __init__(self, cropping: Cropping, clip: Clip) -> None:
        from focustrack.analysis.framing.framer import Framer  # its solver is slow to load

        self._framer = Framer(cropping.shape(clip), foresight(clip))
        self._waiting: deque[Item] = deque()

    def add(self, item: Item, frame: Frame, focus: Focus) -> list[tuple[Item, Box]]:
        self._waiting.append(item)
        return [(self._waiting.popleft(), crop) for crop in self._framer.add(focus, frame.duration)]

    def finish(self) -> list[tuple[Item, Box]]:
        return [(self._waiting.popleft(), crop) for crop in self._framer.finish()]
