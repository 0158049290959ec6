"""Reaching a late start without decoding what lies before it, and without losing count of the frames."""

import bisect
import itertools
from collections.abc import Iterator
from fractions import Fraction

import av
from av.container import InputContainer
from av.stream import Stream
from av.video.stream import VideoStream

from focustrack.media.damage.inspection import time_of
from focustrack.media.damage.record import Damage


def seek_by_index(
    container: InputContainer, stream: VideoStream, streams: list[Stream], time: float
) -> tuple[Iterator[av.Packet], int] | None:
    """The packets from a keyframe before `time`, and the number of frames before them.

    Only MP4 and MOV list every frame. Elsewhere a seek would lose the count, or miss.
    """
    entries = stream.index_entries
    if "mov" not in container.format.name.split(",") or len(entries) != stream.frames:
        return None
    early = int((time - 2) / stream.time_base)  # type: ignore[operator]
    if entries.search_timestamp(early) <= 0:
        return None
    container.seek(early, stream=stream)
    packets = container.demux(streams)
    landed = next(p for p in packets if p.stream_index == stream.index)
    position = bisect.bisect_left(range(len(entries)), landed.dts or 0, key=lambda i: entries[i].timestamp)
    return itertools.chain([landed], packets), sum(not entries[i].is_discard for i in range(position))


class Skipper:
    """Passes over packets up to the last keyframe before a time."""

    def __init__(self, damage: Damage) -> None:
        self.sought_past = 0  # frames
        self._damage = damage
        self._passed: list[Fraction] = []
        self._key: Fraction | None = None

    @property
    def first_passed(self) -> Fraction | None:
        return min(self._passed, default=None)

    def count(self, step: Fraction) -> int:
        """The frames before the first that is decoded, with those that damage took."""
        count = self.sought_past + len(self._passed)
        if self._damage.holes and self._key is not None:
            start = [-step] if self._damage.lost_the_start and self._passed else []
            pairs = itertools.pairwise(sorted([*start, *self._passed, self._key]))
            count += sum(len(self._damage.lost_between(*pair, step)) for pair in pairs)
        return count

    def from_last_keyframe(self, packets: Iterator[av.Packet], time: float) -> Iterator[av.Packet]:
        held: list[av.Packet] = []
        shown_from: Fraction | None = None  # in a stream that begins between keyframes
        for packet in packets:
            if packet.stream.type == "audio":
                if (time_of(packet) or 0) > time - 1:
                    yield packet
                continue
            at = None if packet.pts is None else packet.pts * packet.time_base
            if at is None or (packet.is_keyframe and self._key is not None and at <= self._key):
                held.append(packet)  # times that cannot be trusted: decode from here on
                break
            if (self._passed or self.sought_past) and self._key is not None and at < self._key:
                self._passed.append(at)  # shown before its keyframe, and built on frames that were skipped
                continue
            if packet.is_keyframe and at <= time:
                if self._key is None and held and not (self.sought_past or self._damage):
                    shown_from = at
                stamps = (p.pts * p.time_base for p in held if p.pts is not None and not p.is_discard)
                self._passed += [stamp for stamp in stamps if shown_from is None or stamp >= shown_from]
                held, self._key = [], at
                if self._damage.first and self._damage.first.time < at:
                    self._damage.first = None  # it spoils nothing that was asked for
            held.append(packet)
            if at > time + 1:
                break
        yield from held
        yield from packets
