"""TIFF beyond what Pillow and FFmpeg read right: floating point, and camera RAW in its clothes."""

import io
import logging
from typing import BinaryIO

import cv2
import numpy as np
import tifffile

from focustrack.media.photos.stored import Stored
from focustrack.picture.arrays import check_photo_size

_SENSOR_DATA = {tifffile.PHOTOMETRIC.CFA, tifffile.PHOTOMETRIC.LINEAR_RAW}
_RAW_TAGS = ("DNGVersion", "CFAPattern", "CFARepeatPatternDim")
_RAW_COMPRESSIONS = {32767, 32769, 32770, 34713, 65000, 65535}  # Sony, Epson, Samsung, Nikon, Kodak, Pentax


def _first_page(file: BinaryIO) -> tifffile.TiffPage:
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # it remarks on every odd tag
    file.seek(0)
    return tifffile.TiffFile(file, name="picture").pages.first


def holds_sensor_data(file: BinaryIO) -> bool:
    """Its first picture is often a thumbnail, which any TIFF reader takes for the photo."""
    page = _first_page(file)
    if page.photometric in _SENSOR_DATA or page.compression in _RAW_COMPRESSIONS:
        return True
    return any(tag in page.tags for tag in _RAW_TAGS) or bool(page.is_reduced and page.subifds)


def read_wide(file: BinaryIO) -> Stored | None:
    """A TIFF of floats or of 32-bit integers, upright. None for any other."""
    page = _first_page(file)
    if page.dtype is None or (page.dtype.kind != "f" and page.dtype.itemsize < 4):
        return None
    check_photo_size((page.imagewidth, page.imagelength))
    plain, orientation = page.compression == tifffile.COMPRESSION.NONE, 1
    # OpenCV knows every compression, but not halves or separate planes. It turns the picture itself.
    if plain or page.dtype.itemsize == 2 or page.axes == "SYX" or page.samplesperpixel not in (1, 3, 4):
        channels, orientation = page.asarray(), page.tags.valueof("Orientation", 1)
        channels = np.moveaxis(channels, 0, 2) if page.axes == "SYX" else channels
    else:
        file.seek(0)
        decoded = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
        if decoded is None:
            raise ValueError("its picture data is damaged")
        channels = decoded if decoded.ndim == 2 else decoded[..., [2, 1, 0, 3][: decoded.shape[2]]]
    profile = (page.iccprofile or b"").replace(b"\0", b"").lower()  # its name may be in UTF-16
    return Stored.of(channels, linear=page.dtype.kind == "f" and b"linear" in profile).upright(orientation)


def encode(channels: np.ndarray) -> bytes:
    """Grey or RGB, and then any alpha."""
    file, count = io.BytesIO(), channels.shape[2]
    extra = ["unassalpha"] if count in (2, 4) else None
    picture = channels[..., 0] if count == 1 else channels
    tifffile.imwrite(file, picture, photometric="rgb" if count >= 3 else "minisblack", extrasamples=extra)
    return file.getvalue()
