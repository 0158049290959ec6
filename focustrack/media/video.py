"""A source as programs use it: opened so that it can be interrupted, and decoded ahead in a thread."""

import math
import os
import threading
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Self

from focustrack.common.errors import RefusedError
from focustrack.common.threads import ReadAhead, unless_stopped
from focustrack.media.location import STREAM_TIMEOUT, Location, locate
from focustrack.media.reading.source import VideoSource
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Size
from focustrack.picture.timecode import parse_rate

QUEUED_PIXELS = 17_000_000


def queue_depth(size: Size) -> int:
    """Deep enough to keep the other threads busy while the method looks, and bounded in bytes."""
    return min(14, max(2, QUEUED_PIXELS // math.prod(size)))


class Video:
    """A file, an image sequence, a pipe or a stream, to be iterated once for its frames.

    With `sound`, the frames carry what an output with sound needs. Setting `stop` ends them early.
    A damaged input gives a frame for each that it held, and then raises `DamagedInputError`.
    """

    newest_only = False
    reopen: Callable[[], "Video"] | None = None  # gives the same frames again, if the source can

    def __init__(
        self,
        source: str | os.PathLike[str] | Location,
        *,
        start: str | float | None = None,
        end: str | float | None = None,
        fps: float | str | None = None,
        timeout: float = STREAM_TIMEOUT,
        sound: bool = True,
        threads: int | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        location = source if isinstance(source, Location) else locate(source, None if fps is None else parse_rate(fps))
        self._open(partial(VideoSource, location, start, end, sound=sound, threads=threads, timeout=timeout), stop)
        if location.is_stored:
            self.reopen = partial(Video, location, start=start, end=end, sound=False, threads=threads)

    def _open(self, open_source: Callable[[], VideoSource], stop: threading.Event | None) -> None:
        self._source, self.stop = unless_stopped(open_source, stop), stop
        self._frames: ReadAhead[Frame] | None = None
        self.clip, self.closed = self._source.clip, False

    @property
    def size(self) -> Size:
        """Width and height, upright."""
        return self.clip.picture.size

    @property
    def rate(self) -> Fraction:
        return self.clip.timing.rate

    @property
    def duration(self) -> float | None:
        """Seconds from `start` to `end`, if the source declares its length."""
        return self.clip.timing.seconds

    @property
    def frame_count(self) -> int | None:
        """The duration at the nominal rate, so only an estimate where the rate varies."""
        return round(self.duration * self.rate) if self.duration else None

    @property
    def timecode(self) -> str | None:
        """That of the first frame, if the source has one."""
        return str(self.clip.timing.timecode) if self.clip.timing.has_timecode else None

    def __iter__(self) -> Iterator[Frame]:
        if self._frames or self.closed:
            raise RefusedError(f"{self.clip.location.label} has been read or closed; open it again")
        depth = 1 if self.newest_only else queue_depth(self.size)
        self._frames = ReadAhead(self._source, depth, self.stop, drop_old=self.newest_only)
        return iter(self._frames)

    def close(self) -> None:
        self.closed = True
        if self._frames is None or self._frames.close():  # closing under a thread that is stuck reading would crash
            self._source.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
