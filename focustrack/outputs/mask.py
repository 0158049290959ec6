"""`--mask` and `--matte`: white where the picture is in focus, with hard edges and with soft ones."""

import dataclasses
from pathlib import Path

import numpy as np

from focustrack.media.writing.codecs import LOSSLESS_GREY, grey_prores, h264, ten_bit
from focustrack.media.writing.movie import Movie
from focustrack.outputs.base import Context, MatteFinder
from focustrack.outputs.pictures import PictureOutput
from focustrack.picture.colour import ColourTags
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame
from focustrack.picture.levels import quantised

# A fixed quantiser spares x264 its look-ahead, and a low one keeps black and white clean.
MASK_H264 = {"preset": "ultrafast", "qp": "14", "g": "120"}
MATTE_LEVELS = {".mp4": (16, 235, 128, 128), ".mov": (64, 940, 512, 512), ".mkv": (0, 255)}  # black, white, chroma


class MaskOutput(PictureOutput):
    def open_movie(self) -> Movie:
        clip = self.context.clip
        picture = dataclasses.replace(clip.picture, tags=ColourTags())
        codecs = {
            ".mp4": h264(picture.size, MASK_H264, threads=1),
            ".mkv": LOSSLESS_GREY,
            ".mov": grey_prores(picture.size),
        }
        return Movie(self.path, codecs[self.path.suffix.lower()], picture, clip.timing)

    def planes(self, frame: Frame, focus: Focus) -> list[np.ndarray | int]:
        match self.path.suffix.lower():
            case ".mp4":
                return [
                    self.context.shaping.mask(focus.mask, 16, 235, self.movie.luma() if self.movie else None),
                    128,
                    128,
                ]
            case ".mov":
                return [ten_bit(self.still(frame, focus), 64, 940), 512, 512]
        return [self.still(frame, focus)]

    def still(self, frame: Frame, focus: Focus) -> np.ndarray:
        return self.context.shaping.mask(focus.mask)


class MatteOutput(MaskOutput):
    def __init__(self, path: Path, context: Context) -> None:
        super().__init__(path, context)
        context.shared(MatteFinder)

    def planes(self, frame: Frame, focus: Focus) -> list[np.ndarray | int]:
        black, white, *chroma = MATTE_LEVELS[self.path.suffix.lower()]
        alpha = self.context.shaping.matte(focus.alpha)
        return [quantised(alpha, black, white, self.movie.luma() if self.movie else None), *chroma]

    def still(self, frame: Frame, focus: Focus) -> np.ndarray:
        return quantised(self.context.shaping.matte(focus.alpha), 0, 65535)
