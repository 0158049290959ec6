"""`--method graphcut`: the ensemble's blocks seed a colour graph cut (Rafiee 2013, section 4.3)."""

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from focustrack.measure.extent import chance_of_deep
from focustrack.measure.rescale import rescaled_rgb
from focustrack.methods import morphology
from focustrack.methods.base import Segmentation
from focustrack.methods.colour import colour_log_odds
from focustrack.methods.ensemble import EnsembleSegmenter, enclose
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import size_of

SMOOTHNESS = 16.0
CAPACITY_STEPS = 10_000  # to a unit of cost, as the solver takes whole numbers


def cut(preference: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """The labelling that best follows `preference` (positive for the subject) along colour edges."""
    cells = np.arange(preference.size).reshape(preference.shape)
    subject, background = cells.size, cells.size + 1
    links = [
        (np.full_like(cells, subject), cells, np.maximum(preference, 0)),
        (cells, np.full_like(cells, background), np.maximum(-preference, 0)),
    ]
    colours = rgb.astype(np.float32)
    for axis, here, there in ((0, np.s_[:-1], np.s_[1:]), (1, np.s_[:, :-1], np.s_[:, 1:])):
        distance = cv2.transform((np.roll(colours, -1, axis) - colours) ** 2, np.ones((1, 3)))
        weights = SMOOTHNESS * (0.15 + np.exp(-distance / (0.5 * distance.mean() + 1e-6)))[here]
        links += [(cells[here], cells[there], weights), (cells[there], cells[here], weights)]
    tails, heads, costs = (np.concatenate(parts, axis=None) for parts in zip(*links, strict=True))
    capacities = np.round(costs * CAPACITY_STEPS).astype(np.int32)
    graph = sparse.csr_array((capacities, (tails, heads)), shape=(background + 1, background + 1))
    graph.eliminate_zeros()
    unsaturated = (graph - csgraph.maximum_flow(graph, subject, background).flow) > 0
    reached = csgraph.breadth_first_order(unsaturated, subject, return_predecessors=False)
    return np.isin(cells, reached).astype(np.uint8)


class GraphCutSegmenter(EnsembleSegmenter):
    def segment(self, frame: Frame) -> Segmentation:
        blocks, dog, excess, detail = self.find_detail(frame)
        size = size_of(detail)
        rgb = rescaled_rgb(frame.pixels, size)
        shape = cv2.GaussianBlur(enclose(detail).astype(np.float32), (0, 0), 3)
        background, _, sharp = cv2.split(cv2.resize(blocks.support.astype(np.float32), size))
        y, x = np.ogrid[-1 : 1 : size[1] * 1j, -1 : 1 : size[0] * 1j]
        # Seeds are soft, so the cut may cross a block; subjects lean to the middle of the frame.
        seeds = 0.5 * (sharp - background) + shape + 2.5 * excess - (x**2 + y**2) - 1.13
        mask = shape
        for _ in range(2):
            colour = colour_log_odds(rgb, mask, 1 - mask).clip(-3, 3)
            labels = cut(seeds + 0.6 * colour, rgb)
            if not labels.any():  # no seed was strong enough; the blocks' own shape stands
                break
            mask = morphology.drop_specks(morphology.fill_holes(labels, 0.02 * labels.size), 0, 0.25)
        stages = {**blocks.stages(), "DOG": dog, "seeds": seeds, "colour": colour}
        score = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.8)
        return Segmentation(score, blocks.iterations, chance_of_deep(frame.pixels), 0.16, stages)
