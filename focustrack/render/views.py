"""The overlay styles, shared by `run --overlay` and the live page."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from focustrack.common.choices import Backdrop, Colour, Style
from focustrack.measure.peaking import sharp_edges, sharpness_map
from focustrack.media.reading.video_pixels import YuvPixels
from focustrack.picture.focus import Focus, Frame, State
from focustrack.render.canvas import BLACK, WHITE, Canvas, Rgb

TRAIL_SECONDS = 1.0
TINT: Rgb = (40, 220, 130)
BOX_COLOURS: tuple[Rgb, ...] = ((190, 150, 255), (255, 205, 60), (90, 200, 255), (255, 130, 170), (255, 150, 70))
PEAKING_COLOURS: dict[Colour, Rgb] = {
    Colour.RED: (255, 30, 30),
    Colour.GREEN: (30, 255, 60),
    Colour.BLUE: (40, 120, 255),
    Colour.YELLOW: (255, 235, 20),
    Colour.WHITE: WHITE,
}


@dataclass(frozen=True)
class Look:
    style: Style = Style.TINT
    backdrop: Backdrop = Backdrop.COLOUR  # these three are for peaking
    colour: Colour = Colour.RED
    sensitivity: float = 0.5


class Painter:
    """Draws frames in order. It remembers only the regions' recent centroids, for their trails."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, dict[int, tuple[float, float]]]] = deque(maxlen=240)

    def draw(self, frame: Frame, focus: Focus, look: Look) -> YuvPixels:
        assert isinstance(frame.pixels, YuvPixels)
        self._recent.append((frame.time, {region.id: region.centroid for region in focus.regions}))
        while self._recent[0][0] < frame.time - TRAIL_SECONDS:
            self._recent.popleft()
        canvas = Canvas(frame.pixels)
        match look.style:
            case Style.TINT:
                self._tint(canvas, focus)
            case Style.SPOTLIGHT:
                canvas.wash((~focus.mask).view(np.uint8), BLACK, 0.72)
            case Style.PEAKING:
                _peaking(canvas, frame.pixels.luma, focus, look)
            case Style.HEATMAP:
                heat = cv2.convertScaleAbs(sharpness_map(frame.pixels.luma), alpha=235)
                canvas.desaturate()
                canvas.overlay(cv2.cvtColor(cv2.applyColorMap(heat, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB), 0.7)
            case Style.MASK:
                canvas.fill(BLACK)
                canvas.wash(focus.mask.view(np.uint8), WHITE)
        return canvas.pixels()

    def _tint(self, canvas: Canvas, focus: Focus) -> None:
        if not focus.coverage:
            canvas.label(focus.state.upper(), focus.picture.x, focus.picture.y, (255, 150, 70))
            return
        mask = focus.mask.view(np.uint8)
        canvas.wash(mask, TINT, 0.1 if focus.state is State.DEEP else 0.22)
        canvas.lines(cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0], TINT, True)
        for region in focus.regions:
            colour = BOX_COLOURS[region.id % len(BOX_COLOURS)]
            trail = [centres[region.id] for _, centres in self._recent if region.id in centres]
            canvas.lines([np.array(trail, np.int32)], colour, False)
            canvas.box(region.box, colour)
            canvas.label(str(region.id), region.box.x, region.box.y, colour)


def _peaking(canvas: Canvas, luma: np.ndarray, focus: Focus, look: Look) -> None:
    edges = np.zeros_like(luma)
    x, y, width, height = focus.picture
    inside = np.s_[y + 3 : y + height - 3, x + 3 : x + width - 3]  # a bar's edge is sharp, but not focus
    if focus.coverage:
        edges[inside] = sharp_edges(luma, widest=0.5 * 4**look.sensitivity)[inside]
    if look.backdrop is Backdrop.MONO:
        canvas.desaturate()
    elif look.backdrop is Backdrop.BLACK:
        canvas.fill(BLACK)
    canvas.wash(edges, PEAKING_COLOURS[look.colour])
