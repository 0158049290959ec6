"""The two calls that most programs need."""

import os
from collections.abc import Iterator

from focustrack.analysis.tracker import Tracker
from focustrack.common.choices import Method
from focustrack.common.threads import ReadAhead, unless_stopped
from focustrack.methods.base import Segmenter
from focustrack.picture.focus import Focus, Frame
from focustrack.picture.pixels import Picture
from focustrack.picture.timecode import parse_rate


def track(
    source: str | os.PathLike[str],
    method: str | Segmenter = Method.GUIDED,
    *,
    start: str | float | None = None,
    end: str | float | None = None,
    fps: float | str | None = None,
    warm_start: bool = True,
    device: str = "cpu",
    soft_above: float | None = None,
) -> Iterator[tuple[Frame, Focus]]:
    """Every frame of a file, image sequence or stream, with its focus. Decoding runs ahead in a thread.

    A damaged input yields all that can be read, and then raises `DamagedInputError`.
    """
    from focustrack.media.location import locate  # `segment` should not wait for FFmpeg to load
    from focustrack.media.reading.source import VideoSource

    tracker = Tracker(method, warm_start=warm_start, device=device, soft_above=soft_above)
    location = locate(source, None if fps is None else parse_rate(fps))
    video = unless_stopped(lambda: VideoSource(location, start, end))

    def results() -> Iterator[tuple[Frame, Focus]]:
        frames = ReadAhead(video, depth=3)
        try:
            for frame in frames:
                yield frame, tracker.update(frame)
        finally:
            frames.close(video.close)

    return results()


def segment(
    picture: Picture,
    method: str | Segmenter = Method.GUIDED,
    *,
    device: str = "cpu",
    soft_above: float | None = None,
) -> Focus:
    """The focus of one RGB or grey photo."""
    return Tracker(method, device=device, soft_above=soft_above).update(picture)
