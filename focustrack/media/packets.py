"""Packets that own their bytes."""

import av


def packet_of(data: bytes | av.Packet, timed_like: av.Packet | None = None) -> av.Packet:
    """A copy of `data`. Unlike a packet that wraps it, this has the padding that decoders read into."""
    view = memoryview(data)  # type: ignore[arg-type]
    packet = av.Packet(view.nbytes)
    if view.nbytes:
        packet.update(view)  # type: ignore[arg-type]
    if timed_like is not None:
        packet.time_base, packet.pts, packet.dts = timed_like.time_base, timed_like.pts, timed_like.dts
        packet.duration = timed_like.duration or 0
    return packet
