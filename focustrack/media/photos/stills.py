"""Still pictures through FFmpeg: OpenEXR, DPX, 16-bit colour and more that Pillow lacks."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import av
from av.container import Container, InputContainer

from focustrack.media.photos.stored import Stored
from focustrack.media.reading import samples
from focustrack.media.reading.video_pixels import Orientation, VideoPixels
from focustrack.picture.arrays import MAX_PHOTO_PIXELS, check_photo_size


class _Nameless(io.RawIOBase):
    """FFmpeg lets a file's extension outvote its content."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def read(self, size: int = -1) -> bytes:
        return self._file.read(size)

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError):  # FFmpeg tries places before the start of a short file
            return -1

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


@contextmanager
def probed(file: BinaryIO) -> Iterator[InputContainer | None]:
    """What FFmpeg makes of the content alone. It can open nothing that the file refers to."""
    file.seek(0)
    options = {"protocol_whitelist": "none", "max_pixels": str(MAX_PHOTO_PIXELS)}
    try:
        container = av.open(_Nameless(file), "r", options=options, metadata_errors="replace")
    except av.FFmpegError:
        yield None
        return
    with container:
        yield container


def is_still(container: Container) -> bool:
    return container.format.name == "image2" or container.format.name.endswith("_pipe")


def read_still(file: BinaryIO) -> Stored | None:
    """As stored, not turned. None if it is not a still that can be decoded."""
    with probed(file) as container:
        if not container or not is_still(container) or not container.streams.video[0].codec_context:
            return None
        container.streams.video[0].codec_context.options = {"max_pixels": str(MAX_PHOTO_PIXELS)}
        try:
            frame = next(container.decode(video=0))
        except (av.FFmpegError, StopIteration):
            return None
    check_photo_size((frame.width, frame.height))
    if samples.is_deep(frame):
        return samples.stored(frame)
    pixels = VideoPixels(frame, Orientation(), (frame.width, frame.height))
    return Stored(pixels.rgb, pixels.alpha)
