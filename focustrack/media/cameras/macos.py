"""AVFoundation cameras."""

import re
from fractions import Fraction

from focustrack.media.cameras.modes import Offer
from focustrack.media.cameras.system import CameraSystem, Device, logged_by

FORMAT = "avfoundation"


def _address(index: str) -> str:
    return f"{index}:none"


def _devices() -> list[Device]:
    video_part = logged_by(FORMAT, "", {"list_devices": "true"}).partition("AVFoundation audio devices")[0]
    listed = re.findall(r"^\[(\d+)\] (.+)", video_part, re.MULTILINE)
    return [Device(index, name) for index, name in listed if not re.fullmatch(r"Capture screen \d+", name)]


def _offers(index: str) -> list[Offer]:
    """FFmpeg lists the modes when it refuses one. It accepts only the highest rate of each."""
    refusal = logged_by(FORMAT, _address(index), {"video_size": "2x2"})
    modes = re.findall(r"(\d+)x(\d+)@\[[\d.]+ ([\d.]+)\]fps", refusal)
    sizes_and_rates = (((int(w), int(h)), Fraction(rate).limit_denominator(1001)) for w, h, rate in modes)
    return [Offer((size, size), (rate, rate)) for size, rate in sizes_and_rates]


SYSTEM = CameraSystem(
    FORMAT, _address, _devices, _offers, "allow your terminal under System Settings, Privacy & Security, Camera"
)
