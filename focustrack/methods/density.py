"""`--method density`: the five stages of Graf, Kriegel and Weiler (2013)."""

import cv2
import numpy as np

from focustrack.measure.extent import chance_of_deep
from focustrack.measure.rescale import rescaled_rgb
from focustrack.methods import morphology
from focustrack.methods.base import Segmentation
from focustrack.methods.belonging import complete
from focustrack.methods.dbscan import dbscan
from focustrack.picture.frame import Frame
from focustrack.picture.geometry import fit, resize, size_of

SCORING_SIDE, CLUSTERING_SIDE = 640, 400
SIGMA = 0.9
EPSILON_SHARE = 1 / 40
RECONSTRUCTION_SHARE = 1 / 3
# The rest differ from the paper's table 1; docs/methods.md gives the reasons.
MAX_DISTANCE = 20.0
LEAST_SCORE = 30
LEAST_CLUSTER_SHARE = 0.04
COLOUR_DISTANCE = 2.5
LEAST_RELEVANCE = 0.1


def to_lab(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def colour_distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.sqrt(cv2.transform((first - second) ** 2, np.ones((1, 3))))


def deviation_scores(lab: np.ndarray) -> np.ndarray:
    """Stage 1: how much a second blur changes each pixel's distance from its neighbours' mean."""
    once = cv2.GaussianBlur(lab, (7, 7), SIGMA)
    twice = cv2.GaussianBlur(once, (7, 7), SIGMA)
    first, second = (colour_distance(picture, cv2.blur(picture, (3, 3))) for picture in (once, twice))
    change = np.abs(first - second)
    unit = MAX_DISTANCE * np.sqrt(np.quantile(change[::3, ::3], 0.98) + 1e-3, dtype=np.float32)
    return np.minimum((change * (255 / unit)) ** 2, 255)


def relevant_clusters(scores: np.ndarray, epsilon: float) -> tuple[np.ndarray, np.ndarray]:
    """Stage 2: the points and the cores of the large clusters of high scores."""
    points = scores >= LEAST_SCORE
    min_points = int((epsilon + 1) ** 2 * scores[points].sum() / 255 / scores.size)
    labels, cores = dbscan(points, epsilon, max(1, min_points))
    sizes = np.bincount(labels.ravel())
    sizes[0] = 0
    members = (sizes >= max(1, LEAST_CLUSTER_SHARE * sizes.max()))[labels]
    return members, members & cores


def approximate_mask(members: np.ndarray, cores: np.ndarray, epsilon: float) -> np.ndarray:
    """Stage 3: link convex hulls around the cores, close the result and fill it by reconstruction."""
    reach = max(1, round(epsilon))
    padded = np.pad(members, reach).astype(np.uint8)
    mask, disc = members.astype(np.uint8), morphology.disc(reach)
    rows, columns = np.nonzero(cores)
    # Hulls of close cores nearly coincide, so one core stands for each square of side epsilon.
    _, chosen = np.unique(rows // reach * members.shape[1] + columns // reach, return_index=True)
    for y, x in zip(rows[chosen], columns[chosen], strict=True):
        near = cv2.findNonZero(padded[y : y + 2 * reach + 1, x : x + 2 * reach + 1] & disc)
        cv2.fillConvexPoly(mask, cv2.convexHull(near) + np.array([x - reach, y - reach], np.int32), (1,))
    mask = morphology.close(mask, 2 * reach)
    side = max(1, round(mask.size**0.5 * RECONSTRUCTION_SHARE))
    count, labels = cv2.connectedComponents(1 - mask, connectivity=4)
    gaps = np.asarray(labels, np.int32)
    stays_open = np.zeros(count, bool)
    stays_open[gaps[cv2.dilate(mask, np.ones((side, side), np.uint8)) == 0]] = True
    return ~stays_open[gaps] if stays_open.any() else mask > 0


def colour_regions(lab: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Stage 4: label the runs of neighbouring pixels of like colour. Outside the mask is 0."""
    grid = np.zeros((2 * mask.shape[0] - 1, 2 * mask.shape[1] - 1), np.uint8)
    grid[::2, ::2] = mask
    grid[::2, 1::2] = mask[:, 1:] & mask[:, :-1] & (colour_distance(lab[:, 1:], lab[:, :-1]) < COLOUR_DISTANCE)
    grid[1::2, ::2] = mask[1:] & mask[:-1] & (colour_distance(lab[1:], lab[:-1]) < COLOUR_DISTANCE)
    return cv2.connectedComponents(grid, connectivity=4)[1][::2, ::2]


def relevant_regions(regions: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """Stage 5: remove regions whose border lies too little on the mask and on scores, until none is left."""
    owner, neighbour, on_score = [], [], []
    for first, second in ((np.s_[:, 1:], np.s_[:, :-1]), (np.s_[1:], np.s_[:-1])):
        border = regions[first] != regions[second]
        for inner, outer in ((first, second), (second, first)):
            owner.append(regions[inner][border])
            neighbour.append(regions[outer][border])
            on_score.append(scored[outer][border])
    owners, neighbours, count = np.concatenate(owner), np.concatenate(neighbour), regions.max() + 1
    length = np.maximum(np.bincount(owners, minlength=count), 1)
    score_overlap = np.bincount(owners, np.concatenate(on_score), count) / length
    kept = np.arange(count) > 0
    removable = np.bincount(regions.ravel()) < np.count_nonzero(regions) / 2
    while True:
        mask_overlap = np.bincount(owners, kept[neighbours], count) / length
        weak = kept & removable & (mask_overlap * score_overlap <= LEAST_RELEVANCE)
        if not weak.any():
            return kept[regions]
        kept &= ~weak


class DensitySegmenter:
    def reset(self) -> None:
        """Every frame is segmented by itself, so there is nothing to forget."""

    def segment(self, frame: Frame) -> Segmentation:
        lab = to_lab(rescaled_rgb(frame.pixels, fit(frame.pixels.size, SCORING_SIDE)))
        size = fit(size_of(lab), CLUSTERING_SIDE)
        scores = cv2.resize(deviation_scores(lab), size, interpolation=cv2.INTER_AREA)
        epsilon = max(1.5, scores.size**0.5 * EPSILON_SHARE)
        members, cores = relevant_clusters(scores, epsilon)
        approximate = approximate_mask(members, cores, epsilon)
        regions = colour_regions(resize(lab, size), approximate)
        scored = cv2.dilate(members.astype(np.uint8), morphology.disc(3))
        mask = relevant_regions(regions, scored).astype(np.uint8)
        mask = morphology.fill_holes(morphology.close(mask, 3), 0.1 * mask.size)
        rgb = rescaled_rgb(frame.pixels, fit(size, 160))
        shape = (resize(mask.astype(np.float32), size_of(rgb)) > 0.5).astype(np.uint8)
        detail = cv2.GaussianBlur(resize(scores, size_of(rgb)), (0, 0), 1.5) / (2 * LEAST_SCORE)
        score = complete(shape, np.minimum(detail, 1), rgb)
        stages = {
            "deviation scores": scores,
            "clusters": members,
            "hulls": approximate,
            "colour regions": regions * 97 % 251,
            "relevant regions": mask,
        }
        return Segmentation(score, 0.0, chance_of_deep(frame.pixels), 0.2, stages)
