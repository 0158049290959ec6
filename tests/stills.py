"""Still pictures in the formats that Pillow does not write."""

from pathlib import Path

import av
import cv2
import numpy as np
from media import shallow_scene

PICTURE, TRUTH = shallow_scene()[0]
GREY = cv2.cvtColor(PICTURE, cv2.COLOR_RGB2GRAY)


def mask(name):
    return cv2.imread(str(name), cv2.IMREAD_UNCHANGED) > 127


def linear(picture):
    signal = picture / 255
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4).astype(np.float32)


def in_bits(picture, bits):
    return (picture / 255 * (2**bits - 1)).round().astype(np.uint16)


def encode_still(name, array, codec, pixel_format, **options):
    encoder = av.CodecContext.create(codec, "w")
    encoder.height, encoder.width = array.shape[:2]
    encoder.pix_fmt, encoder.options = pixel_format, options
    packets = encoder.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(array), pixel_format))
    Path(name).write_bytes(b"".join(map(bytes, packets + encoder.encode(None))))


def error(picture, expected):
    return np.abs(np.atleast_3d(picture).astype(int) - np.atleast_3d(expected)).mean()
