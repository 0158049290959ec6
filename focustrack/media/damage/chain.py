"""A walk along a file's units, in step with its demuxer, which passes over broken ones in silence."""

from typing import BinaryIO

from focustrack.media.damage.layouts import Layout, read_at

SEARCH_BYTES = 1 << 20


class Chain:
    def __init__(self, file: BinaryIO, layout: Layout) -> None:
        self._file, self._layout, self._next = file, layout, layout.start

    def break_before(self, packet: int) -> int | None:
        """The offset of the first unit that is broken, from the last packet's offset up to this one."""
        broken = self._walk(packet + 1)
        if broken is not None:
            self._next = self._landmark_after(broken) if self._layout.landmark else packet
        return broken

    def ending(self) -> tuple[bool, bool]:
        """Whether the rest of the file is cut short, and whether it is wiped. Other trailers are harmless."""
        size = self._file.seek(0, 2)
        broken = self._walk(size)
        if broken is None:
            return max(self._next, self._layout.least_size) > size, False
        return size < self._layout.least_size, read_at(self._file, broken, 1 << 16).count(bytes(32)) > 0

    def _walk(self, limit: int) -> int | None:
        while self._next < limit:
            following = self._layout.step(self._file, self._next)
            if following is None:
                return self._next
            self._next = following
        return None

    def _landmark_after(self, offset: int) -> int:
        landmark = self._layout.landmark
        while len(data := read_at(self._file, offset + 1, SEARCH_BYTES)) >= len(landmark):
            if (found := data.find(landmark)) >= 0:
                return offset + 1 + found
            offset += len(data) - len(landmark) + 1
        return self._file.seek(0, 2)
