"""Video4Linux cameras. FFmpeg tells neither what a node is for nor its rates, so the driver is asked."""

import fcntl
import itertools
import os
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction

import av

from focustrack.media.cameras.modes import Offer
from focustrack.media.cameras.system import CameraSystem, Device

# Requests and flags of linux/videodev2.h. A request holds the size of its structure in bits 16 to 29.
QUERYCAP, ENUM_FMT, ENUM_FRAMESIZES, ENUM_FRAMEINTERVALS = 0x80685600, 0xC0405602, 0xC02C564A, 0xC034564B
VIDEO_CAPTURE, HAS_DEVICE_CAPS, DISCRETE = 1, 1 << 31, 1
UNCOMPRESSED = {"YUYV": "yuyv422", "UYVY": "uyvy422", "NV12": "nv12", "YU12": "yuv420p", "BGR3": "bgr24"}
COMPRESSED = {"MJPG": "mjpeg", "JPEG": "mjpeg", "H264": "h264"}
ANY_RATE = Fraction(1), Fraction(1000)


@contextmanager
def _opened(node: str) -> Iterator[int]:
    descriptor = os.open(node, os.O_RDWR | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _ask(descriptor: int, request: int, *first_fields: int) -> list[int]:
    """The driver's answer, as the 32-bit words of the request's structure."""
    words = array("I", first_fields)
    words.extend([0] * ((request >> 16 & 0x3FFF) // 4 - len(words)))
    fcntl.ioctl(descriptor, request, words)
    return words.tolist()


def _entries(descriptor: int, request: int, *fields: int) -> Iterator[list[int]]:
    with suppress(OSError):  # which is how a driver ends a list
        for index in itertools.count():
            yield _ask(descriptor, request, index, *fields)


def _captures_video(node: str) -> bool:
    """A USB webcam has a second node of the same name, for metadata."""
    with suppress(OSError), _opened(node) as descriptor:
        of_camera, of_node = _ask(descriptor, QUERYCAP)[21:23]
        return bool((of_node if of_camera & HAS_DEVICE_CAPS else of_camera) & VIDEO_CAPTURE)
    return False


def _devices() -> list[Device]:
    nodes = sorted(av.enumerate_input_devices("v4l2"), key=lambda node: (len(node.name), node.name))
    return [Device(node.name, node.description or node.name) for node in nodes if _captures_video(node.name)]


def _rates(descriptor: int, code: int, width: int, height: int) -> list[tuple[Fraction, Fraction]]:
    rates = []
    for entry in _entries(descriptor, ENUM_FRAMEINTERVALS, code, width, height):
        shortest, longest = entry[5:7], entry[5:7] if entry[4] == DISCRETE else entry[7:9]
        if all(shortest + longest):
            rates.append((1 / Fraction(*longest), 1 / Fraction(*shortest)))
    return rates or [ANY_RATE]


def _offers(node: str) -> list[Offer]:
    offers = []
    with suppress(OSError), _opened(node) as descriptor:
        for code in (entry[11] for entry in _entries(descriptor, ENUM_FMT, VIDEO_CAPTURE)):
            fourcc = code.to_bytes(4, "little").decode("latin-1")
            encoding = UNCOMPRESSED.get(fourcc) or COMPRESSED.get(fourcc)
            for entry in _entries(descriptor, ENUM_FRAMESIZES, code) if encoding else ():
                if entry[2] == DISCRETE:
                    smallest = largest = entry[3], entry[4]
                else:
                    smallest, largest = (entry[3], entry[6]), (entry[4], entry[7])
                for rates in _rates(descriptor, code, *largest):
                    offers.append(Offer((smallest, largest), rates, fourcc in COMPRESSED, encoding))
    return sorted(offers, key=lambda offer: offer.encoding == "h264")  # of equal modes, H.264 has the most delay


SYSTEM = CameraSystem("v4l2", str, _devices, _offers, "add your user to the `video` group and log in again")
