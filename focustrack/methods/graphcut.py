"""`--method graphcut`: the ensemble's blocks seed a colour graph cut (Rafiee 2013, section 4.3)."""

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from focustrack.measure.extent import chance_of_deep
from focustrack.measure.rescale import DETAIL_CELL, detail_luma, rescaled_rgb
from focustrack.measure.steepness import Steepness, edge_steepness
from focustrack.methods import morphology
from focustrack.methods.base import Segmentation
from focustrack.methods.belonging import belonging, core_vote, nearness, with_colour_vote
from focustrack.methods.diffusion import diffuse, squared_steps
from focustrack.methods.ensemble import Detail, EnsembleSegmenter, enclose
from focustrack.methods.ensemble_em import SHARP
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import size_of

SMOOTHNESS = 10.0
SURE = 2.5  # log odds from which a cell is a hard seed, unless it lies beside a doubtful one
CAPACITY_STEPS = 100  # to a unit of cost, as the solver takes whole numbers
# Log odds, fitted to the training photos and to rendered scenes.
SHARP_BLOCK, BELONGING, NEARNESS, CORE, LEAN = 1.8, 0.5, 1.3, 0.55, 7.4
SHARP_EDGE, ANY_EDGE, SOFT_SLOPE = 6.2, 6.3, 1.5
EDGE_RELATIVITY = 0.43  # the sharper the picture's edges are on the whole, the more is asked of each


def soft_seeds(detail: Detail, shape: np.ndarray, edges: Steepness, rgb: np.ndarray) -> np.ndarray:
    """Log odds of the subject for each cell. Plain areas take them from the blocks and edges that they touch."""
    votes = (
        SHARP_BLOCK * cv2.resize(detail.blocks.support[..., SHARP].astype(np.float32), size_of(shape))
        + BELONGING * belonging(shape, detail.excess, rgb)
        + NEARNESS * nearness(shape)
        - SOFT_SLOPE * np.log(edges.coarse_slope + 0.3)
    )
    usual = float((edges.sharpness * edges.weight).sum() / (edges.weight.sum() + 1e-3))
    edge_votes = SHARP_EDGE * (edges.sharpness - EDGE_RELATIVITY * usual) + ANY_EDGE
    votes, edge_votes, edge_weight = diffuse(rgb, votes, edge_votes * edges.weight, edges.weight)
    return votes + edge_votes / (edge_weight + 0.05) + CORE * core_vote(shape, rgb) - LEAN


def cut(odds: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """The labelling that best follows `odds` (positive for the subject) along colour edges."""
    outline = cv2.morphologyEx((odds > 0).astype(np.uint8), cv2.MORPH_GRADIENT, morphology.disc(1))
    free = cv2.dilate(outline | (np.abs(odds) < SURE), morphology.disc(2)) > 0
    # Hard seeds are merged into the two terminals, which leaves the solver a far smaller graph.
    cells = np.arange(np.count_nonzero(free))
    subject, background = len(cells), len(cells) + 1
    nodes = np.where(odds > 0, subject, background)
    nodes[free] = cells
    links = [
        (np.full_like(cells, subject), cells, np.maximum(odds[free], 0)),
        (cells, np.full_like(cells, background), np.maximum(-odds[free], 0)),
    ]
    for axis, here, there in ((0, np.s_[:-1], np.s_[1:]), (1, np.s_[:, :-1], np.s_[:, 1:])):
        steps, in_play = squared_steps(rgb, axis)[here], free[here] | free[there]
        weights = SMOOTHNESS * (0.1 + np.exp(-steps[in_play] / (0.25 * steps.mean() + 1e-6)))
        first, second = nodes[here][in_play], nodes[there][in_play]
        links += [(first, second, weights), (second, first, weights)]
    tails, heads, costs = (np.concatenate(parts) for parts in zip(*links, strict=True))
    capacities = np.round(costs * CAPACITY_STEPS).astype(np.int32)
    graph = sparse.csr_array((capacities, (tails, heads)), shape=(background + 1, background + 1))
    graph.eliminate_zeros()
    unsaturated = (graph - csgraph.maximum_flow(graph, subject, background).flow) > 0
    reached = csgraph.breadth_first_order(unsaturated, subject, return_predecessors=False)
    return np.isin(nodes, reached).astype(np.uint8)


class GraphCutSegmenter(EnsembleSegmenter):
    def segment(self, frame: Frame) -> Segmentation:
        detail = self.find_detail(frame)
        shape = enclose(detail.sharp_share)
        rgb = rescaled_rgb(frame.pixels, size_of(shape))
        edges = edge_steepness(detail_luma(frame.pixels), DETAIL_CELL)
        seeds = with_colour_vote(soft_seeds(detail, shape, edges, rgb), rgb)
        labels = cut(seeds, rgb)
        # Where no seed was strong enough, the blocks' own shape stands.
        mask = morphology.fill_holes(labels, 0.02 * labels.size) if labels.any() else shape
        blocks = detail.blocks
        stages = {**blocks.stages(), "DOG": detail.dog, "sharp edges": edges.sharpness * edges.weight, "seeds": seeds}
        score = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.8)
        return Segmentation(score, blocks.iterations, chance_of_deep(frame.pixels), 0.16, stages)
