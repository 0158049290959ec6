"""From the outputs that a user names to finished files."""

import dataclasses
import os
import pkgutil
import threading
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from focustrack.analysis.events.finder import EventFinder
from focustrack.analysis.events.timeline import Event
from focustrack.analysis.events.verdict import Verdict
from focustrack.common.errors import DamagedInputError, RefusedError
from focustrack.media.clip import Clip
from focustrack.media.sequences import Sequence
from focustrack.media.video import Video, queue_depth
from focustrack.media.writing.staging import STANDARD_OUTPUT, Staging
from focustrack.outputs import KINDS
from focustrack.outputs.base import Context, MatteFinder, Output
from focustrack.outputs.cropping import Cropping
from focustrack.outputs.fanout import Fanout, writing_failed
from focustrack.picture.arrays import Picture
from focustrack.picture.focus import Focus
from focustrack.picture.frame import Frame, frame_for
from focustrack.picture.timecode import parse_rate
from focustrack.render.shaping import Shaping
from focustrack.render.views import Look


def reserve(name: str, path: Path, staging: Staging) -> Path:
    """Check the name of an output of this kind, and give the place where it is written meanwhile."""
    suffixes, suffix = KINDS[name].suffixes, path.suffix.lower()
    if path == STANDARD_OUTPUT and "-" in suffixes:
        return path
    if suffix not in suffixes:
        raise RefusedError(f"--{name} {path}: the name must end in {' or '.join(s for s in suffixes if s != '-')}")
    if suffix != ".png":
        return staging.file(path)
    if sequence := Sequence.parse(path):
        return staging.sequence(sequence)
    raise RefusedError(f"--{name} {path}: PNGs need a place for the number, as in name_%04d.png")


class Writer:
    """Writes what `focustrack run` writes. The files take their names when the `with` block ends.

    Keywords name the outputs, as in `mask="m.mp4"` or `data=["a.csv", "a.jsonl"]`, or are fields of `Look`,
    `Shaping` and `Cropping`. `source` gives the outputs their rate, timecode and sound; without one they run at `fps`.
    An error leaves no files. A damaged source leaves all that was read, and Ctrl-C replaces no finished file.
    """

    def __init__(
        self,
        source: Video | Clip | None = None,
        *,
        fps: float | str = 25,
        overwrite: bool = False,
        **keywords: Any,
    ) -> None:
        if not isinstance(source, Video | Clip | None):
            raise RefusedError(f'a Writer takes a Video and then names, as in mask="m.mp4", not {source!r}')
        video = source if isinstance(source, Video) else None
        if video and video.closed:
            raise RefusedError("a Writer's Video must be open")
        self._clip = source.clip if isinstance(source, Video) else source
        self._stop = (video and video.stop) or threading.Event()
        self._style = (_take(Look, keywords), _take(Shaping, keywords), _take(Cropping, keywords))
        self._reopen = video.reopen if video else None
        self._rate, self.named = parse_rate(fps), _named(keywords)
        self.staging = Staging(self._clip.location.files if self._clip else (), overwrite, self._stop)
        self._fanout: Fanout | None = None
        self._outputs: list[Output] = []
        self._last: Frame | None = None
        self._closed = False
        with ExitStack() as stack:
            stack.push(self)
            self._places = [(name, reserve(name, path, self.staging)) for name, path in self.named]
            if self._clip:
                self._open(self._clip)
            stack.pop_all()

    def _open(self, clip: Clip) -> Fanout:
        self.context = Context(clip, *self._style, {name for name, _ in self.named}, self._reopen)
        for name, place in self._places:
            self._outputs.append(pkgutil.resolve_name(f"{__package__}.{KINDS[name].writer}")(place, self.context))
        takers = [*self._outputs, *self.context.gatherers.values()]
        depth = queue_depth(clip.picture.size)
        self._fanout = Fanout(
            takers, min(depth, MatteFinder.depth()) if MatteFinder in self.context.gatherers else depth, self._stop
        )
        return self._fanout

    @property
    def behind(self) -> bool:
        """Whether `write` would have to wait."""
        return bool(self._fanout and self._fanout.behind)

    @property
    def events(self) -> list[Event] | None:
        """Those of the closed Writer's report or markers, if it had any."""
        return self.context.shared(EventFinder).events() if EventFinder in self.context.gatherers else None

    @property
    def verdict(self) -> Verdict | None:
        """Likewise."""
        return self.context.shared(EventFinder).verdict(self.context.whole) if self.events is not None else None

    def write(self, picture: "Frame | Picture", focus: Focus, *, bgr: bool = False) -> None:
        """Encoding goes on in other threads, so the arrays of a Frame and its Focus must be left unchanged."""
        if self._closed:
            raise RefusedError("this Writer is closed")
        frame = frame_for(picture, focus, bgr)
        fanout = self._fanout or self._open(Clip.of_arrays(frame.size, self._rate))
        if frame.size != (size := self.context.clip.picture.size):
            raise RefusedError("the frame is {}x{}, but the outputs are {}x{}".format(*frame.size, *size))
        self._last = self._in_turn(frame)
        fanout.add(self._last, focus)

    def _in_turn(self, frame: Frame) -> Frame:
        """One that has no later number or time of its own, as a bare array has not, follows the last."""
        last, step = self._last, float(1 / self.context.clip.timing.rate)
        index = max(frame.index, last.index + 1) if last else frame.index
        time = last.time + last.duration if last and frame.time <= last.time else frame.time
        aspect = float(self.context.clip.picture.pixel_aspect)
        return dataclasses.replace(frame, index=index, time=time, duration=frame.duration or step, pixel_aspect=aspect)

    def close(self) -> None:
        self.__exit__(None, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object = None) -> None:
        if self._closed:
            return
        self._closed = True
        if isinstance(error, KeyboardInterrupt):
            self._stop.set()
        keep = self._last is not None and isinstance(error, DamagedInputError | KeyboardInterrupt | None)
        with self.staging, ExitStack() as stack:
            stack.callback(self._close_quietly)
            if self._fanout:
                self._fanout.drain()
            if keep and self._fanout:
                self._fanout.raise_failure()
                self.context.damage = str(error) if isinstance(error, DamagedInputError) else ""
                self.context.interrupted = self._stop.is_set()
                self._finish()
            else:
                self.staging.discard()

    def _finish(self) -> None:
        try:
            while self._outputs:
                self._outputs[-1].finish()
                self._outputs.pop().close()
        except OSError as error:
            raise writing_failed(error) from error

    def _close_quietly(self) -> None:
        for output in self._outputs:
            with suppress(Exception):  # after one failure, others only hide its cause
                output.close()


def _take(kind: type, keywords: dict[str, Any]) -> Any:
    return kind(
        **{field.name: keywords.pop(field.name) for field in dataclasses.fields(kind) if field.name in keywords}
    )


def _named(keywords: dict[str, Any]) -> list[tuple[str, Path]]:
    named = []
    for name, given in keywords.items():
        if name not in KINDS:
            raise RefusedError(f"there is no output or option {name!r}; the outputs are {', '.join(KINDS)}")
        paths = given if isinstance(given, Iterable) and not isinstance(given, str) else [given] if given else []
        for path in paths:
            if not isinstance(path, str | os.PathLike):
                raise RefusedError(f"{name} takes a file's name, not {path!r}")
            named.append((name, Path(path)))
    if not named:
        raise RefusedError('name an output, as in mask="m.mp4"')
    return named
