"""Options that several commands share."""

import math
from typing import Annotated

from typer import BadParameter, Option

from focustrack.common.choices import Backdrop, Colour, Method, Quality, Style


def _a_number(value: float) -> float:
    if math.isnan(value):  # which passes every range check
        raise BadParameter("it must be a number")
    return value


MethodOption = Annotated[Method, Option("--method", help="How to find the focus.")]
QualityOption = Annotated[
    Quality, Option("--quality", help="best is slower, with better masks. It downloads a model once.")
]
NoWarmStart = Annotated[bool, Option("--no-warm-start", help="Start the EM afresh every time.")]
Device = Annotated[str, Option(help="ONNX Runtime provider for the guided method, such as cuda or coreml.")]
SoftAbove = Annotated[
    float | None, Option(metavar="PIXELS", help="Blur from which a frame is soft.  [default: by frame size]")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace outputs that exist.")]
# Every command takes the common options, so that a script can pass one set to all of them.
UnusedOverwrite = Annotated[bool, Option("--overwrite", hidden=True)]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show nothing but problems.")]

Invert = Annotated[bool, Option("--invert", help="Swap black and white in masks, mattes and cut-outs.")]
Feather = Annotated[
    float, Option(min=0, max=500, metavar="PIXELS", callback=_a_number, help="Soften their edges this far each way.")
]
Grow = Annotated[int, Option(min=-500, max=500, metavar="PIXELS", help="Widen them; negative shrinks them.")]
HardCutout = Annotated[bool, Option("--hard-cutout", help="Cut out along the mask, with colours unchanged.")]

StyleOption = Annotated[Style, Option("--style", help="The look of the overlay.")]
PeakingOver = Annotated[Backdrop, Option(help="What peaking is drawn on.")]
PeakingColour = Annotated[Colour, Option(help="The colour of peaking.")]
Sensitivity = Annotated[float, Option(min=0, max=1, callback=_a_number, help="Higher lets peaking mark softer edges.")]
