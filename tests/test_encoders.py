"""What is encoded without a library's own writer, against readers that are a library's."""

import io
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from focustrack import Frame
from focustrack.media.clip import Clip
from focustrack.media.reading.video_pixels import planes_of
from focustrack.media.writing.codecs import grey_prores
from focustrack.media.writing.movie import Movie
from focustrack.media.writing.stills import png


@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([(), (3,), (4,)]), st.sampled_from(["u1", "u2"]))
def test_a_png_reads_back_exactly(height, width, channels, kind):
    picture = np.random.default_rng(width).integers(0, np.iinfo(kind).max, (height, width, *channels), kind)[:, ::-1]
    data = png(picture, "maker", b"colours")
    read = cv2.imdecode(np.frombuffer(png(picture), np.uint8), cv2.IMREAD_UNCHANGED)
    assert np.array_equal(read[..., [2, 1, 0, 3][: channels[0]]] if channels else read, picture)
    assert Image.open(io.BytesIO(data)).info == {"Software": "maker", "icc_profile": b"colours"}


def through(codec, mattes):
    clip = Clip.of_arrays(mattes[0].shape[::-1], Fraction(25))
    movie = Movie(Path("m.mov"), codec, clip.picture, clip.timing)
    for index, matte in enumerate(mattes):
        movie.write(Frame(np.zeros((1, 1), np.uint8), index, index / 25, 1 / 25), [matte, 512, 512])
    movie.close()
    with av.open("m.mov") as container:
        container.streams.video[0].codec_context.options = {"err_detect": "explode"}
        return [(frame.time, *(plane.astype(int) for plane in planes_of(frame))) for frame in container.decode(video=0)]


@pytest.mark.parametrize("size", [(2, 2), (126, 17), (128, 16), (130, 300), (368, 90), (1920, 1080), (4096, 2160)])
def test_flat_prores_decodes_as_that_of_the_whole_picture_does(size):
    rng, mattes = np.random.default_rng(0), [np.full(size[::-1], level, np.uint16) for level in (64, 64, 940)]
    for _ in range(2):
        blobs = cv2.resize(rng.normal(500, 4000, (4, 5)), size, interpolation=cv2.INTER_CUBIC)
        mattes.append(blobs.clip(64, 940).astype(np.uint16))
    pairs = zip(
        mattes, through(grey_prores(size), mattes), through(replace(grey_prores(size), flat=False), mattes), strict=True
    )
    for matte, (time, luma, *chroma), (whole_time, whole, *_) in pairs:
        assert (time, np.unique(chroma).tolist()) == (whole_time, [512])
        assert np.abs(luma - matte).mean() <= np.abs(whole - matte).mean() + 0.02
        assert np.abs(luma - matte).max() <= np.abs(whole - matte).max() + 4
