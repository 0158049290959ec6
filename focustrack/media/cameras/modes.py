"""What a camera offers, and which of it to ask for."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from focustrack.picture.geometry import Size

USUAL_SIZE, USUAL_RATE = (1280, 720), Fraction(30)
FLUENT_RATE = Fraction(24000, 1001)


@dataclass(frozen=True)
class Mode:
    size: Size
    rate: Fraction
    compressed: bool = False
    encoding: str | None = None  # FFmpeg's name for it, where the system lets it be chosen


@dataclass(frozen=True)
class Offer:
    """Any size and rate within two ranges. On most cameras each range is a single value."""

    sizes: tuple[Size, Size]
    rates: tuple[Fraction, Fraction]
    compressed: bool = False
    encoding: str | None = None

    def nearest(self, size: Size, rate: Fraction) -> Mode:
        width, height = (min(max(side, least), most) for side, least, most in zip(size, *self.sizes, strict=True))
        return Mode((width, height), min(max(rate, self.rates[0]), self.rates[1]), self.compressed, self.encoding)


def choose_mode(offers: Iterable[Offer], size: Size | None = None, rate: Fraction | None = None) -> Mode | None:
    """The mode nearest to what was asked. With no size asked, fluent motion matters more than the usual size."""
    wanted_size, wanted_rate = size or USUAL_SIZE, rate or USUAL_RATE

    def shortfall(mode: Mode, of: Fraction) -> float:
        return round(max(0.0, math.log(of / mode.rate)), 2)  # rounded, so that 29.97 passes for 30

    def faults(mode: Mode) -> tuple[float, ...]:
        too_slow = 0 if size else shortfall(mode, rate or FLUENT_RATE)
        misfit = sum(abs(math.log(has / wanted)) for has, wanted in zip(mode.size, wanted_size, strict=True))
        off_rate = abs(math.log(mode.rate / wanted_rate))
        return too_slow, misfit, shortfall(mode, wanted_rate), round(off_rate, 2), mode.compressed, off_rate

    return min((offer.nearest(wanted_size, wanted_rate) for offer in offers), key=faults, default=None)
