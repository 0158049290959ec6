"""Finding a camera, and opening it in its best mode."""

import dataclasses
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from importlib import import_module
from numbers import Integral

import av
import numpy as np

from focustrack.common.errors import DamagedInputError, RefusedError
from focustrack.media.cameras.capture import POLLED, SILENCE_SECONDS, CameraLocation
from focustrack.media.cameras.modes import USUAL_RATE, USUAL_SIZE, Mode, choose_mode
from focustrack.media.cameras.system import CameraSystem
from focustrack.media.reading.source import VideoSource
from focustrack.media.video import Video
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import Size
from focustrack.picture.timecode import parse_rate

SYSTEM_NAME = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")


def _system() -> CameraSystem:
    return import_module(f"{__package__}.{SYSTEM_NAME}").SYSTEM


@dataclass(frozen=True)
class CameraInfo:
    index: int
    name: str
    device: str
    twins: frozenset[str] = frozenset()  # the other devices of the same name

    def again(self) -> "CameraInfo":
        """The same camera as it is plugged in now, which may be at another index and device."""
        alike = [camera for camera in list_cameras() if camera.name == self.name and camera.device not in self.twins]
        if not alike:
            raise RefusedError(f"{self.name} is not connected; plug it in again")
        return next((camera for camera in alike if camera.device == self.device), alike[0])

    def open(self, size: Size | None = None, rate: Fraction | None = None) -> VideoSource:
        """In the mode nearest to `size` and `rate`, of those that the camera offers."""
        offered = choose_mode(_system().offers(self.device), size, rate)
        try:
            source = self._open(offered or Mode(size or USUAL_SIZE, rate or USUAL_RATE))
        except RefusedError as error:
            if not size and not rate:  # a crowded USB bus can refuse a mode that is on offer
                with suppress(RefusedError):
                    return self._open(None)
            raise RefusedError(f"{error}; {_advice(str(error))}") from None
        if offered:  # AVFoundation does not report the rate that it was set to
            timing = dataclasses.replace(source.clip.timing, rate=offered.rate.limit_denominator(1001))
            source.clip = dataclasses.replace(source.clip, timing=timing)
        return source

    def _open(self, mode: Mode | None) -> VideoSource:
        system, options = _system(), dict(POLLED)
        if mode:
            options |= {"video_size": "{}x{}".format(*mode.size), "framerate": system.rate_option(mode.rate)}
            options |= {"input_format": mode.encoding} if mode.encoding else {}
        location = CameraLocation(self.name, "camera", system.address(self.device), system.format, options, live=True)
        return VideoSource(location, low_delay=True, timeout=SILENCE_SECONDS)


class Camera(Video):
    """By index or name; the first by default. It never ends, and a slow reader gets only its newest frames."""

    newest_only = True

    def __init__(
        self, name: str | int | None = None, *, size: Size | None = None, fps: float | str | None = None
    ) -> None:
        if size is not None and not (np.shape(size) == (2,) and all(isinstance(n, Integral) and n > 0 for n in size)):
            raise RefusedError(f"a size is a width and a height, as in (1280, 720), not {size!r}")
        camera = find_camera(None if name is None else str(name))
        self._open(partial(camera.open, size, None if fps is None else parse_rate(fps)), None)

    def __iter__(self) -> Iterator[Frame]:
        yield from super().__iter__()
        if not self.closed:
            raise DamagedInputError(f"{self.clip.location.label} stopped sending")


def _advice(message: str) -> str:
    busy = "close the other program that is using the camera"
    if "busy" in message:
        return busy
    if "Permission denied" in message or "not permitted" in message:
        return _system().permission
    return f"{busy}, try another --size or --fps, or {_system().permission}"


def list_cameras() -> list[CameraInfo]:
    try:
        devices = _system().devices()
    except av.FFmpegError:
        return []
    return [
        CameraInfo(index, name, device, frozenset(other.id for other in devices if other.name == name) - {device})
        for index, (device, name) in enumerate(devices)
    ]


def no_camera_advice() -> str:
    return f"no camera found; plug one in, or {_system().permission}"


def find_camera(wanted: str | None) -> CameraInfo:
    """By index, device or a link to it, name, or a part of the name that only one camera has."""
    cameras = list_cameras()
    text = "0" if wanted is None else wanted
    if text.isdigit():
        matches = [camera for camera in cameras if str(camera.index) == text]
    else:
        exact = [camera for camera in cameras if camera.name == text or camera.device in (text, os.path.realpath(text))]
        matches = exact or [camera for camera in cameras if text.casefold() in camera.name.casefold()]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise RefusedError(f"{text!r} fits {len(matches)} cameras; give an index from `focustrack cameras`")
    if not cameras and text.isdigit():
        raise RefusedError(f"{no_camera_advice()}; or give a file or stream URL")
    raise RefusedError(f"{text!r} is neither a file nor a camera; `focustrack cameras` lists them")
