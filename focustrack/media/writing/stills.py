"""Still pictures as the bytes of a file."""

import zlib

import cv2
import numpy as np

_PNG_HEADER = 33  # bytes: the signature and the IHDR chunk


def jpeg(rgb: np.ndarray, quality: int = 82) -> bytes:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def png(picture: np.ndarray, software: str = "", profile: bytes | None = None) -> bytes:
    """Grey, RGB or RGBA. `software` is stored as the file's maker, and an ICC `profile` as its colours."""
    if picture.ndim == 3:
        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR if picture.shape[2] == 3 else cv2.COLOR_RGBA2BGRA)
    data = cv2.imencode(".png", picture)[1].tobytes()
    chunks = [b"tEXtSoftware\0" + software.encode()] if software else []  # OpenCV writes no text
    chunks += [b"iCCPprofile\0\0" + zlib.compress(profile)] if profile else []
    added = b"".join((len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks)
    return data[:_PNG_HEADER] + added + data[_PNG_HEADER:] if added else data
