"""Zeros inside a packet, which some decoders turn into a picture without complaint."""

import re

import av

_RUN = bytes(32)
_NOT_ZERO = re.compile(rb"[^\0]")
_START_CODE_CODECS = ("h264", "hevc", "mpeg1video", "mpeg2video")  # they allow a run only as padding between units
_DV_BLOCK = 80  # each has a label that is not zero


def holds_stray_zeros(packet: av.Packet, codec: str) -> bool:
    if codec == "dvvideo":
        return bytes(2 * _DV_BLOCK) in bytes(packet)
    if codec not in _START_CODE_CODECS:
        return False
    data, offset = bytes(packet), 0
    while (run := data.find(_RUN, offset)) >= 0:
        if not (after := _NOT_ZERO.search(data, run)):
            return run == 0
        offset = after.start()
        if data[offset] != 1 and not _is_in_a_length(data, offset):
            return True
    return False


def _is_in_a_length(data: bytes, offset: int) -> bool:
    """MP4 puts the length of each unit where its start code would be."""
    unit = 0
    while unit + 4 <= offset and (length := int.from_bytes(data[unit : unit + 4])):
        unit += 4 + length
    return unit <= offset < unit + 4
