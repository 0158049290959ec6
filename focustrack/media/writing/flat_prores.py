"""ProRes for grey pictures that are mostly plain, as masks and mattes are.

Each slice of 128 x 16 pixels is coded alone (SMPTE RDD 36). So only those that the outline crosses go through
FFmpeg's encoder, stacked into a small picture, and a plain one is coded once for the whole file.
"""

import struct
from itertools import accumulate, pairwise

import av
import numpy as np

from focustrack.media.reading.video_pixels import planes_of
from focustrack.media.writing.codecs import Codec

WIDTH, HEIGHT, AT_ONCE = 128, 16, 16
GREY = 512
_HEADER_AT, _PICTURE_HEADER = 8, struct.Struct(">BIHB")  # its length, the picture's, the slices, and their size
Slices = list[bytes]


def _picture_at(frame: bytes) -> int:
    return _HEADER_AT + int.from_bytes(frame[_HEADER_AT : _HEADER_AT + 2])


class _Strips:
    """Codes strips of one width. One that is narrower than a slice is several smaller ones."""

    def __init__(self, codec: Codec, like: av.VideoCodecContext, width: int) -> None:
        encoder = av.CodecContext.create(codec.name, "w")
        assert isinstance(encoder, av.VideoCodecContext)
        encoder.width, encoder.height, encoder.pix_fmt = width, AT_ONCE * HEIGHT, codec.pixel_format
        encoder.options, encoder.thread_count, encoder.time_base = dict(codec.options), 1, like.time_base
        self._encoder, self._frame = encoder, av.VideoFrame(width, AT_ONCE * HEIGHT, codec.pixel_format)
        for plane in planes_of(self._frame):
            plane[:] = GREY
        self._plain: dict[int, Slices] = {}
        self.width = width

    def code(self, luma: np.ndarray) -> list[list[Slices]]:
        """By row and column."""
        strips = luma.reshape(len(luma) // HEIGHT, HEIGHT, -1, self.width)
        least, most = strips.min(axis=1).min(axis=2), strips.max(axis=1).max(axis=2)
        coded = [[self._of_level(level) for level in row] for row in least.tolist()]
        rows, columns = np.nonzero(least != most)
        for row, column, slices in zip(rows, columns, self._encoded(strips[rows, :, columns]), strict=True):
            coded[row][column] = slices
        return coded

    def _of_level(self, level: int) -> Slices:
        if level not in self._plain:
            (self._plain[level],) = self._encoded(np.full((1, HEIGHT, self.width), level, np.uint16))
        return self._plain[level]

    def _encoded(self, strips: np.ndarray) -> list[Slices]:
        coded = []
        for first in range(0, len(strips), AT_ONCE):
            stack = strips[first : first + AT_ONCE].reshape(-1, self.width)
            self._frame.make_writable()
            planes_of(self._frame)[0][: len(stack)] = stack
            (packet,) = map(bytes, self._encoder.encode(self._frame))
            index = _picture_at(packet) + _PICTURE_HEADER.size
            count = _PICTURE_HEADER.unpack_from(packet, _picture_at(packet))[2]
            ends = accumulate(struct.unpack_from(f">{count}H", packet, index), initial=index + 2 * count)
            slices, each = [packet[start:end] for start, end in pairwise(ends)], count // AT_ONCE
            coded += [slices[start : start + each] for start in range(0, count, each)]
        return coded[: len(strips)]


class FlatProres:
    """`first` is a frame that the encoder `like` has coded whole. The others get its headers."""

    def __init__(self, codec: Codec, like: av.VideoCodecContext, first: bytes) -> None:
        self._header = first[4 : _picture_at(first)]
        self._length, _, self._count, self._slice_size = _PICTURE_HEADER.unpack_from(first, _picture_at(first))
        rest = like.width % WIDTH
        parts = {WIDTH: slice(like.width - rest), rest: slice(like.width - rest, None)}
        self._parts = [(_Strips(codec, like, width), part) for width, part in parts.items() if 0 < width <= like.width]

    def encode(self, luma: np.ndarray) -> bytes:
        luma = np.pad(luma, [(0, -len(luma) % HEIGHT), (0, 0)], "edge")
        rows = zip(*(strips.code(luma[:, part]) for strips, part in self._parts), strict=True)
        slices = [data for row in rows for part in row for strip in part for data in strip]
        body = struct.pack(f">{len(slices)}H", *map(len, slices)) + b"".join(slices)
        picture = _PICTURE_HEADER.pack(self._length, _PICTURE_HEADER.size + len(body), self._count, self._slice_size)
        return (4 + len(self._header) + len(picture) + len(body)).to_bytes(4) + self._header + picture + body
