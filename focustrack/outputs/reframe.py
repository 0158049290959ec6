"""`--reframe`: the source, cropped along a path that follows the focus, with its sound."""

import dataclasses
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from focustrack.analysis.framing.framer import largest_crop
from focustrack.common.errors import FocustrackError
from focustrack.media.reading.video_pixels import VideoPixels
from focustrack.media.writing.codecs import h264, prores
from focustrack.media.writing.movie import Movie
from focustrack.outputs.base import Context, Output
from focustrack.outputs.cropping import AwaitingCrop, foresight, frames_that_fit
from focustrack.picture.arrays import ArrayPixels
from focustrack.picture.focus import Focus, State
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Box, Size
from focustrack.picture.pixels import Pixels
from focustrack.render.crop import cropped

REFRAME_H264 = {"preset": "veryfast", "crf": "17"}
TO_BE_READ_AGAIN = ArrayPixels(np.zeros((1, 1), np.uint8))


class ReframeOutput(Output):
    """Frames wait for their crop. Where they would take too much memory, a second reader trails the first."""

    def __init__(self, path: Path, context: Context) -> None:
        super().__init__(path, context)
        clip = context.clip
        self._awaiting: AwaitingCrop[Frame] = AwaitingCrop(context.cropping, clip)
        self._reads_again = context.reopen is not None and foresight(clip) > frames_that_fit(clip)
        self._is_prores = path.suffix.lower() == ".mov"
        self._opened = ExitStack()
        self._again: Iterator[Frame] | None = None
        self._movie: Movie | None = None
        self._size: Size | None = None

    def add(self, frame: Frame, focus: Focus) -> None:
        if focus.state is not State.BLANK and not self._size:
            self._size = largest_crop(focus.picture[2:], self.context.cropping.shape(self.context.clip))
        dropped = self._reads_again and isinstance(frame.pixels, VideoPixels)
        waiting = dataclasses.replace(frame, pixels=TO_BE_READ_AGAIN) if dropped else frame
        self._write(self._awaiting.add(waiting, frame, focus))

    def finish(self) -> None:
        self._write(self._awaiting.finish())

    def close(self) -> None:
        self._opened.close()

    def _write(self, ready: list[tuple[Frame, Box]]) -> None:
        for frame, crop in ready:
            self._size = self._size or crop[2:]
            self._movie = self._movie or self._open(self._size)
            pixels = self._read_again(frame.index) if frame.pixels is TO_BE_READ_AGAIN else frame.pixels
            planes = VideoPixels.of(pixels).in_format("yuv422p10le") if self._is_prores else pixels.yuv.planes
            self._movie.write(frame, cropped(planes, crop, self._size))

    def _open(self, size: Size) -> Movie:
        clip = self.context.clip
        picture = dataclasses.replace(
            clip.picture, size=size, tags=clip.source_tags if self._is_prores else clip.picture.tags
        )
        codec = prores(alpha=False) if self._is_prores else h264(size, REFRAME_H264)
        movie = Movie(self.path, codec, picture, clip.timing, clip.sound)
        self._opened.callback(movie.close)
        return movie

    def _read_again(self, index: int) -> Pixels:
        assert self.context.reopen
        self._again = self._again or iter(self._opened.enter_context(self.context.reopen()))
        for frame in self._again:
            if frame.index == index:
                return frame.pixels
        raise FocustrackError(f"{self.context.clip.location.label} changed while it was being read")
