"""The subject that the meter is locked to."""

from dataclasses import dataclass

from focustrack.measure.evidence import evidence
from focustrack.picture.focus import Focus, Region, State
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Box

SPOT_SHARE = 0.25  # of the shorter side, where there is no region to follow
WARN_AFTER_SECONDS = 0.2


@dataclass(frozen=True)
class LockReading:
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

    def read(self, frame: Frame, focus: Focus) -> LockReading:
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
        blur = region.blur if region else self._blur_in(box, frame, focus)
        sharp = region is not None or focus.state is State.DEEP or (blur is not None and blur < 0.6 * focus.soft_above)
        self._sharp_at = frame.time if sharp else min(self._sharp_at, frame.time)
        return LockReading(region.id if region else None, box, blur, frame.time - self._sharp_at >= WARN_AFTER_SECONDS)

    def _blur_in(self, box: Box, frame: Frame, focus: Focus) -> float | None:
        # The middle only, where a neighbour may be sharp within the corners. A lone spot needs all its few edges.
        if self._region is not None or (focus.state is State.SHALLOW and focus.mask[box.slices].any()):
            box = Box(box.x + box.width // 6, box.y + box.height // 6, -(-2 * box.width // 3), -(-2 * box.height // 3))
        # A soft place has few of the frame's strongest edges, so the tracker's survey is carried on to the rest.
        return evidence(frame.pixels.crop(focus.picture)).edges(however_wide=True).within(box, focus.picture).blur

    def _find(self, focus: Focus, x: int, y: int) -> Region | None:
        if focus.state is not State.SHALLOW:
            return None
        same = [region for region in focus.regions if region.id == self._region]
        around = [r for r in focus.regions if 0 <= x - r.box.x < r.box.width and 0 <= y - r.box.y < r.box.height]
        return next(iter(same or (around[::-1] if focus.mask[y, x] else [])), None)
