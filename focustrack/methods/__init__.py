"""The methods, behind one protocol."""

from focustrack.common.choices import Method
from focustrack.common.errors import RefusedError
from focustrack.common.settings import Settings
from focustrack.methods.base import Segmenter


def create_segmenter(settings: Settings) -> Segmenter:
    """Each method is imported on demand, as their libraries are slow to load."""
    method, warm_start, device = settings.method, settings.warm_start, settings.device
    if method == Method.GUIDED:
        from focustrack.methods.guided import GuidedSegmenter

        return GuidedSegmenter(warm_start, device)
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
