"""A source's first timecode, counted at the rate of its picture.

A timecode track has a rate of its own, often half the picture's. FFmpeg labels it at that rate, and PyAV does not say
what the rate is, so it is read from the file.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import BinaryIO

from av.container import InputContainer
from av.video.stream import VideoStream

from focustrack.media.damage.layouts import MXF_KEY, mov_atom, mxf_unit, read_at
from focustrack.picture.timecode import Timecode

_TO_DESCRIPTIONS = (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd")
_MXF_TIMECODE_COMPONENT = bytes.fromhex("060e2b34025301010d01010101011400")
_MXF_ESSENCE = bytes.fromhex("0d010301")  # bytes 8 to 11 of a key
_MXF_START, _MXF_BASE, _MXF_DROP_FRAME = (
    re.compile(pattern, re.DOTALL) for pattern in (b"\x15\x01\0\x08(.{8})", b"\x15\x02\0\x02(..)", b"\x15\x03\0\x01(.)")
)


def start_timecode(
    container: InputContainer, stream: VideoStream, file: BinaryIO | None, rate: Fraction
) -> Timecode | None:
    tags = [stream.metadata, container.metadata, *(other.metadata for other in container.streams)]
    label = next((value for owner in tags for key, value in owner.items() if key.lower() == "timecode"), "")
    names, base = container.format.name.split(","), None
    if label and file and "mov" in names:
        base = next(_mov_bases(file), None)
    elif label and file and "mxf" in names:
        base = next((own.base for own in _mxf_timecodes(file) if own == Timecode.parse(label, own.rate)), None)
    timecode = Timecode.parse(label, Fraction(base) if base else rate)
    return timecode and timecode.at_rate(rate)


def _mov_bases(file: BinaryIO) -> Iterator[int]:
    """Frames a second, of each timecode track."""
    for descriptions in _atoms(file, 0, file.seek(0, 2), _TO_DESCRIPTIONS):
        entry = read_at(file, descriptions + 8, 32)
        scale, duration = int.from_bytes(entry[24:28]), int.from_bytes(entry[28:32])
        if entry[4:8] == b"tmcd" and duration:
            yield (scale + duration // 2) // duration


def _atoms(file: BinaryIO, offset: int, end: int, path: tuple[bytes, ...]) -> Iterator[int]:
    """Where the content of each atom at `path` begins."""
    while offset < end and (following := mov_atom(file, offset)):
        if read_at(file, offset + 4, 4) == path[0]:
            yield from _atoms(file, offset + 8, following, path[1:]) if path[1:] else [offset + 8]
        offset = following


def _mxf_timecodes(file: BinaryIO) -> Iterator[Timecode]:
    """Those of the header, which ends at the first picture or sound."""
    offset, size = max(0, read_at(file, 0, 1 << 16).find(MXF_KEY)), file.seek(0, 2)
    while offset < size and (following := mxf_unit(file, offset)):
        unit = read_at(file, offset, min(following - offset, 256))
        if unit[8:12] == _MXF_ESSENCE:
            return
        if unit.startswith(_MXF_TIMECODE_COMPONENT):
            fields = (field.search(unit) for field in (_MXF_START, _MXF_BASE, _MXF_DROP_FRAME))
            start, base, drop_frame = (int.from_bytes(found[1]) if found else 0 for found in fields)
            if base:
                yield Timecode(Fraction(base), 0, drop_frame == 1 and base % 30 == 0).plus(start)
        offset = following
