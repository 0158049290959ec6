"""The tiled guided filter, against the formula that it stands for."""

import cv2
import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from focustrack.analysis.outline import CLEARLY_IN, CLEARLY_OUT, FLATNESS, draw_mask
from focustrack.evaluation.scenes import photo
from focustrack.picture.arrays import ArrayPixels
from focustrack.picture.geometry import resize, size_of

SIDES = st.sampled_from([1, 2, 3, 7, 31, 32, 33, 63, 65, 97, 181, 333, 719])


def guided_filter(pixels, score):
    """Over the whole picture at once: a line from luma to score is fitted on the small map, and enlarged."""

    def local_mean(values):
        return cv2.blur(values, (3, 3))

    luma = pixels.working_luma.astype(np.float32)
    guide, squares = resize(luma, size_of(score)), resize(luma**2, size_of(score))
    covariance = local_mean(guide * score) - local_mean(guide) * local_mean(score)
    slope = covariance / (local_mean(squares) - local_mean(guide) ** 2 + FLATNESS**2)
    offset = local_mean(score) - slope * local_mean(guide)
    return cv2.resize(slope, pixels.size) * pixels.luma + cv2.resize(offset, pixels.size)


@settings(max_examples=80)
@given(width=SIDES, height=SIDES, blobs=st.integers(2, 12), seed=st.integers(0, 999))
@example(width=1, height=1, blobs=2, seed=0)
@example(width=1281, height=721, blobs=5, seed=0)
def test_the_tiles_give_the_whole_picture_formula_wherever_the_score_is_in_doubt(width, height, blobs, seed):
    pixels = ArrayPixels(np.tile(np.roll(photo("astronaut"), seed, axis=1), (2, 3, 1))[:height, :width])
    coarse = np.random.default_rng(seed).random((blobs, blobs), np.float32)
    score = cv2.resize(coarse, size_of(pixels.half_luma), interpolation=cv2.INTER_CUBIC).clip(0, 1)
    mask, filtered, plain = draw_mask(pixels, score), guided_filter(pixels, score), cv2.resize(score, pixels.size)
    assert (mask.shape, mask.dtype) == ((height, width), bool)
    wrong = (mask != (filtered > 0.5)) & (abs(filtered - 0.5) > 1e-3)  # rounding may tip a tie
    assert not wrong[(plain > CLEARLY_OUT) & (plain < CLEARLY_IN)].any()
    assert np.array_equal(mask[wrong], plain[wrong] > 0.5)  # a clear score may stand as it is


def test_the_outline_lands_on_an_edge_that_lies_between_the_cells_of_the_score():
    for edge in range(640, 646):
        truth = np.zeros((720, 1280), bool)
        truth[:, :edge] = True
        pixels = ArrayPixels(np.where(truth, np.uint8(200), np.uint8(60)))
        blurred = cv2.GaussianBlur(np.roll(truth, 2, axis=1).astype(np.float32), (0, 0), 4)
        score = cv2.resize(blurred, size_of(pixels.half_luma), interpolation=cv2.INTER_AREA)
        assert np.array_equal(draw_mask(pixels, score), truth)
