"""Photos as upright arrays."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from focustrack.errors import RefusedError, reason
from focustrack.pixels import MAX_PHOTO_PIXELS, check_photo_size
from focustrack.sources.location import RAW_ADVICE, RAW_SUFFIXES

FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF")
PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".avif"}


def read_photo(path: Path) -> np.ndarray:
    """RGB, or grey where the file has more than eight bits of grey. Alpha is ignored."""
    if path.suffix.lower() in RAW_SUFFIXES:
        raise RefusedError(f"{path} {RAW_ADVICE}")
    warnings.filterwarnings("ignore", module="PIL")  # odd metadata, and sizes that are checked here
    try:
        with Image.open(path, formats=FORMATS) as image:
            check_photo_size(image.size)
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith("I"):
                return np.asarray(image).clip(0, 65535).astype(np.uint16)
            if image.mode == "F":
                return np.nan_to_num(np.asarray(image)).clip(0, 1)
            return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    except Image.DecompressionBombError:
        raise RefusedError(f"{path} is over the limit of {MAX_PHOTO_PIXELS // 10**6} megapixels") from None
    except Image.UnidentifiedImageError:
        raise RefusedError(f"{path} is not a photo in a known format ({', '.join(FORMATS)})") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise RefusedError(f"{path}: {reason(error)}") from None
