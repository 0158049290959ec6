"""Still pictures as the bytes of a file."""

import struct

import cv2
import numpy as np
from zlib_ng import zlib_ng

_COLOUR_TYPES = {1: 0, 3: 2, 4: 6}  # by the number of channels
_FROM_ABOVE = 2  # the filter that stores each row's difference from the one before


def jpeg(rgb: np.ndarray, quality: int = 82, bgr: bool = False) -> bytes:
    picture = rgb if bgr else cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def png(picture: np.ndarray, software: str = "", profile: bytes | None = None) -> bytes:
    """Grey, RGB or RGBA. `software` is stored as the file's maker, and an ICC `profile` as its colours.

    OpenCV writes neither, and takes three times as long.
    """
    height, width, channels = np.atleast_3d(picture).shape
    rows = np.ascontiguousarray(picture, picture.dtype.newbyteorder(">")).view(np.uint8).reshape(height, -1)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _FROM_ABOVE, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    chunks = {
        b"IHDR": struct.pack(">IIBB3x", width, height, 8 * picture.itemsize, _COLOUR_TYPES[channels]),
        b"tEXt": b"Software\0" + software.encode() if software else None,
        b"iCCP": b"profile\0\0" + zlib_ng.compress(profile) if profile else None,
        b"IDAT": zlib_ng.compress(filtered.data, 2 if channels == 1 else 1),
        b"IEND": b"",
    }
    parts = [b"\x89PNG\r\n\x1a\n"]
    for name, data in chunks.items():
        if data is not None:
            parts += [len(data).to_bytes(4), name, data, zlib_ng.crc32(data, zlib_ng.crc32(name)).to_bytes(4)]
    return b"".join(parts)
