"""A box cut out of YUV planes."""

import cv2
import numpy as np

from focustrack.picture.geometry import Box, Size, size_of


def cropped(planes: list[np.ndarray], box: Box, size: Size) -> list[np.ndarray]:
    """Scaled to `size` if the box has another. Chroma keeps its subsampling, and its place at an odd offset."""
    scale = np.divide(box[2:], size)
    result = []
    for plane in planes:
        step = np.round(np.divide(size_of(planes[0]), size_of(plane)))
        corner, own = box[:2] / step, np.ceil(size / step).astype(int).tolist()
        if box[2:] == size and not (corner % 1).any():
            result.append(plane[Box(*corner.astype(int), *own).slices])
        else:
            matrix, flags = np.column_stack([np.diag(scale), corner + (scale - 1) / 2]), cv2.WARP_INVERSE_MAP
            result.append(cv2.warpAffine(plane, matrix, own, None, flags | cv2.INTER_LINEAR, cv2.BORDER_REPLICATE))
    return result
