"""Telling camera RAW by its content."""

import re
from contextlib import suppress
from typing import BinaryIO

from focustrack.media.location import RAW_SUFFIXES

SUFFIXES = RAW_SUFFIXES | {".3fr", ".crw", ".dcr", ".erf", ".fff", ".gpr", ".iiq", ".kdc", ".mef", ".mos", ".mrw"}
SUFFIXES |= {".nrw", ".pef", ".raw", ".rwl", ".sr2", ".srf", ".srw", ".x3f"}
_SIGNATURES = re.compile(
    rb"FUJIFILMCCD|IIR[OS]\x08|MMOR\0|IIU\0|\0MRM|FOVb|ARRI\x12\x34|MLVI|.{4}RED[12]|.{4}ftypcrx "
    rb"|II.{4}HEAPCCDR|II\*\0.{4}(CR\x02|IIII)",
    re.DOTALL,
)
_DEVELOPED = (b"\xff\xd8\xff", b"\x89PNG")


def head_of(file: BinaryIO, length: int = 16) -> bytes:
    file.seek(0)
    head = file.read(length)
    file.seek(0)
    return head


def is_tiff(file: BinaryIO) -> bool:
    return head_of(file, 4) in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def is_raw(file: BinaryIO, suffix: str) -> bool:
    """The suffix counts too, as some makers' files have no signature or pass for TIFF."""
    head = head_of(file)
    if _SIGNATURES.match(head) or (suffix.lower() in SUFFIXES and not head.startswith(_DEVELOPED)):
        return True
    if is_tiff(file):
        from focustrack.media.photos.tiffs import holds_sensor_data  # its library is slow to load

        with suppress(Exception):  # a damaged TIFF is named when it is read
            return holds_sensor_data(file)
    return False
