"""`--overlay`: the picture, marked up, with its sound."""

from pathlib import Path

from focustrack.media.writing.codecs import h264
from focustrack.media.writing.movie import Movie
from focustrack.outputs.base import Context, MatteFinder, Output
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame
from focustrack.render.views import view

OVERLAY_H264 = {"preset": "ultrafast", "crf": "20"}


class OverlayOutput(Output):
    def __init__(self, path: Path, context: Context) -> None:
        super().__init__(path, context)
        clip, self._look = context.clip, context.look
        self._movie = Movie(path, h264(clip.picture.size, OVERLAY_H264), clip.picture, clip.timing, clip.sound)

    def add(self, frame: Frame, focus: Focus) -> None:
        self._look = self.context.new_looks.pop(frame.index, self._look)
        self._movie.write(frame, view(frame, focus, self._look, MatteFinder in self.context.gatherers).planes)

    def close(self) -> None:
        self._movie.close()
