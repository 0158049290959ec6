"""Photos as upright arrays."""

import io
import os
import warnings
from functools import cache
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

from focustrack.common.errors import RefusedError, reason
from focustrack.media.formats import TIFF, format_of, head_of, is_raw
from focustrack.media.location import RAW_ADVICE
from focustrack.media.photos import stills
from focustrack.media.photos.stored import Stored
from focustrack.picture.arrays import MAX_PHOTO_PIXELS, array_of, check_photo_size

# Not all that Pillow has: EPS would run Ghostscript. TGA has no signature, so it is tried last.
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF", "HEIF", "JPEG2000", "PSD", "PPM", "QOI", "DDS", "TGA")
LOSSY = ("JPEG", "MPO", "AVIF", "HEIF")
MAY_BE_DEEP = ("PNG", "TIFF", "PPM", "JPEG2000")
NOT_A_PHOTO = "is not a photo in a known format, or is damaged"


def read_photo(path: str | os.PathLike[str]) -> np.ndarray:
    """Upright RGB, uint8. Alpha is ignored."""
    colours = read_stored(Path(path), marks=False).display()
    return colours if colours.shape[2] == 3 else colours.repeat(3, axis=2)


def read_stored(path: Path, marks: bool = True) -> Stored:
    """Without `marks`, alpha and palette indices may be left out."""
    try:
        with path.open("rb") as opened:
            file = opened if opened.seekable() else io.BytesIO(opened.read())
            raw = is_raw(file, path.suffix)
            if not raw and (stored := _read(file, marks)):
                return stored
    except Image.DecompressionBombError:
        raise RefusedError(f"{path} is over the limit of {MAX_PHOTO_PIXELS // 10**6} megapixels") from None
    except MemoryError:
        raise
    except Exception as error:  # on a damaged file, the decoders raise errors of every kind
        raise RefusedError(f"{path}: {reason(error)}") from None
    raise RefusedError(f"{path} {RAW_ADVICE if raw else NOT_A_PHOTO}")


@cache
def _prepare_pillow() -> None:
    pillow_heif.register_heif_opener()
    warnings.filterwarnings("ignore", module="PIL")  # odd metadata, and sizes that are checked here


def open_image(file: BinaryIO) -> Image.Image | None:
    """Reads only the header."""
    _prepare_pillow()
    try:
        return Image.open(file, formats=FORMATS)
    except (OSError, ValueError, NotImplementedError):
        return None


def _read(file: BinaryIO, marks: bool) -> Stored | None:
    if format_of(head_of(file)) is TIFF:
        from focustrack.media.photos.tiffs import read_wide  # its library is slow to load

        if wide := read_wide(file):
            return wide
    image = open_image(file)
    if image is None:
        return stills.read_still(file)
    check_photo_size(image.size)
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    ImageOps.exif_transpose(image, in_place=True)
    stored = Stored.of(array_of(image, alpha=marks), linear=image.mode == "F")
    # Pillow keeps the top 8 of 16 bits of colour, and they are nearly empty where 14 or fewer are used.
    if image.format in MAY_BE_DEEP and image.mode in ("RGB", "RGBA") and stored.colours.max() < 64:
        deep = stills.read_still(file)
        if deep and deep.colours.itemsize > 1:
            return deep.upright(orientation)
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
    return stored._replace(
        profile=profile, lossy=image.format in LOSSY, indices=np.asarray(image) if marks and image.mode == "P" else None
    )
