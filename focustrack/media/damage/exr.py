"""Whether an OpenEXR file holds all its pixels. FFmpeg draws those that are missing as black, and says nothing."""

import struct

MAGIC = b"v/1\x01"
_TILED, _DEEP, _MULTIPART = 0x02, 0x08, 0x10  # flags in the sixth byte


def is_unfinished_exr(data: bytes) -> bool:
    if not data.startswith(MAGIC) or len(data) < 8 or data[5] & _DEEP:
        return False
    try:
        place, tiled = _after_header(data, 8), bool(data[5] & _TILED)
        while data[5] & _MULTIPART and data[place]:
            place = _after_header(data, place)
        place += bool(data[5] & _MULTIPART)
        first, last = len(data), 0
        while place < first:  # the table of offsets runs up to the first block of pixels
            (offset,) = struct.unpack_from("<Q", data, place)
            first, last, place = min(first, offset), max(last, offset), place + 8
        if first == 0:  # the table is filled in last
            return True
        if data[5] & _MULTIPART:  # its parts differ in how a block begins
            return last >= len(data)
        length = last + (16 if tiled else 4)
        return length + 4 + struct.unpack_from("<I", data, length)[0] > len(data)
    except (ValueError, IndexError, OverflowError, struct.error):
        return True


def _after_header(data: bytes, place: int) -> int:
    """Each attribute is a name, a type, a length and a value."""
    while data[place]:
        place = data.index(0, data.index(0, place) + 1) + 1
        place += 4 + struct.unpack_from("<I", data, place)[0]
    return place + 1
