"""How the papers' methods label places that hold no detail, and the cut that settles them."""

import itertools

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media import iou

import focustrack
from focustrack.evaluation.scenes import Shot, Subject, photo, render
from focustrack.measure.steepness import edge_steepness
from focustrack.methods import graphcut
from focustrack.methods.diffusion import diffuse


@pytest.mark.parametrize("method", ["ensemble", "graphcut", "density"])
def test_a_plain_coat_belongs_to_the_face_above_it(method):
    figure = np.full((440, 240, 3), (30, 40, 70), np.uint8)
    figure[:200] = photo("chelsea")[70:270, 130:370]
    shot = Shot(photo("coffee"), 1 / 25, [Subject(figure, 0.0, (0.5, 0.7), (0.36, 1.2))], [(0, 0.0)])
    picture, truth = next(render([shot]))
    assert iou(focustrack.segment(picture, method).mask, truth) > 0.9


@pytest.mark.parametrize("turns", range(4))
def test_diffusion_fills_an_even_area_and_stops_at_its_edge(turns):
    rgb, evidence = np.zeros((30, 50, 3), np.uint8), np.zeros((30, 50), np.float32)
    rgb[:, 20:], evidence[:, :2] = 120, 10
    (spread,) = diffuse(np.rot90(rgb, turns).copy(), np.rot90(evidence, turns))
    spread = np.rot90(spread, -turns)
    assert spread[:, :20] == pytest.approx(1, abs=0.06)
    assert spread[:, 20:].max() < 0.02


@pytest.mark.parametrize("step", [40, 200])
def test_steepness_tells_a_sharp_edge_from_a_soft_one_whatever_its_contrast(step):
    def sharpness(sigma):
        grey = np.full((32, 64), 20, np.uint8)
        grey[:, 30:] += step
        edges = edge_steepness(cv2.GaussianBlur(grey, (0, 0), sigma), 4)
        assert not edges.weight[:, :4].any()
        return np.average(edges.sharpness, weights=edges.weight)

    assert sharpness(0.5) > 0.9
    assert sharpness(2.5) < 0.1


@given(seed=st.integers(0, 999))
def test_the_cut_is_the_cheapest_labelling(seed):
    odds = np.random.default_rng(seed).normal(0, 3 * graphcut.SMOOTHNESS, (3, 4))
    odds[1, 1:3] = 1, -1  # so that no cell is a hard seed
    link = 1.1 * graphcut.SMOOTHNESS  # where the colour is even
    every = np.array(list(itertools.product((0, 1), repeat=odds.size))).reshape(-1, *odds.shape)

    def cost(labels):
        return link * sum(np.abs(np.diff(labels, axis=axis)).sum((1, 2)) for axis in (1, 2)) - (labels * odds).sum(
            (1, 2)
        )

    found = graphcut.cut(odds, np.zeros((*odds.shape, 3), np.uint8)).astype(int)
    assert cost(found[None])[0] == pytest.approx(cost(every).min(), abs=0.1)


def test_the_cut_runs_along_the_colour_edge_between_hard_seeds():
    rgb, odds = np.zeros((20, 60, 3), np.uint8), np.tile(np.linspace(8, -8, 60), (20, 1))
    rgb[:, 34:] = 200
    assert np.array_equal(graphcut.cut(odds, rgb), rgb[..., 0] == 0)


@pytest.mark.parametrize("odds", [-9.0, 9.0])
def test_a_cut_with_nothing_in_doubt_keeps_its_seeds(odds):
    assert (graphcut.cut(np.full((8, 8), odds), np.zeros((8, 8, 3), np.uint8)) == (odds > 0)).all()
