"""The encoders, and what each needs."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from focustrack.picture.geometry import Size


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


def prores(size: Size, alpha: bool) -> Codec:
    """422 HQ, or 4444 with alpha. The `aw` encoder is several times faster than `ks`, but takes only even widths."""
    pixel_format, profile = ("yuva444p10le", "4") if alpha else ("yuv422p10le", "3")
    return Codec("prores_ks" if size[0] % 2 else "prores_aw", pixel_format, {"profile": profile, "vendor": "apl0"})


def grey_prores(size: Size) -> Codec:
    codec = prores(size, alpha=False)
    return replace(codec, threads=1, flat=True) if codec.name == "prores_aw" else codec


def ten_bit(plane: np.ndarray, black: int, white: int) -> np.ndarray:
    return cv2.addWeighted(plane, (white - black) / 255, plane, 0, black, dtype=cv2.CV_16U)
