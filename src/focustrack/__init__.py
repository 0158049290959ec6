"""Find what is in focus in video and follow it over time."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from focustrack.api import segment as segment
    from focustrack.api import track as track
    from focustrack.errors import DamagedInputError as DamagedInputError
    from focustrack.errors import FocustrackError as FocustrackError
    from focustrack.model import Focus as Focus
    from focustrack.model import Frame as Frame
    from focustrack.model import Region as Region
    from focustrack.model import State as State
    from focustrack.segmenters.base import Segmentation as Segmentation
    from focustrack.segmenters.base import Segmenter as Segmenter
    from focustrack.similarity import rank_by_colour as rank_by_colour
    from focustrack.tracking.tracker import Tracker as Tracker

# Names load on first use, so that `focustrack --help` does not wait for NumPy and OpenCV.
_HOMES = {
    "DamagedInputError": "errors",
    "Focus": "model",
    "FocustrackError": "errors",
    "Frame": "model",
    "Region": "model",
    "Segmentation": "segmenters.base",
    "Segmenter": "segmenters.base",
    "State": "model",
    "Tracker": "tracking.tracker",
    "rank_by_colour": "similarity",
    "segment": "api",
    "track": "api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'focustrack' has no attribute {name!r}")
    return getattr(import_module(f"focustrack.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
