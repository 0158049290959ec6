"""Find what is in focus in video and follow it over time."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from focustrack.analysis.tracker import Tracker as Tracker
    from focustrack.common.errors import DamagedInputError as DamagedInputError
    from focustrack.common.errors import FocustrackError as FocustrackError
    from focustrack.jobs.api import segment as segment
    from focustrack.jobs.api import track as track
    from focustrack.jobs.similarity import rank_by_colour as rank_by_colour
    from focustrack.methods.base import Segmentation as Segmentation
    from focustrack.methods.base import Segmenter as Segmenter
    from focustrack.picture.focus import Focus as Focus
    from focustrack.picture.focus import Frame as Frame
    from focustrack.picture.focus import Region as Region
    from focustrack.picture.focus import State as State

# Names load on first use, so that `focustrack --help` does not wait for NumPy and OpenCV.
_HOMES = {
    "DamagedInputError": "common.errors",
    "Focus": "picture.focus",
    "FocustrackError": "common.errors",
    "Frame": "picture.focus",
    "Region": "picture.focus",
    "Segmentation": "methods.base",
    "Segmenter": "methods.base",
    "State": "picture.focus",
    "Tracker": "analysis.tracker",
    "rank_by_colour": "jobs.similarity",
    "segment": "jobs.api",
    "track": "jobs.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'focustrack' has no attribute {name!r}")
    return getattr(import_module(f"focustrack.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
