"""AVI stores no times: FFmpeg counts the frames that it finds. Only the index knows of those that it did not."""

import bisect
from typing import BinaryIO

import av
from av.video.stream import VideoStream

from focustrack.media.damage.layouts import read_at

CHUNK_HEAD = 8
_PARENTS = (b"RIFF", b"LIST")


class AviIndex:
    def __init__(self, stream: VideoStream, file: BinaryIO | None, first_packet: int) -> None:
        """`first_packet` is the offset of the first of any stream."""
        self._entries, self._next = stream.index_entries, 0
        self._wiped_start = _wiped_before(file, first_packet - CHUNK_HEAD) if file else 0
        self._displacement = 0

    @property
    def lists_more(self) -> bool:
        """Whether it has frames after the last that was found."""
        return 0 < self._next < len(self._entries)

    def follow(self, packet: av.Packet, offset: int) -> tuple[int, int | None]:
        """The bytes that were passed over before this packet and, if that cost frames, its true stamp."""
        wiped, self._wiped_start = self._wiped_start, 0
        # FFmpeg moves the whole index so that it begins at the first chunk that it finds.
        if wiped and self._find(offset + wiped) is not None:
            self._displacement = wiped
        expected, found = self._next, self._find(offset + self._displacement)
        self._next = expected if found is None else found + 1
        if found is None or found == expected:
            return wiped, None
        return self._entries[found].pos - self._entries[expected].pos, self._entries[found].timestamp

    def _find(self, offset: int) -> int | None:
        entries, chunk, place = self._entries, offset - CHUNK_HEAD, self._next
        if place < len(entries) and entries[place].pos != chunk:
            place = bisect.bisect_left(range(len(entries)), chunk, place, key=lambda i: entries[i].pos)
        return place if place < len(entries) and entries[place].pos == chunk else None


def _wiped_before(file: BinaryIO, first_chunk: int) -> int:
    """The bytes from a chunk that is zeros to the first that was found."""
    offset = 0
    while offset < first_chunk:
        head = read_at(file, offset, CHUNK_HEAD)
        if not any(head):
            return first_chunk - offset
        length = 4 if head.startswith(_PARENTS) else int.from_bytes(head[4:], "little")
        offset += CHUNK_HEAD + length + length % 2
    return 0
