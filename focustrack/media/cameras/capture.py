"""Reading packets from a capture device."""

import time
from collections.abc import Iterator

import av
from av.container import Flags, InputContainer
from av.stream import Stream

from focustrack.media.location import Location
from focustrack.media.packets import packet_of

SILENCE_SECONDS = 5.0
POLL_SECONDS = 0.002
# A blocking read cannot be timed out, so every system is made to answer "try again", as macOS always does.
POLLED = {"fflags": str(Flags.non_block.value)}


class CameraLocation(Location):
    def packets(self, container: InputContainer, streams: list[Stream]) -> Iterator[av.Packet]:
        """Ends when the camera falls silent."""
        deadline = time.monotonic() + SILENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                for packet in container.demux(streams):
                    yield _own_copy(packet)
                    deadline = time.monotonic() + SILENCE_SECONDS
                return
            except av.BlockingIOError:
                time.sleep(POLL_SECONDS)


def _own_copy(packet: av.Packet) -> av.Packet:
    """A packet, and a raw frame made from it, point into driver memory that is unmapped when the camera closes."""
    copy = packet_of(packet if packet.size else b"", timed_like=packet)
    copy.stream, copy.is_keyframe = packet.stream, packet.is_keyframe
    return copy
