"""The three calls that most programs need."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, Unpack

import numpy as np

from focustrack.analysis.tracker import Tracker
from focustrack.common.choices import Method, Style
from focustrack.common.errors import RefusedError
from focustrack.common.settings import Options, Settings
from focustrack.methods.base import Segmenter
from focustrack.picture.arrays import Picture
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame, frame_for
from focustrack.render.views import Look, view


def track(
    source: "str | os.PathLike[str] | Iterable[Frame | Picture]",
    method: str | Segmenter | Settings = Method.GUIDED,
    *,
    start: str | float | None = None,
    end: str | float | None = None,
    fps: float | str | None = None,
    bgr: bool = False,
    **options: Unpack[Options],
) -> Iterator[tuple[Frame, Focus]]:
    """Every frame with its focus, from a file's name or a URL, a `Video`, a `Camera`, or any frames or pictures.

    All but a camera are read about half a second ahead. A damaged input yields a frame for each that it held,
    and then raises `DamagedInputError`.
    """
    from focustrack.media.video import Video  # `segment` should not wait for FFmpeg to load

    tracker = Tracker(method, **options)
    if isinstance(source, str | os.PathLike):
        video = Video(source, start=start, end=end, fps=fps, sound=False)

        def results() -> Iterator[tuple[Frame, Focus]]:
            with video:
                yield from tracker.follow(video)

        return results()
    if not isinstance(source, Iterable) or isinstance(source, bytes) or getattr(source, "ndim", 4) != 4:
        raise RefusedError(f"`track` takes a video or many frames, not this {type(source).__name__}; see `segment`")
    if (start, end, fps) != (None, None, None):
        raise RefusedError("`start`, `end` and `fps` go with a file's name; a Video takes them when it is opened")
    if isinstance(source, Video) and source.newest_only:
        return ((frame, tracker.update(frame)) for frame in source)
    return tracker.follow(source, bgr=bgr)


def segment(
    picture: "Frame | Picture",
    method: str | Segmenter | Settings = Method.GUIDED,
    *,
    bgr: bool = False,
    **options: Unpack[Options],
) -> Focus:
    """The focus of one photo."""
    return Tracker(method, **options).update(picture, bgr=bgr)


def draw(
    picture: "Frame | Picture", focus: Focus, style: str = Style.TINT, *, bgr: bool = False, **look: Any
) -> np.ndarray:
    """A new RGB array with one of the views of `--style`. With `bgr`, arrays in and out are in OpenCV's order."""
    drawn = Frame(view(frame_for(picture, focus, bgr), focus, Look(style, **look)))  # type: ignore[arg-type]
    return drawn.bgr if bgr else drawn.rgb
