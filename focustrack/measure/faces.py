"""Faces and their eyes, from BlazeFace (Bazarevsky and others, 2019). docs/model-card.md has its terms."""

from functools import cache
from typing import Any

import cv2
import numpy as np

from focustrack.measure.network import open_session
from focustrack.picture.geometry import working_size
from focustrack.picture.pixels import Pixels

SIDE, STRIDE = 210, 4  # pixels of the picture that it sees, and between its anchors
LEAST_ODDS = -0.6
MOST_FACES, OVERLAP = 32, 0.3


@cache
def _session() -> Any:
    return open_session("faces.onnx", "cpu", threads=1)


def find_faces(pixels: Pixels) -> tuple[np.ndarray, np.ndarray]:
    """Log odds, and for each face the points of its centre, its extent and its two eyes, as shares of the picture."""
    size = working_size(pixels.size, SIDE)
    found = _session().run(None, {"rgb": pixels.small_rgb(size)[None]})[0][0]
    rows, columns = np.nonzero(found[0] > LEAST_ODDS)
    odds, points = found[0, rows, columns], found[1:9, rows, columns].T.reshape(-1, 4, 2)
    points[:, [0, 2, 3]] += STRIDE * (np.stack([columns, rows], axis=1)[:, None] + 0.5)
    boxes = np.hstack([points[:, 0] - points[:, 1] / 2, points[:, 1]])
    kept = list(cv2.dnn.NMSBoxes(boxes.tolist(), (odds + 1).tolist(), 0, OVERLAP))[:MOST_FACES]
    return odds[kept], points[kept] / size
