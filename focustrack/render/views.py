"""The overlay styles, shared by `run --overlay` and the live page."""

from dataclasses import dataclass

import cv2
import numpy as np

from focustrack.common.choices import Backdrop, Colour, Style
from focustrack.common.errors import check_choice, check_range
from focustrack.measure.peaking import sharp_edges, sharpness_map
from focustrack.picture.focus import Focus, State
from focustrack.picture.frame import Frame
from focustrack.picture.pixels import YuvPixels
from focustrack.render.canvas import BLACK, WHITE, Canvas, Rgb

TINT: Rgb = (40, 220, 130)
TINTING, DIMMING = 0.22, 0.72  # opacities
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

    def __post_init__(self) -> None:
        check_choice("style", self.style, Style)
        check_choice("backdrop", self.backdrop, Backdrop)
        check_choice("colour", self.colour, Colour)
        check_range("sensitivity", self.sensitivity, 0, 1)


def view(frame: Frame, focus: Focus, look: Look, by_matte: bool = False) -> YuvPixels:
    """Tint and spotlight follow the mask, or `by_matte` the matte, which takes longer to find than all the rest."""
    canvas = Canvas(frame.pixels.yuv)
    match look.style:
        case Style.TINT:
            _tint_and_label(canvas, focus, by_matte)
        case Style.SPOTLIGHT if by_matte:
            canvas.glaze(DIMMING * (1 - focus.alpha), BLACK)
        case Style.SPOTLIGHT:
            canvas.wash((~focus.mask).view(np.uint8), BLACK, DIMMING)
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


def tint(canvas: Canvas, mask: np.ndarray, state: State) -> None:
    """`mask` is uint8, of the canvas's size."""
    canvas.wash(mask, TINT, 0.1 if state is State.DEEP else TINTING)
    canvas.lines(cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0], TINT, True)


def _tint_and_label(canvas: Canvas, focus: Focus, by_matte: bool) -> None:
    if by_matte and focus.find_alpha:
        canvas.glaze(TINTING * focus.alpha, TINT)
    elif focus.outlined is not None:
        tint(canvas, focus.mask.view(np.uint8), focus.state)
    if not focus.coverage:
        canvas.label(focus.state.upper(), focus.picture.x, focus.picture.y, (255, 150, 70))
    for region in focus.regions:
        colour = BOX_COLOURS[region.id % len(BOX_COLOURS)]
        canvas.lines([np.array(focus.trails[region.id], np.int32)], colour, False)
        canvas.box(region.box, colour)
        canvas.label(str(region.id), region.box.x, region.box.y, colour)


def _peaking(canvas: Canvas, luma: np.ndarray, focus: Focus, look: Look) -> None:
    edges = np.zeros_like(luma)
    x, y, width, height = focus.picture
    inside = np.s_[y + 3 : y + height - 3, x + 3 : x + width - 3]  # a bar's edge is sharp, but not focus
    if focus.coverage:
        edges[inside] = sharp_edges(luma, widest=0.5 * 4**look.sensitivity)[inside]
    if look.backdrop == Backdrop.MONO:
        canvas.desaturate()
    elif look.backdrop == Backdrop.BLACK:
        canvas.fill(BLACK)
    canvas.wash(edges, PEAKING_COLOURS[look.colour])
