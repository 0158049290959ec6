"""`--cutout`: the picture with the mask as its straight alpha."""

import dataclasses

import cv2
import numpy as np

from focustrack.media.reading.video_pixels import VideoPixels
from focustrack.media.writing.codecs import prores, ten_bit
from focustrack.media.writing.movie import Movie
from focustrack.outputs.pictures import PictureOutput
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame


class CutoutOutput(PictureOutput):
    def open_movie(self) -> Movie:
        """In the source's own colours, HDR included, at ten bits."""
        clip = self.context.clip
        picture = dataclasses.replace(clip.picture, tags=clip.source_tags)
        return Movie(self.path, prores(picture.size, alpha=True), picture, clip.timing)

    def planes(self, frame: Frame, focus: Focus) -> list[np.ndarray]:
        pixels, alpha = self._cut_out(frame, focus)
        return [*pixels.in_format("yuv444p10le"), ten_bit(alpha, 0, 1023)]

    def still(self, frame: Frame, focus: Focus) -> np.ndarray:
        pixels, alpha = self._cut_out(frame, focus)
        return np.dstack([pixels.rgb, alpha])

    def _cut_out(self, frame: Frame, focus: Focus) -> tuple[VideoPixels, np.ndarray]:
        """What was transparent in the source stays so."""
        pixels, alpha = VideoPixels.of(frame.pixels), self.context.shaping.alpha(focus.mask)
        return pixels.straight, alpha if pixels.alpha is None else cv2.multiply(alpha, pixels.alpha, scale=1 / 255)
