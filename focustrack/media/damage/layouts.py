"""How each container is laid out in its file: as a chain of units that give their own lengths.

A `Step` reads the unit at an offset and returns where the next begins, or None if it is not a unit.
"""

import math
import struct
import zlib
from collections.abc import Callable
from functools import partial
from typing import BinaryIO, NamedTuple

Step = Callable[[BinaryIO, int], int | None]
MXF_KEY = bytes.fromhex("060e2b34")
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_ASF_INDEXES = bytes.fromhex("90080033"), bytes.fromhex("d329e2d6")
_CLUSTER = bytes.fromhex("1f43b675")
_MATROSKA_PARENTS = {0x18538067, 0x1F43B675}  # segment and cluster
_MATROSKA_ELEMENTS = {0x1A45DFA3, 0x114D9B74, 0x1549A966, 0x1654AE6B, 0x1C53BB6B, 0x1941A469, 0x1043A770, 0x1254C367}
_MATROSKA_ELEMENTS |= {0xEC, 0xBF, 0xE7, 0xA7, 0xAB, 0xA3, 0xA0, 0xAF, 0x5854}
_PACK_START = b"\0\0\1\xba"
_VIDEO_CD_SECTOR, _VIDEO_CD_SOUND_PADDING = 2324, 20
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Layout(NamedTuple):
    step: Step
    start: int = 0
    least_size: int = 0  # of a whole file, where its header says
    landmark: bytes = b""  # begins a unit; needed only where packets do not


def layout_of(format_name: str, file: BinaryIO, first_packet: int) -> Layout | None:
    head = read_at(file, 0, 1 << 16)
    match format_name.split(",")[0]:
        case "mpegts":
            return _transport_stream(read_at(file, first_packet, 1 << 14), first_packet)
        case "mpeg" if head.startswith((_PACK_START, bytes(4))):  # recorders wrap it in layouts of their own
            return Layout(_program_stream_unit)
        case "asf":
            return _asf(read_at(file, 0, first_packet))
        case "mxf":
            return Layout(mxf_unit, max(0, head.find(MXF_KEY)))
        case "matroska":
            return Layout(_matroska_element, landmark=_CLUSTER)
        case "flv":
            return Layout(_flv_tag)
        case "ogg":
            return Layout(_ogg_page, max(0, head.find(b"OggS")))
        case "ivf":
            return Layout(_ivf_frame, first_packet)
        case "mov":
            return Layout(mov_atom)
    return None


def read_at(file: BinaryIO, offset: int, count: int) -> bytes:
    file.seek(offset)
    return file.read(count)


def _head(file: BinaryIO, offset: int, count: int) -> bytes:
    return read_at(file, offset, count).ljust(count, b"\0")


def _transport_stream(sample: bytes, first_packet: int) -> Layout:
    shapes = (188, 0), (192, 4), (204, 0)  # a packet's size, and the place of its sync byte
    size, sync = max(shapes, key=lambda shape: sample[shape[1] :: shape[0]].count(b"G"))
    return Layout(partial(_transport_packets, size, sync), first_packet % size)


def _transport_packets(size: int, sync: int, file: BinaryIO, offset: int) -> int | None:
    """They are too small to take one at a time."""
    marks = read_at(file, offset, 512 * size)[sync::size]
    whole = len(marks) - len(marks.lstrip(b"G"))
    return offset + whole * size if whole else None


def _program_stream_unit(file: BinaryIO, offset: int) -> int | None:
    head = _head(file, offset, 14)
    if head.startswith(_PACK_START):
        return offset + (14 + (head[13] & 7) if head[4] >> 6 == 1 else 12)
    if head.startswith(b"\0\0\1") and head[3] >= 0xB9:
        return offset + (4 if head[3] == 0xB9 else 6 + int.from_bytes(head[4:6]))
    ahead = read_at(file, offset, 1 << 20)
    rest = ahead.lstrip(b"\0")
    padding = len(ahead) - len(rest) - (2 if rest else 0)  # a start code begins with two zeros
    is_padding = padding > 0 and padding % _VIDEO_CD_SECTOR in (0, _VIDEO_CD_SOUND_PADDING)
    return offset + padding if is_padding else None


def _asf(header: bytes) -> Layout | None:
    properties = header.partition(_ASF_FILE_PROPERTIES)[2]
    if len(properties) < 84:
        return None
    count, flags, size, largest = struct.unpack_from("<Q24xIII", properties, 40)
    if not 0 < size == largest:
        return None
    start = int.from_bytes(header[16:24], "little") + 50  # past the head of the data object
    declared = 0 if flags & 1 or not count else start + count * size  # a broadcast does not know its length

    def packet(file: BinaryIO, offset: int) -> int | None:
        head = read_at(file, offset, 4)
        if offset >= (declared or math.inf) or head in _ASF_INDEXES:
            return file.seek(0, 2)  # no packet follows
        return offset + size if any(head) else None

    return Layout(packet, start, declared)


def mxf_unit(file: BinaryIO, offset: int) -> int | None:
    head = _head(file, offset, 25)
    if not head.startswith(MXF_KEY):
        return None
    digits = head[16] & 0x7F if head[16] & 0x80 else 0
    return offset + 17 + digits + (int.from_bytes(head[17 : 17 + digits]) if digits else head[16])


def _matroska_element(file: BinaryIO, offset: int) -> int | None:
    head = _head(file, offset, 20)
    name_length = 9 - head[0].bit_length()
    name, digits = int.from_bytes(head[:name_length]), 9 - head[name_length].bit_length()
    content = offset + name_length + digits
    if name in _MATROSKA_PARENTS:
        return content
    if name not in _MATROSKA_ELEMENTS or digits > 8:
        return None
    return content + int.from_bytes(head[name_length : name_length + digits]) % (1 << 7 * digits)


def _flv_tag(file: BinaryIO, offset: int) -> int | None:
    head = _head(file, offset, 11)
    if head.startswith(b"FLV"):
        return offset + int.from_bytes(head[5:9]) + 4
    return offset + 15 + int.from_bytes(head[1:4]) if head[0] & 0x1F in (8, 9, 15, 18) else None


def _ogg_page(file: BinaryIO, offset: int) -> int | None:
    head = _head(file, offset, 27 + 255)
    if not head.startswith(b"OggS"):
        return None
    length = 27 + head[26] + sum(head[27 : 27 + head[26]])
    page = read_at(file, offset, length)
    # Ogg's checksum is zlib's with the bits in the other order and nothing inverted.
    checksum = zlib.crc32((page[:22] + bytes(4) + page[26:]).translate(_REVERSED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return (
        offset + length if len(page) < length or checksum.to_bytes(4).translate(_REVERSED_BITS) == head[22:26] else None
    )


def _ivf_frame(file: BinaryIO, offset: int) -> int | None:
    head = _head(file, offset, 12)
    return offset + 12 + int.from_bytes(head[:4], "little") if any(head) else None


def mov_atom(file: BinaryIO, offset: int) -> int | None:
    size, name, long_size = struct.unpack(">I4sQ", _head(file, offset, 16))
    if not name.strip().isalnum():
        return None
    if size == 0:
        return file.seek(0, 2)
    size = long_size if size == 1 else size
    return offset + size if size >= 8 else None
