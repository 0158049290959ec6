"""The pictures for a report, chosen in one pass and bounded in number."""

import heapq
from dataclasses import dataclass

import numpy as np

from focustrack.measure.sharpness import contrast
from focustrack.media.writing.stills import jpeg
from focustrack.picture.arrays import ArrayPixels
from focustrack.picture.focus import Focus, State
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Box, fit
from focustrack.render.canvas import WHITE, Canvas
from focustrack.render.views import tint

MOST_THUMBNAILS, MOST_MOMENTS = 48, 12
THUMBNAIL_SIDE, CROP = 360, (480, 270)
MOMENT_SECONDS = 2.0


@dataclass(frozen=True)
class Still:
    frame: int
    time: float
    state: State
    blur: float | None
    thumbnail: bytes
    crop: bytes = b""


def _still(frame: Frame, focus: Focus, crop: Box | None = None) -> Still:
    size = fit(frame.pixels.size, THUMBNAIL_SIDE)
    canvas = Canvas(ArrayPixels(frame.pixels.small_rgb(size)).yuv)
    tint(canvas, focus.small_mask(size), focus.state)
    detail = b""
    if crop:
        canvas.box(Box(*(round(value * size[0] / frame.size[0]) for value in crop)), WHITE)
        detail = jpeg(frame.pixels.crop(crop).rgb, 90)
    return Still(frame.index, frame.time, focus.state, focus.blur, jpeg(canvas.pixels().rgb, 75), detail)


def _sharpest_crop(focus: Focus) -> Box:
    """Around the best edges: if these are soft, everything is."""
    edges, picture = focus.edges, focus.picture
    width, height = min(CROP[0], picture.width), min(CROP[1], picture.height)
    best = np.argsort(edges.sigma)[:20]
    points = np.stack([edges.x[best], edges.y[best]], axis=1) if len(best) else np.array([[0.5, 0.5]])
    centre = points[np.linalg.norm(points[:, None] - points, axis=2).sum(axis=1).argmin()] * picture[2:]
    corner = np.clip(centre - (width / 2, height / 2), 0, (picture.width - width, picture.height - height))
    return Box(picture.x + int(corner[0]), picture.y + int(corner[1]), width, height)


class StillPicker:
    def __init__(self) -> None:
        self.thumbnails: list[Still] = []
        self._spacing = 0.5
        self._worst: list[tuple[float, int, Still]] = []
        self._candidate: tuple[Frame, Focus] | None = None
        self._since, self._soft, self._shot = 0.0, False, 0

    def add(self, frame: Frame, focus: Focus) -> None:
        if not self.thumbnails or frame.time >= self.thumbnails[-1].time + self._spacing - 1e-6:
            self.thumbnails.append(_still(frame, focus))
            if len(self.thumbnails) > MOST_THUMBNAILS:
                self.thumbnails, self._spacing = self.thumbnails[::2], 2 * self._spacing
        # One moment stands for a whole soft stretch, or for two seconds of any other.
        soft = focus.state is State.SOFT
        over = not soft and frame.time - self._since > MOMENT_SECONDS
        if over or (soft, focus.shot) != (self._soft, self._shot):
            if soft and not self._soft and focus.shot == self._shot:
                self._candidate = None  # the frames just before a miss are part of it
            self._close_moment()
            self._since, self._soft, self._shot = frame.time, soft, focus.shot
        fading = not soft and contrast(frame.pixels.crop(focus.picture))[1] < 14
        if (
            not fading
            and focus.blur is not None
            and (not self._candidate or focus.blur > (self._candidate[1].blur or 0))
        ):
            self._candidate = frame, focus

    def _close_moment(self) -> None:
        if self._candidate:
            (frame, focus), self._candidate = self._candidate, None
            blur = focus.blur or 0.0
            if len(self._worst) < 3 * MOST_MOMENTS or blur > self._worst[0][0]:
                heapq.heappush(self._worst, (blur, frame.index, _still(frame, focus, _sharpest_crop(focus))))
                if len(self._worst) > 3 * MOST_MOMENTS:
                    heapq.heappop(self._worst)

    @property
    def poster(self) -> bytes:
        return self.thumbnails[len(self.thumbnails) // 2].thumbnail

    def moments(self) -> list[Still]:
        """Worst first. There are spares, as some will turn out to be pulls and fades."""
        self._close_moment()
        return [still for _, _, still in sorted(self._worst, reverse=True)]
