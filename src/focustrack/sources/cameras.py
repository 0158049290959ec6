"""Cameras, through FFmpeg's capture devices."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import av

from focustrack.errors import RefusedError
from focustrack.pixels import Size
from focustrack.sources.location import Location
from focustrack.sources.video import VideoSource

USUAL_SIZE, USUAL_RATE = (1280, 720), Fraction(30)
CAMERA_TIMEOUT = 5.0


@dataclass(frozen=True)
class Backend:
    format: str
    address: Callable[[str], str]  # from a device's name to what FFmpeg opens
    permission: str
    mjpeg: dict[str, str] | None = None  # elsewhere the driver picks the format that gives the rate


BACKENDS = {
    "linux": Backend("v4l2", str, "add your user to the `video` group and log in again", {"input_format": "mjpeg"}),
    "darwin": Backend(
        "avfoundation", "{}:none".format, "allow your terminal under System Settings, Privacy & Security, Camera"
    ),
    "win32": Backend("dshow", "video={}".format, "allow desktop apps under Settings, Privacy & security, Camera"),
}


@dataclass(frozen=True)
class Camera:
    index: int
    name: str
    device: str
    backend: Backend

    def again(self) -> "Camera":
        """The same camera as it is plugged in now."""
        alike = [camera for camera in list_cameras() if camera.name == self.name]
        if not alike:
            raise RefusedError(f"{self.name} is not connected; plug it in again")
        return next((camera for camera in alike if camera.device == self.device), alike[0])

    def open(self, size: Size | None = None, rate: Fraction | None = None) -> VideoSource:
        """The picture is left uncompressed unless MJPEG gives a higher rate."""
        wanted = rate or USUAL_RATE
        options = {"video_size": "{}x{}".format(*size or USUAL_SIZE), "framerate": str(wanted)}
        try:
            source = self._open(options)
        except RefusedError as error:
            if not size and not rate:
                with suppress(RefusedError):
                    return self._open({})  # whatever mode it has
            raise RefusedError(f"{error}; {self._advice(str(error))}") from None
        slow = source.clip.rate
        if self.backend.mjpeg is None or slow >= wanted * Fraction(99, 100):
            return source
        source.close()
        with suppress(RefusedError):
            source = self._open(options | self.backend.mjpeg)
            if source.clip.rate > slow:
                return source
            source.close()
        return self._open(options)

    def _open(self, options: dict[str, str]) -> VideoSource:
        address = self.backend.address(self.device)
        location = Location(self.name, "camera", address, self.backend.format, options, live=True)
        return VideoSource(location, low_delay=True, timeout=CAMERA_TIMEOUT)

    def _advice(self, message: str) -> str:
        busy = "close the other program that is using the camera"
        if "busy" in message:
            return busy
        if "Permission denied" in message or "not permitted" in message:
            return self.backend.permission
        return f"{busy}, try another --size or --fps, or {self.backend.permission}"


def list_cameras() -> list[Camera]:
    backend = BACKENDS.get(sys.platform, BACKENDS["linux"])
    try:
        devices = av.enumerate_input_devices(backend.format)
    except (av.FFmpegError, ValueError):
        return []
    videos = [device for device in devices if not device.media_types or "video" in device.media_types]
    return [
        Camera(index, device.description or device.name, device.name, backend) for index, device in enumerate(videos)
    ]


def no_camera_advice() -> str:
    backend = BACKENDS.get(sys.platform, BACKENDS["linux"])
    return f"no camera found; plug one in, or {backend.permission}"


def find_camera(wanted: str | None) -> Camera:
    """By index, device, name, or a part of the name that only one camera has."""
    cameras = list_cameras()
    text = "0" if wanted is None else wanted
    matches = [camera for camera in cameras if text in (str(camera.index), camera.device, camera.name)]
    if not matches and not text.isdigit():
        matches = [camera for camera in cameras if text.casefold() in camera.name.casefold()]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise RefusedError(f"{text!r} fits {len(matches)} cameras; give an index from `focustrack cameras`")
    if not cameras and text.isdigit():
        raise RefusedError(f"{no_camera_advice()}; or give a file or stream URL")
    raise RefusedError(f"{text!r} is neither a file nor a camera; `focustrack cameras` lists them")
