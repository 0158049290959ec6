"""What an operating system has to tell about its cameras."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import av

from focustrack.media.cameras.modes import Offer


class Device(NamedTuple):
    id: str
    name: str


@dataclass(frozen=True)
class CameraSystem:
    format: str  # FFmpeg's capture device
    address: Callable[[str], str]  # from a device's id to what FFmpeg opens
    devices: Callable[[], list[Device]]
    offers: Callable[[str], list[Offer]]  # empty where the device will not say
    permission: str  # advice to a user who is denied the camera
    rate_option: Callable[[Fraction], str] = str


def logged_by(capture_format: str, address: str, options: dict[str, str]) -> str:
    """What FFmpeg logs on a request that fails by design, which is its only way to list some things."""
    level = av.logging.get_level()
    av.logging.set_level(av.logging.INFO)
    try:
        with av.logging.Capture() as entries, suppress(av.FFmpegError):
            av.open(address, format=capture_format, container_options=options).close()
    finally:
        av.logging.set_level(level)
    return "".join(message for _, _, message in entries)
