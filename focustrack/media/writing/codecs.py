"""The encoders, and what each needs."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from focustrack.common.threads import usable_cores
from focustrack.picture.geometry import Size

PER_QUANTISER = 118  # FFmpeg's FF_QP2LAMBDA
MOST_THREADS = 8  # each holds a frame


@dataclass(frozen=True)
class Codec:
    name: str
    pixel_format: str
    options: dict[str, str] = field(default_factory=dict)
    threads: int = 0
    flat: bool = False  # see `FlatProres`


LOSSLESS_GREY = Codec("ffv1", "gray", {"g": "1", "level": "3"})


def h264(size: Size, options: dict[str, str], threads: int = 0) -> Codec:
    """4:2:0 needs even sides. Without B-frames, variable-rate files declare their true length."""
    odd = size[0] % 2 or size[1] % 2
    return Codec("libx264", "yuv444p" if odd else "yuv420p", {**options, "bf": "0"}, threads)


def prores(alpha: bool, quantiser: int = 3) -> Codec:
    """422 HQ, or 4444 with alpha. A fixed quantiser spares the search for a bit rate, which takes most of the time."""
    pixel_format, profile = ("yuva444p10le", "4") if alpha else ("yuv422p10le", "3")
    options = {
        "profile": profile,
        "vendor": "apl0",
        "flags": "+qscale",
        "global_quality": str(quantiser * PER_QUANTISER),
    }
    return Codec("prores_ks", pixel_format, options, min(usable_cores(), MOST_THREADS))


def grey_prores(size: Size) -> Codec:
    """`FlatProres` needs the `aw` encoder, which takes only even widths."""
    if size[0] % 2:
        return prores(alpha=False, quantiser=1)
    return Codec("prores_aw", "yuv422p10le", {"profile": "3", "vendor": "apl0"}, threads=1, flat=True)


def ten_bit(plane: np.ndarray, black: int, white: int) -> np.ndarray:
    return cv2.addWeighted(plane, (white - black) / 255, plane, 0, black, dtype=cv2.CV_16U)
