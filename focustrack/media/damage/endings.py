"""Whether a file ends where it should. A truncated one can end without an error."""

from fractions import Fraction
from typing import BinaryIO

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from focustrack.media.damage.layouts import read_at
from focustrack.picture.timecode import plain_seconds


def picture_end(container: InputContainer, stream: VideoStream) -> Fraction | None:
    """Seconds, in the containers that declare it apart from the sound's."""
    names, unit = container.format.name.split(","), Fraction(stream.time_base or 0)
    if "matroska" in names and (seconds := plain_seconds(stream.metadata.get("DURATION", ""))):
        return Fraction(seconds)
    if "avi" in names and 0 < stream.frames < 2**30:
        return stream.frames * unit
    if "mxf" in names and stream.duration:
        return stream.duration * unit
    return None


def ends_early(container: InputContainer, stream: VideoStream, rate: Fraction, reached: float) -> bool:
    """Frame counts prove nothing, as healthy files overstate them."""
    names, entries, size = container.format.name.split(","), stream.index_entries, container.size or 0
    if "mov" in names and len(entries) and size > 0:
        last = entries[len(entries) - 1]
        return last.pos + last.size > size
    declared = picture_end(container, stream)
    if declared is None and {"matroska", "mov", "mxf", "flv"} & set(names):
        declared = Fraction(container.duration or 0, av.time_base)
    return declared is not None and reached < declared - max(0.25, float(3 / rate))


def ends_within_a_frame(container: InputContainer, last: av.Packet) -> bool:
    """For the formats that hold nothing but frames."""
    size, name = container.size or 0, container.format.name
    if name == "dv":
        return size % last.size > 0
    return name == "yuv4mpegpipe" and size > (last.pos or 0) + last.size


def avi_ending(file: BinaryIO) -> tuple[bool, bool]:
    """Whether it is cut short, and whether its end is wiped."""
    size, offset = file.seek(0, 2), 0
    while (head := read_at(file, offset, 8)).startswith(b"RIFF"):
        length = int.from_bytes(head[4:], "little")
        if length == 0xFFFFFFFF:  # written to a pipe
            return False, False
        offset += 8 + length
    return offset > size, not any(read_at(file, max(0, offset - 16), 16))
