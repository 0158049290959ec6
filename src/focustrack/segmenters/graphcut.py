"""`--method graphcut`: the ensemble's blocks seed a colour graph cut (Rafiee 2013, section 4.3)."""

import cv2
import maxflow
import numpy as np

from focustrack.cues.extent import chance_of_deep
from focustrack.model import Frame
from focustrack.pixels import size_of
from focustrack.segmenters import morphology
from focustrack.segmenters.base import Segmentation
from focustrack.segmenters.colour import colour_log_odds
from focustrack.segmenters.ensemble import EnsembleSegmenter, enclose

SMOOTHNESS = 16.0


def cut(preference: np.ndarray, rgb: np.ndarray) -> np.ndarray:
    """The labelling that best follows `preference` (positive for the subject) along colour edges."""
    graph = maxflow.Graph[float](preference.size, 2 * preference.size)
    nodes = graph.add_grid_nodes(preference.shape)
    colours = rgb.astype(np.float32)
    for axis, neighbour in ((0, (2, 1)), (1, (1, 2))):
        distance = cv2.transform((np.roll(colours, -1, axis) - colours) ** 2, np.ones((1, 3)))
        weights = SMOOTHNESS * (0.15 + np.exp(-distance / (0.5 * distance.mean() + 1e-6)))
        structure = np.zeros((3, 3))
        structure[neighbour] = 1
        graph.add_grid_edges(nodes, weights=weights, structure=structure, symmetric=True)
    graph.add_grid_tedges(nodes, np.maximum(-preference, 0), np.maximum(preference, 0))
    graph.maxflow()
    return graph.get_grid_segments(nodes).astype(np.uint8)


class GraphCutSegmenter(EnsembleSegmenter):
    def segment(self, frame: Frame) -> Segmentation:
        blocks, dog, excess, detail = self.find_detail(frame)
        size = size_of(detail)
        rgb = frame.pixels.small_rgb(size)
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
