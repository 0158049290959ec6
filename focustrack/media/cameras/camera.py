"""Finding a camera, and opening it in its best mode."""

import dataclasses
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from importlib import import_module

import av

from focustrack.common.errors import RefusedError
from focustrack.media.cameras.capture import POLLED, SILENCE_SECONDS, CameraLocation
from focustrack.media.cameras.modes import USUAL_RATE, USUAL_SIZE, Mode, choose_mode
from focustrack.media.cameras.system import CameraSystem
from focustrack.media.reading.source import VideoSource
from focustrack.picture.pixels import Size

SYSTEM_NAME = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")


def _system() -> CameraSystem:
    return import_module(f"{__package__}.{SYSTEM_NAME}").SYSTEM


@dataclass(frozen=True)
class Camera:
    index: int
    name: str
    device: str
    twins: frozenset[str] = frozenset()  # the other devices of the same name

    def again(self) -> "Camera":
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
            source.clip = dataclasses.replace(source.clip, rate=offered.rate.limit_denominator(1001))
        return source

    def _open(self, mode: Mode | None) -> VideoSource:
        system, options = _system(), dict(POLLED)
        if mode:
            options |= {"video_size": "{}x{}".format(*mode.size), "framerate": system.rate_option(mode.rate)}
            options |= {"input_format": mode.encoding} if mode.encoding else {}
        location = CameraLocation(self.name, "camera", system.address(self.device), system.format, options, live=True)
        return VideoSource(location, low_delay=True, timeout=SILENCE_SECONDS)


def _advice(message: str) -> str:
    busy = "close the other program that is using the camera"
    if "busy" in message:
        return busy
    if "Permission denied" in message or "not permitted" in message:
        return _system().permission
    return f"{busy}, try another --size or --fps, or {_system().permission}"


def list_cameras() -> list[Camera]:
    try:
        devices = _system().devices()
    except av.FFmpegError:
        return []
    return [
        Camera(index, name, device, frozenset(other.id for other in devices if other.name == name) - {device})
        for index, (device, name) in enumerate(devices)
    ]


def no_camera_advice() -> str:
    return f"no camera found; plug one in, or {_system().permission}"


def find_camera(wanted: str | None) -> Camera:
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
