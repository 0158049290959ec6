"""DirectShow cameras."""

import re
from fractions import Fraction

from focustrack.media.cameras.modes import Offer
from focustrack.media.cameras.system import CameraSystem, Device, logged_by

FORMAT = "dshow"
TICKS = 10_000_000  # a second, in DirectShow's frame intervals
_DEVICE = re.compile(r'^"(.*)" \((.*)\)\s+Alternative name "(.*)"', re.MULTILINE)
_MODE = re.compile(r"(vcodec|pixel_format)=\S+\s+min s=(\d+)x(\d+) fps=([\d.]+) max s=(\d+)x(\d+) fps=([\d.]+)")


def _address(device: str) -> str:
    return f"video={device}"


def _devices() -> list[Device]:
    """From the log, since FFmpeg's own list is withheld where there is no microphone."""
    listed = _DEVICE.findall(logged_by(FORMAT, "", {"list_devices": "true"}))
    return [Device(device, name) for name, kinds, device in listed if kinds != "audio"]


def _offers(device: str) -> list[Offer]:
    modes = _MODE.findall(logged_by(FORMAT, _address(device), {"list_options": "true"}))
    return [
        Offer(((int(w), int(h)), (int(most_w), int(most_h))), (Fraction(slow), Fraction(fast)), kind == "vcodec")
        for kind, w, h, slow, most_w, most_h, fast in modes
    ]


def _rate_option(rate: Fraction) -> str:
    """FFmpeg rounds the interval down, which could put it just outside the camera's range."""
    return f"{TICKS / (round(TICKS / rate) + 0.5):.9f}"


SYSTEM = CameraSystem(
    FORMAT, _address, _devices, _offers, "allow desktop apps under Settings, Privacy & security, Camera", _rate_option
)
