"""DBSCAN (Ester, Kriegel, Sander and Xu 1996) for points on a pixel grid."""

import cv2
import numpy as np
from scipy import ndimage, sparse


def dbscan(points: np.ndarray, epsilon: float, min_points: int) -> tuple[np.ndarray, np.ndarray]:
    """Cluster the true pixels of a map. Returns labels (0 for noise and empty pixels) and the cores."""
    reach = np.arange(-int(epsilon), int(epsilon) + 1)
    disc = (np.hypot(*np.meshgrid(reach, reach)) <= epsilon).astype(np.float32)
    neighbours = cv2.filter2D(points.astype(np.float32), -1, disc, borderType=cv2.BORDER_CONSTANT)
    cores = points & (neighbours > min_points - 0.5)
    if not cores.any():
        return np.zeros(points.shape, np.int32), cores

    # Cores link across gaps of up to epsilon. It is enough to try the pairs whose Voronoi
    # cells touch, as those include every edge of the minimum spanning tree.
    distance, (y, x) = ndimage.distance_transform_edt(~cores, return_indices=True)
    nearest = y * points.shape[1] + x
    first, second = [], []
    for here, there in (
        (np.s_[:, :-1], np.s_[:, 1:]),
        (np.s_[:-1], np.s_[1:]),
        (np.s_[:-1, :-1], np.s_[1:, 1:]),
        (np.s_[:-1, 1:], np.s_[1:, :-1]),
    ):
        gap = (y[here] - y[there]) ** 2 + (x[here] - x[there]) ** 2
        linked = (gap > 0) & (gap <= epsilon**2)
        first.append(nearest[here][linked])
        second.append(nearest[there][linked])
    ends = np.concatenate(first), np.concatenate(second)
    links = sparse.coo_array((np.ones(len(ends[0]), bool), ends), shape=(points.size, points.size))
    cluster = sparse.csgraph.connected_components(links, directed=False)[1]
    return np.where(points & (distance <= epsilon), cluster[nearest] + 1, 0), cores
