"""`--cutout`: the picture with the matte as its straight alpha."""

import dataclasses
from pathlib import Path

import cv2
import numpy as np

from focustrack.media.reading.video_pixels import VideoPixels
from focustrack.media.writing.codecs import prores
from focustrack.media.writing.movie import Movie
from focustrack.outputs.base import Context, MatteFinder
from focustrack.outputs.pictures import PictureOutput
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame
from focustrack.render.cutout import cut_out


class CutoutOutput(PictureOutput):
    def __init__(self, path: Path, context: Context) -> None:
        super().__init__(path, context)
        if not context.shaping.hard_cutout:
            context.shared(MatteFinder)

    def open_movie(self) -> Movie:
        """In the source's own colours, HDR included, at ten bits."""
        clip = self.context.clip
        picture = dataclasses.replace(clip.picture, tags=clip.source_tags)
        return Movie(self.path, prores(alpha=True), picture, clip.timing)

    def planes(self, frame: Frame, focus: Focus) -> list[np.ndarray]:
        pixels = VideoPixels.of(frame.pixels)
        return cut_out(pixels.straight.in_format("yuv444p10le"), 1023, focus, self.context.shaping, pixels.alpha)

    def still(self, frame: Frame, focus: Focus) -> np.ndarray:
        pixels = VideoPixels.of(frame.pixels)
        return cv2.merge(cut_out(list(cv2.split(pixels.straight.rgb)), 255, focus, self.context.shaping, pixels.alpha))
