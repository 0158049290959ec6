"""One frame after another to one Focus after another."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Self, Unpack

from focustrack.analysis.composer import Composer
from focustrack.analysis.holding import Holder
from focustrack.analysis.lookahead import with_hindsight
from focustrack.analysis.looking import BackgroundLooker, Looker
from focustrack.analysis.observer import Observer
from focustrack.analysis.reading import Reading
from focustrack.common.choices import Method, Quality
from focustrack.common.errors import RefusedError
from focustrack.common.settings import Options, Settings
from focustrack.methods import create_segmenter
from focustrack.methods.base import Segmentation, Segmenter
from focustrack.picture.arrays import ArrayPixels, Picture
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame
from focustrack.picture.levels import Levels
from focustrack.picture.pixels import keep_heap

UNTIMED_STEP = 1 / 25


class Tracker:
    """Follows the focus through frames that are given in order. One tracker serves one thread.

    `method` is a name, a `Segmenter` of your own, or whole `Settings`. The keywords are those of `Settings`.
    A `live` one does not wait for its method within a shot, so its masks depend on how fast the frames come.
    """

    def __init__(
        self, method: str | Segmenter | Settings = Method.GUIDED, *, live: bool = False, **options: Unpack[Options]
    ) -> None:
        if not isinstance(method, str | Settings | Segmenter) or isinstance(method, type):
            raise RefusedError(f"a method is a name, or an object with `segment` and `reset`, not {method!r}")
        base = method if isinstance(method, Settings) else Settings(method) if isinstance(method, str) else Settings()
        settings = dataclasses.replace(base, **options)
        if isinstance(method, Segmenter) and settings.quality != Quality.FAST:
            raise RefusedError("only the guided method has a best quality, not a method of your own")
        keep_heap()
        segmenter = method if isinstance(method, Segmenter) else create_segmenter(settings)
        self._observer = Observer((BackgroundLooker if live else Looker)(segmenter), settings)
        self._composer = Composer()
        self._hold, self._holder = settings.hold, Holder(settings.hold)
        self._index, self._time = -1, -UNTIMED_STEP
        self._levels: Levels | None = None

    def update(self, picture: "Frame | Picture", time: float | None = None, *, bgr: bool = False) -> Focus:
        """Take a Frame, or a picture and its time in seconds (25 a second if left out). Only the past is used."""
        reading = self._observe(picture, time, bgr)
        return self._composer.compose(self._holder.carry(reading) if self._hold else reading)

    def follow(self, pictures: "Iterable[Frame | Picture]", *, bgr: bool = False) -> Iterator[tuple[Frame, Focus]]:
        """Like `update` on each, but about half a second behind, so that a change of state lands on its own frame."""
        readings = with_hindsight(self._observe(picture, None, bgr) for picture in pictures)
        for reading in self._holder.anchored(readings) if self._hold else readings:
            yield reading.frame, self._composer.compose(reading)

    def reset(self) -> None:
        """Make the next frame the first of a new shot."""
        self._observer.shot = self._levels = None
        self._holder = Holder(self._hold)

    @property
    def segmentation(self) -> Segmentation | None:
        """The method's latest result in this shot."""
        return self._observer.shot.explained() if self._observer.shot else None

    def numbered_after(self, earlier: "Tracker") -> Self:
        """Go on with the region ids and shot numbers of a tracker that this one replaces."""
        self._composer.ids, self._observer.shot_number = earlier._composer.ids, earlier._observer.shot_number
        return self

    def _observe(self, picture: "Frame | Picture", time: float | None, bgr: bool) -> Reading:
        if not isinstance(picture, Frame):
            pixels = ArrayPixels(picture, self._levels, bgr=bgr, copy=True)
            picture = Frame(pixels, self._index + 1, self._time + UNTIMED_STEP if time is None else time, UNTIMED_STEP)
            self._levels = pixels.levels
        elapsed = picture.time - self._time if picture.time > self._time else UNTIMED_STEP
        self._index, self._time = self._index + 1, picture.time
        return self._observer.observe(picture, elapsed)
