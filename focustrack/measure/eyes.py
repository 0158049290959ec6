"""The blur of a face's eyes, from the strongest edges in a band across them."""

from typing import NamedTuple

import numpy as np

from focustrack.measure.edge_blur import LEAST_SIGMA, edge_blur
from focustrack.measure.edge_network import EdgeNetwork
from focustrack.measure.edges import REACH, edge_candidates
from focustrack.picture.geometry import resize
from focustrack.picture.pixels import Pixels

BAND, VETTED = (192, 64), 10  # pixels in which its 48 edges are found, and how many of those the network sees
BESIDE, ABOVE_AND_BELOW = 0.11, 0.12  # of the face's side; the band ends short of the hair
LEAST_FACE, SHARPEST = 24, 3  # pixels across, and edges that count
# The sharpest edges of sharp eyes are wider than those of a whole frame, and more so where a codec has smoothed faint
# ones. These are deviations of the band's luma, and the sigma that is taken off at each.
CONTRASTS, OWN_SIGMAS = (8, 18), (1.6, 0.8)


class Eyes(NamedTuple):
    blur: float  # sigma in source pixels
    places: np.ndarray  # of their narrowest edges, from the face's centre, in shares of the picture


def measure_eyes(pixels: Pixels, face: np.ndarray) -> Eyes | None:
    """For a face as `find_faces` gives it, if there is enough to measure."""
    _, extent, *eyes = face * pixels.size
    reach = extent.mean() * np.array([BESIDE, ABOVE_AND_BELOW])
    corner, end = np.clip([np.minimum(*eyes) - reach, np.maximum(*eyes) + reach], 0, pixels.size).astype(int)
    if extent.mean() < LEAST_FACE or min(end - corner) < 4:
        return None
    band, zoom = resize(pixels.luma[corner[1] : end[1], corner[0] : end[0]], BAND), (end - corner) / BAND
    points, normals = edge_candidates(band)
    if len(points) < SHARPEST:
        return None
    points, across = (corner + (points + 0.5) * zoom - 0.5).astype(np.float32), (normals / zoom).astype(np.float32)
    sigma = edge_blur(pixels.luma, points, across / np.hypot(*across.T)[:, None], REACH, 0)
    narrowest = np.argsort(sigma, kind="stable")[:VETTED]
    places = points[narrowest] / pixels.size
    sigma, found = sigma[narrowest], EdgeNetwork(pixels)(*places.T)
    # Eyes have few edges, so the network also speaks for those that are too faint for a profile.
    sigma = np.where(np.isinf(sigma), found.sigma, np.maximum(sigma, found.least_sigma(sigma)))
    sharpest, own = np.sort(sigma[~found.is_graphic])[:SHARPEST], np.interp(band.std(), CONTRASTS, OWN_SIGMAS)
    if len(sharpest) < SHARPEST:
        return None
    return Eyes(float(max(sharpest.mean() ** 2 - own**2, LEAST_SIGMA**2) ** 0.5), places - face[0])
