"""The noise in a picture."""

import numpy as np


def noise_level(luma: np.ndarray) -> float:
    """Its deviation in grey levels, from pixel differences on a sparse grid."""
    step = max(2, round((luma.size / 2500) ** 0.5))
    if min(luma.shape) < 3:
        return 0.0
    corners = [luma[y : y - 2 or None : step, x : x - 2 or None : step] for y in (0, 2) for x in (0, 2)]
    diagonal = np.abs(corners[0].astype(np.int16) - corners[1] - corners[2] + corners[3]).ravel()
    quiet = np.sort(diagonal, kind="stable")[: max(1, len(diagonal) // 2)]  # a radix sort, on these small numbers
    return float(quiet.mean()) / (2 * 0.325)  # the mean of the lower half of |N(0, 1)| is 0.325
