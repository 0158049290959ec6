"""The pictures of a report, in their true shape."""

from dataclasses import dataclass

from focustrack.media.writing.stills import jpeg
from focustrack.picture.arrays import ArrayPixels
from focustrack.picture.focus import Focus, State
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Box, Size, fit, resize, true_shape
from focustrack.render.canvas import WHITE, Canvas
from focustrack.render.views import tint

MOST_THUMBNAILS, THUMBNAIL_SIDE = 48, 360


@dataclass(frozen=True)
class Still:
    frame: int
    time: float
    shot: int
    state: State
    jpeg: bytes
    size: Size


def thumbnail(frame: Frame, focus: Focus, box: Box | None = None) -> Still:
    size = fit(true_shape(frame.size, frame.pixel_aspect), THUMBNAIL_SIDE)
    canvas = Canvas(ArrayPixels(frame.pixels.small_rgb(size)).yuv)
    tint(canvas, focus.small_mask(size), focus.state)
    if box:
        canvas.box(Box(*(round(value * size[i % 2] / frame.size[i % 2]) for i, value in enumerate(box))), WHITE)
    return Still(frame.index, frame.time, focus.shot, focus.state, jpeg(canvas.pixels().rgb, 75), size)


def crop(frame: Frame, focus: Focus, box: Box) -> Still:
    size = true_shape(box[2:], frame.pixel_aspect)
    return Still(
        frame.index, frame.time, focus.shot, focus.state, jpeg(resize(frame.pixels.crop(box).rgb, size), 92), size
    )


class Thumbnails:
    """At even steps, which double as the clip goes on."""

    def __init__(self) -> None:
        self.stills: list[Still] = []
        self._spacing = 0.5

    def add(self, frame: Frame, focus: Focus) -> None:
        if not self.stills or frame.time >= self.stills[-1].time + self._spacing - 1e-6:
            self.stills.append(thumbnail(frame, focus))
            if len(self.stills) > MOST_THUMBNAILS:
                self.stills, self._spacing = self.stills[::2], 2 * self._spacing

    @property
    def poster(self) -> bytes:
        """Near the middle, and not of a black frame if there is another."""
        seen = [still for still in self.stills if still.state is not State.BLANK] or self.stills
        return seen[len(seen) // 2].jpeg
