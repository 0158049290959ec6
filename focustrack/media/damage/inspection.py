"""Finding damage in packets, before they are decoded or passed over."""

from collections.abc import Iterator
from fractions import Fraction
from typing import BinaryIO

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from focustrack.media.damage import endings
from focustrack.media.damage.avi_index import AviIndex
from focustrack.media.damage.chain import Chain
from focustrack.media.damage.layouts import layout_of
from focustrack.media.damage.record import Damage, Hole
from focustrack.media.damage.zeros import holds_stray_zeros

INCOMPLETE = "a packet is incomplete"
UNREADABLE = "a stretch of the file cannot be read"
SPARE_FRAMES = 250  # that a hole may hide beyond what its size suggests
MOST_REORDERED = 16


def time_of(packet: av.Packet) -> float | None:
    return None if packet.pts is None else float(packet.pts * packet.time_base)


class Inspector:
    """`file` is the container's own, where it has one that can be read twice."""

    def __init__(
        self, container: InputContainer, stream: VideoStream, rate: Fraction, file: BinaryIO | None, damage: Damage
    ) -> None:
        self._container, self._stream, self._rate, self._file, self._damage = container, stream, rate, file, damage
        self._format = container.format.name.split(",")[0]
        # A plain MP4 lists every frame, so its packets can be spoilt but not lost.
        self._lists_every_frame = self._format == "mov" and stream.frames >= len(stream.index_entries)
        self._chain: Chain | None = None
        self._avi: AviIndex | None = None
        self._last: av.Packet | None = None
        self._count = self._stride = self._shift = 0
        self._suspect: tuple[float, int] | None = None
        self._picture_end = self._any_end = 0.0
        self.time = 0.0  # of the latest picture packet

    def checked(self, packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
        for packet in packets:
            if not packet.buffer_ptr:
                return  # PyAV's mark of the end; asking for more fails if a stream has appeared since opening
            if not packet.size:
                continue
            if self._format == "avi" and not self._avi:
                self._avi = AviIndex(self._stream, self._file, packet.pos or 0)
            is_picture = packet.stream_index == self._stream.index
            if is_picture:
                self._check(packet)
            if (time := time_of(packet)) is not None:
                end = time + float((packet.duration or 0) * packet.time_base)
                self._any_end = max(self._any_end, end)
                self._picture_end = max(self._picture_end, end if is_picture else 0)
            yield packet

    def finish(self) -> None:
        if self._suspect:
            self._damage.note(self._suspect[0], INCOMPLETE)
        cut, wiped = self._chain.ending() if self._chain else (False, False)
        declared = endings.picture_end(self._container, self._stream)
        if self._format == "avi" and self._file:
            cut, wiped = endings.avi_ending(self._file)
            wiped |= bool(self._avi and self._avi.lists_more)
        if declared is not None and self._picture_end > declared - 1 / (2 * self._rate):
            return  # whatever is missing came after the picture
        if wiped and not cut:
            self._lose(self.time, float(declared or self.time), self._bytes_since_last(self._container.size or 0))
            self._damage.true_end = declared
        elif cut or (self._last and endings.ends_within_a_frame(self._container, self._last)):
            self._damage.cut_short = True
        elif not (self._format == "avi" and self._file):  # its last entries may be dropped frames
            reached = self._any_end if declared is None else self._picture_end
            self._damage.cut_short = endings.ends_early(self._container, self._stream, self._rate, reached)
        if self._damage.cut_short:  # frames are stored ahead of some that are shown before them
            self._open_hole(self.time, self.time, 0)

    def spoilt(self, time: float, cause: str) -> None:
        """Note a fault in a packet that did arrive. Where losses leave no other trace, it may have neighbours."""
        self._damage.note(time, cause)
        if self._format == "mpegts" or not (self._chain or self._lists_every_frame or self._format == "avi"):
            self._open_hole(time, time, 0)

    def _check(self, packet: av.Packet) -> None:
        skipped = self._skipped_bytes(packet)
        if self._shift:
            packet.pts = None if packet.pts is None else packet.pts + self._shift
            packet.dts = None if packet.dts is None else packet.dts + self._shift
        before, stamp = self.time, packet.dts if packet.pts is None else packet.pts
        self.time = before if stamp is None else float(stamp * packet.time_base)
        if skipped:
            self._damage.lost_the_start |= not self._last and self._format in ("mxf", "avi", "matroska", "flv", "asf")
            self._lose(before if self._last or self._damage.lost_the_start else self.time, self.time, skipped)
        self._check_whole(packet)
        if holds_stray_zeros(packet, self._stream.codec_context.name):
            self.spoilt(self.time, "part of a frame is zeros")
        if packet.pos is not None:
            self._stride = self._stride if skipped or not self._last else self._bytes_since_last(packet.pos)
            self._last = packet
        self._count += 1

    def _skipped_bytes(self, packet: av.Packet) -> int:
        """How much the demuxer passed over. Where it numbers frames by counting them, the count is put right."""
        if packet.pos is None or self._lists_every_frame:
            return 0
        if self._avi:
            skipped, stamp = self._avi.follow(packet, packet.pos)
            self._shift = self._shift if stamp is None else stamp - (packet.dts or 0)
            return skipped
        if self._file and not self._last and (layout := layout_of(self._format, self._file, packet.pos)):
            self._chain = Chain(self._file, layout)
        if not self._chain or (broken := self._chain.break_before(packet.pos)) is None:
            return 0
        if self._format == "mxf" and self._follows_on(packet):  # counted, so its frames are all of one size
            stride = self._stride or (self._container.size or 0) / (self._stream.duration or 1)
            span = self._bytes_since_last(packet.pos) - stride if self._last else packet.pos - broken
            self._shift += max(0, round(span / stride))
        return max(1, packet.pos - broken)

    def _follows_on(self, packet: av.Packet) -> bool:
        before = (self._last.pts, self._last.dts) if self._last else (-1, -1)
        stamps = zip(before, (packet.pts, packet.dts), strict=True)
        return all(then is None or now is None or now + self._shift == then + 1 for then, now in stamps)

    def _check_whole(self, packet: av.Packet) -> None:
        """Two transport streams joined end to end also break the packet count, just before a keyframe."""
        if self._suspect:
            time, since = self._suspect
            joined = packet.is_keyframe and self._format == "mpegts"
            self._suspect = None if joined or since else (time, since + 1)
            if since and not joined:
                self.spoilt(time, INCOMPLETE)
        elif packet.is_corrupt:
            self._suspect = self.time, 0

    def _bytes_since_last(self, offset: int) -> int:
        return offset - ((self._last and self._last.pos) or 0)

    def _lose(self, start: float, end: float, size: int) -> None:
        self._damage.note(start, UNREADABLE)
        self._open_hole(start, end, size)

    def _open_hole(self, start: float, end: float, size: int) -> None:
        is_vague = self._stream.codec_context.has_b_frames or self._format == "asf"  # whose offsets lag after a break
        reach = float((MOST_REORDERED if is_vague else 2) / self._rate)
        usual = ((self._last and self._last.pos) or 0) / max(1, self._count)  # bytes a frame
        most = SPARE_FRAMES + round(8 * size / max(usual, 1000))
        self._damage.holes.append(Hole(min(start, end) - reach, max(start, end) + reach, most))
