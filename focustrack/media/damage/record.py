"""What is known of an input's damage: where it starts, and where frames may be missing."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple


class Fault(NamedTuple):
    time: float  # seconds on the container's clock
    cause: str


class Hole(NamedTuple):
    """Packets were lost, so a gap between frames that touches this span is not the source's own."""

    start: float
    end: float
    most_frames: int  # a longer gap is a corrupt time, or a jump of the clock


@dataclass
class Damage:
    first: Fault | None = None
    holes: list[Hole] = field(default_factory=list)
    lost_the_start: bool = False  # of a picture that begins at zero
    cut_short: bool = False
    true_end: Fraction | None = None  # of a picture whose last packets were lost

    def __bool__(self) -> bool:
        return bool(self.first or self.holes or self.cut_short)

    def note(self, time: float, cause: str) -> None:
        if self.first is None or time < self.first.time:
            self.first = Fault(time, cause)

    def lost_between(self, earlier: Fraction, later: Fraction, step: Fraction) -> list[Fraction]:
        """The times of the frames that went with lost packets, between two that are neighbours now."""
        count = round((later - earlier) / step)
        if count < 2 or not any(h.start < later and earlier < h.end and count <= h.most_frames for h in self.holes):
            return []
        return [earlier + (later - earlier) * place / count for place in range(1, count)]
