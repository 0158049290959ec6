"""The methods, behind one protocol."""

import threading

from focustrack.common.choices import Method, Quality
from focustrack.common.errors import RefusedError
from focustrack.common.settings import Settings
from focustrack.common.threads import unless_stopped
from focustrack.methods.base import Segmenter


def fetch_weights(settings: Settings, stop: threading.Event | None) -> None:
    """Do the download that `create_segmenter` would, but in a way that `stop` can end."""
    if settings.quality == Quality.BEST:
        from focustrack.measure.trunk import find_trunk

        unless_stopped(find_trunk, stop)


def create_segmenter(settings: Settings) -> Segmenter:
    """Each method is imported on demand, as their libraries are slow to load."""
    method, warm_start, device = settings.method, settings.warm_start, settings.device
    if settings.quality == Quality.BEST:
        from focustrack.methods.best import BestSegmenter

        return BestSegmenter(device)
    if method == Method.GUIDED:
        from focustrack.methods.guided import GuidedSegmenter

        return GuidedSegmenter(device)
    if device.lower() != "cpu":
        raise RefusedError(f"only the guided method can use device {device!r}")
    if method == Method.ENSEMBLE:
        from focustrack.methods.ensemble import EnsembleSegmenter

        return EnsembleSegmenter(warm_start)
    if method == Method.GRAPHCUT:
        from focustrack.methods.graphcut import GraphCutSegmenter

        return GraphCutSegmenter(warm_start)
    from focustrack.methods.density import DensitySegmenter

    return DensitySegmenter()
