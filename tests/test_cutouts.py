import av
import numpy as np
import pytest
from media import decoded, succeed
from PIL import Image
from stills import PICTURE, encode_still, error, linear

import focustrack

ALPHA = np.tile(np.select([np.arange(320) < 80, np.arange(320) < 120], [0, 128], 255).astype(np.uint8), (180, 1))
RGBA = np.dstack([PICTURE, ALPHA])


def write_frames(name, frame, codec, pixel_format, options=None):
    with av.open(name, "w") as container:
        stream = container.add_stream(codec, 25, options, width=frame.width, height=frame.height, pix_fmt=pixel_format)
        for index in range(2):
            frame.pts = index
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return name


def check_cutouts(name, alpha):
    succeed("run", name, "--cutout", "c.mov", "--cutout", "c_%d.png", "--matte", "m.mkv")
    expected = decoded("m.mkv")[1][0] / 255 * alpha
    assert (expected == 255).sum() > 1000
    for rgba in (decoded("c.mov", "rgba")[1][0], np.asarray(Image.open("c_0.png"))):
        assert np.quantile(np.abs(rgba[..., 3] - expected), 0.995) <= 2
        for level in set(np.unique(alpha)) - {0}:
            assert error(rgba[alpha == level, :3], PICTURE[alpha == level]) < 6


@pytest.mark.parametrize(("codec", "kind"), [("prores_ks", "yuva444p10le"), ("qtrle", "argb"), ("png", "rgba")])
def test_a_video_keeps_its_alpha(codec, kind):
    check_cutouts(write_frames("a.mov", av.VideoFrame.from_ndarray(RGBA, "rgba"), codec, kind), ALPHA)


@pytest.mark.parametrize("suffix", ["png", "tif", "exr"])
def test_a_sequence_keeps_its_alpha(suffix):
    if suffix == "exr":
        share = (ALPHA / np.float32(255))[..., None]
        encode_still("a_0.exr", np.dstack([linear(PICTURE) * share, share]), "exr", "gbrapf32le", format="half")
    else:
        Image.fromarray(RGBA).save(f"a_0.{suffix}")
    check_cutouts(f"a_%d.{suffix}", ALPHA)


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_a_palette_keeps_its_transparency(name):
    image = Image.fromarray(PICTURE).quantize(255)
    image.paste(255, (90, 70, 110, 90))  # a hole in the subject
    image.putpalette([*image.getpalette(), 9, 9, 9])
    image.save(name, transparency=255)
    check_cutouts(name, np.where(np.asarray(image) == 255, 0, 255))


COLOURS = np.array([[200, 40, 30], [20, 180, 60], [40, 60, 190], [128, 128, 128]]) / 255
SHARES = {1: (0.2126, 0.0722), 4: (0.3, 0.11), 7: (0.212, 0.087), 9: (0.2627, 0.0593), 12: (0.2627, 0.0593)}


def coded(matrix):
    """The equations of H.273, and its video range. A tag that says nothing gets BT.601."""
    red, green, blue = COLOURS.T
    if matrix in (8, 16, 17):
        gain, room = {8: (1, 1), 16: (2, 4), 17: (2, 2)}[matrix]
        luma, differences = (red + 2 * green + blue) / 4, [(2 * green - red - blue) / 4, (red - blue) / 2]
        return [(16 + 219 * luma) / room, *(128 + 219 * gain * part / room for part in differences)]
    if matrix in (10, 13):
        luma = 1.099 * (((COLOURS + 0.099) / 1.099) ** (1 / 0.45) @ [0.2627, 0.678, 0.0593]) ** 0.45 - 0.099
        cb = (blue - luma) / np.where(blue <= luma, 1.9404, 1.5816)
        cr = (red - luma) / np.where(red <= luma, 1.7184, 0.9936)
    else:
        kr, kb = SHARES.get(matrix, (0.299, 0.114))
        luma = COLOURS @ [kr, 1 - kr - kb, kb]
        cb, cr = (blue - luma) / (2 - 2 * kb), (red - luma) / (2 - 2 * kr)
    return [16 + 219 * luma, 128 + 224 * cb, 128 + 224 * cr]


