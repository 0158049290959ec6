from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from media import iou, succeed
from PIL import Image
from stills import GREY, PICTURE, TRUTH, encode_still, error, in_bits, linear, mask

import focustrack
from focustrack.media.photos.read import read_photo
from focustrack.picture.arrays import ArrayPixels

FLOATS = PICTURE.astype(np.float32)
TIFFS = {
    "10 bits": (in_bits(PICTURE, 10), {}),
    "12 bits, big-endian": (in_bits(PICTURE, 12), {"byteorder": ">"}),
    "14 bits, grey": (in_bits(GREY, 14), {}),
    "10 bits, alpha": (np.dstack([in_bits(PICTURE, 10), np.full(GREY.shape, 65535, np.uint16)]), {}),
    "10 bits, planar": (in_bits(PICTURE, 10).transpose(2, 0, 1), {"planarconfig": "separate"}),
    "floats to 1": (FLOATS / 255, {}),
    "floats to 255": (FLOATS, {"compression": "zlib"}),
    "floats to 65535": (FLOATS * 257, {}),
    "grey floats to 255": (GREY.astype(np.float32), {}),
    "halves": ((FLOATS / 255).astype(np.float16), {"compression": "zlib"}),
    "doubles, planar": (PICTURE.transpose(2, 0, 1) / 255, {"planarconfig": "separate"}),
    "linear floats": (linear(PICTURE), {"iccprofile": b"sRGB IEC61966-2.1 (Linear RGB Profile)"}),
}


def write_tiff(name, kind):
    array, options = TIFFS[kind]
    tifffile.imwrite(name, array, photometric="rgb" if array.ndim == 3 else "minisblack", **options)
    return GREY if array.ndim == 2 else PICTURE


@pytest.mark.parametrize("kind", TIFFS)
def test_deep_tiffs_are_read_as_their_picture(kind):
    expected = write_tiff("a.tif", kind)
    assert error(read_photo(Path("a.tif")), expected) < 0.3


@pytest.mark.parametrize("orientation", range(1, 9))
def test_deep_tiffs_are_turned_as_plain_ones_are(orientation):
    def read(array, **options):
        tifffile.imwrite("a.tif", array, photometric="rgb", extratags=[(274, "H", 1, orientation)], **options)
        return read_photo(Path("a.tif"))

    for deep in (read(in_bits(PICTURE, 10)), read(FLOATS), read(FLOATS, compression="zlib")):
        assert np.array_equal(deep, read(PICTURE))


@pytest.mark.parametrize(
    ("codec", "options"), [("exr", {"format": "half"}), ("exr", {"compression": "zip16"}), ("pfm", {}), ("hdr", {})]
)
def test_linear_light_gets_its_curve_and_keeps_its_highlights(codec, options):
    light = linear(PICTURE)
    light[0, :4] = np.array([1, 1.5, 4, 1000])[:, None]
    encode_still(f"a_1.{codec}", light, codec, "gbrpf32le", **options)
    ((frame, focus),) = focustrack.track(f"a_%d.{codec}")
    assert iou(focus.mask, TRUTH) > 0.9
    for rgb in (frame.rgb, read_photo(Path(f"a_1.{codec}"))):
        assert error(rgb, PICTURE) < 1.5
        assert (np.diff(rgb[0, :4, 1].astype(int)) > 0).all()


def test_ten_bits_in_a_sixteen_bit_png():
    cv2.imwrite("a.png", in_bits(PICTURE[..., ::-1], 10))
    succeed("segment", "a.png", "--out", "out")
    assert np.array_equal(mask("out/a.png"), focustrack.segment(PICTURE).mask)


@pytest.mark.parametrize("mode", ["P", "PA", "CMYK", "YCbCr", "HSV", "LA", "1", "RGBa"])
def test_pillow_images_of_every_mode(mode):
    image = Image.fromarray(PICTURE).convert("RGBA" if mode == "RGBa" else "RGB").convert(mode)
    rgb = np.asarray(image.convert("RGB"))
    assert np.array_equal(focustrack.segment(image).mask, focustrack.segment(rgb).mask)
    assert focustrack.rank_by_colour(image, {"same": rgb}) == [("same", 0)]


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_arrays_with_fewer_bits_than_their_type(bits):
    assert np.array_equal(ArrayPixels(in_bits(PICTURE, bits)).rgb, PICTURE)
    for kind in (np.uint16, np.int32, np.float32):
        assert np.array_equal(ArrayPixels(Image.fromarray(in_bits(GREY, bits).astype(kind))).luma, GREY)


def test_a_dark_picture_is_brightened_no_more_than_it_might_need():
    assert np.array_equal(ArrayPixels(in_bits(PICTURE // 8, 16)).rgb, PICTURE // 8)
    assert error(ArrayPixels(in_bits(PICTURE, 13)).rgb, PICTURE // 2) < 0.6
    bright = ArrayPixels(in_bits(PICTURE, 12))
    assert error(ArrayPixels(in_bits(PICTURE // 8, 12), bright.levels).rgb, PICTURE // 8) == 0
