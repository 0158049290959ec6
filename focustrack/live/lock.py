"""The subject that the meter is locked to."""

from dataclasses import dataclass

from focustrack.measure.edges import EDGES_MEASURED, measure_edges, sharpest
from focustrack.picture.focus import Focus, Frame, Region, State
from focustrack.picture.pixels import Box

SPOT_SHARE = 0.25  # of the shorter side, where there is no region to follow
WARN_AFTER_SECONDS = 0.2


@dataclass(frozen=True)
class Reading:
    region: int | None
    box: Box
    blur: float | None
    soft: bool


class SubjectLock:
    """Follows a region while it is in focus, and goes on measuring its last place when it is not."""

    def __init__(self, x: float, y: float) -> None:
        self._point = x, y  # shares of the frame
        self._region: int | None = None
        self._box: Box | None = None
        self._sharp_at = float("inf")

    def read(self, frame: Frame, focus: Focus, soft_above: float) -> Reading:
        width, height = frame.pixels.size
        x, y = min(int(self._point[0] * width), width - 1), min(int(self._point[1] * height), height - 1)
        region = self._find(focus, x, y)
        if region:
            self._region, self._box = region.id, region.box
            if not focus.mask[y, x]:
                self._point = region.centroid[0] / width, region.centroid[1] / height
        elif not self._box or self._box.x + self._box.width > width or self._box.y + self._box.height > height:
            side = max(1, int(SPOT_SHARE * min(width, height)))
            self._box = Box(
                min(max(0, x - side // 2), width - side), min(max(0, y - side // 2), height - side), side, side
            )
        box = self._box
        if region:
            blur = region.blur
        else:  # the middle only, as a neighbour may be sharp within the corners
            middle = Box(
                box.x + box.width // 6, box.y + box.height // 6, -(-2 * box.width // 3), -(-2 * box.height // 3)
            )
            blur = sharpest(measure_edges(frame.pixels.crop(middle), EDGES_MEASURED).sigma)
        sharp = region is not None or focus.state is State.DEEP or (blur is not None and blur < 0.6 * soft_above)
        self._sharp_at = frame.time if sharp else min(self._sharp_at, frame.time)
        return Reading(region.id if region else None, box, blur, frame.time - self._sharp_at >= WARN_AFTER_SECONDS)

    def _find(self, focus: Focus, x: int, y: int) -> Region | None:
        if focus.state is not State.SHALLOW:
            return None
        same = [region for region in focus.regions if region.id == self._region]
        around = [r for r in focus.regions if 0 <= x - r.box.x < r.box.width and 0 <= y - r.box.y < r.box.height]
        return next(iter(same or (around[::-1] if focus.mask[y, x] else [])), None)