def write_patches(name, codes, **tags):
    planes = np.broadcast_to((4 * np.array(codes)).round().repeat(32, axis=1)[:, None], (3, 96, 128))
    frame = av.VideoFrame(128, 96, "yuv444p10le")
    for plane, values in zip(frame.planes, planes, strict=True):
        np.frombuffer(plane, np.uint16).reshape(96, -1)[:, :128] = values
    tags = ":".join(f"{name}={value}" for name, value in tags.items())
    with av.open(name, "w") as container:
        stream = container.add_stream("libx264", 25, {"qp": "0"}, width=128, height=96, pix_fmt="yuv444p10le")
        container.mux(stream.encode(frame) + stream.encode(None))
    with av.open(name) as source, av.open(f"tagged_{name}", "w") as target:  # an encoder refuses some of the tags
        stream = target.add_stream_from_template(source.streams.video[0])
        retag = av.BitStreamFilterContext(f"h264_metadata={tags}", source.streams.video[0], stream)
        for packet in retag.filter(next(source.demux(video=0))):
            packet.stream = stream
            target.mux(packet)
    return f"tagged_{name}"


def every_view(name):
    succeed("run", name, "--cutout=c.mov", "--cutout=c_%d.png", "--overlay=o.mp4", "--mask=m.mov", "--style=peaking")
    ((frame, _),) = focustrack.track(name)
    views = frame.rgb, np.asarray(Image.open("c_0.png")), *(decoded(file, "rgb24")[1][0] for file in ("o.mp4", "c.mov"))
    return np.array([view[80, 16::32, :3] for view in views])


@pytest.mark.parametrize("matrix", [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 13, 15, 16, 17, 99])
def test_every_matrix_gives_its_colours(matrix):
    name = write_patches("a.mp4", coded(matrix), matrix_coefficients=matrix, colour_primaries=9)
    assert np.abs(every_view(name) - 255 * COLOURS).max() < 4


def test_the_identity_matrix():
    codes = 255 * COLOURS.T[[1, 2, 0]]
    name = write_patches("a.mp4", codes, matrix_coefficients=0, video_full_range_flag=1)
    assert np.abs(every_view(name) - 255 * COLOURS).max() < 4


@pytest.mark.parametrize("matrix", [11, 14], ids=["YDzDx", "ICtCp"])
def test_matrices_of_hdr_become_the_usual_one(matrix):
    power = COLOURS ** (1 / 78.84375)
    light = ((power - 0.8359375) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578)
    to_lms = np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]]) / 4096
    to_xyz = np.array([[0.636958, 0.144617, 0.168881], [0.2627, 0.677998, 0.059302], [0, 0.028073, 1.060985]])
    power = ((to_lms if matrix == 14 else to_xyz) @ light.T) ** 0.1593017578
    x, y, z = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    ictcp = (x + y) / 2, (6610 * x - 13613 * y + 7003 * z) / 4096, (17933 * x - 17390 * y - 543 * z) / 4096
    first, *others = ictcp if matrix == 14 else (y, (0.986566 * z - y) / 2, (x - 0.991902 * y) / 2)
    codes = [16 + 219 * first, *(128 + 224 * part for part in others)]
    name = write_patches("a.mp4", codes, matrix_coefficients=matrix, colour_primaries=9, transfer_characteristics=16)
    cutout = every_view(name)[-1]
    assert np.abs(cutout - 255 * COLOURS)[COLOURS > 0.4].max() < 4  # the faint primaries are lost to rounding
    with av.open("c.mov") as container:
        frame = next(container.decode(video=0))
        assert (frame.colorspace, frame.color_primaries, frame.color_trc) == (9, 9, 16)
