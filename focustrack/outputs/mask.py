"""`--mask`: white where the picture is in focus."""

import dataclasses

import numpy as np

from focustrack.media.writing.codecs import LOSSLESS_GREY, h264, prores, ten_bit
from focustrack.media.writing.movie import Movie
from focustrack.outputs.pictures import PictureOutput
from focustrack.picture.colour import ColourTags
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame

# A fixed quantiser spares x264 its look-ahead, and a low one keeps black and white clean.
MASK_H264 = {"preset": "ultrafast", "qp": "14", "g": "120"}


class MaskOutput(PictureOutput):
    def open_movie(self) -> Movie:
        clip = self.context.clip
        picture = dataclasses.replace(clip.picture, tags=ColourTags())
        codecs = {
            ".mp4": h264(picture.size, MASK_H264, threads=1),
            ".mkv": LOSSLESS_GREY,
            ".mov": prores(picture.size, alpha=False),
        }
        return Movie(self.path, codecs[self.path.suffix.lower()], picture, clip.timing)

    def planes(self, frame: Frame, focus: Focus) -> list[np.ndarray | int]:
        match self.path.suffix.lower():
            case ".mp4":
                return [
                    self.context.shaping.alpha(focus.mask, 16, 235, self.movie.luma() if self.movie else None),
                    128,
                    128,
                ]
            case ".mov":
                return [ten_bit(self.still(frame, focus), 64, 940), 512, 512]
        return [self.still(frame, focus)]

    def still(self, frame: Frame, focus: Focus) -> np.ndarray:
        return self.context.shaping.alpha(focus.mask)
