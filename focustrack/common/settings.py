"""How footage is analysed. One value is built by the command or the Python call, and handed down whole."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TypedDict

from focustrack.common.choices import Method, Quality
from focustrack.common.errors import RefusedError, check_choice, check_range

LONGEST_HOLD = 3600  # seconds


class Options(TypedDict, total=False):
    """The settings that a Python call takes as keywords."""

    warm_start: bool
    steady: bool
    device: str
    soft_above: float | None
    quality: str
    hold: float


@dataclass(frozen=True)
class Settings:
    method: str = Method.GUIDED
    warm_start: bool = True
    device: str = "cpu"
    soft_above: float | None = None  # blur in source pixels; None lets the frame's size decide
    steady: bool = True  # without it every frame is segmented, and nothing is blended
    quality: str = Quality.FAST
    hold: float = 0.0  # seconds for which the mask outlasts the focus

    def __post_init__(self) -> None:
        check_choice("method", self.method, Method)
        check_choice("quality", self.quality, Quality)
        check_range("hold", self.hold, 0, LONGEST_HOLD)
        if self.quality == Quality.BEST and self.method != Method.GUIDED:
            raise RefusedError(f"only the guided method has a best quality, not {self.method}")
        if not isinstance(self.device, str):
            raise RefusedError(f"a device is a name such as cpu or cuda, not {self.device!r}")
        threshold = self.soft_above
        if threshold is not None and not (isinstance(threshold, Real) and 0 < threshold < math.inf):
            raise RefusedError(f"the soft threshold must be above 0 pixels, not {threshold!r}")

    def soft_threshold(self, size: tuple[int, int]) -> float:
        """By default, the blur from which a picture looks soft when it fills a screen."""
        return self.soft_above or max(1.75, math.hypot(*size) / 850)
